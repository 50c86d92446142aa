"""Scala 2 and 3. An import finds the file that declares a name, which may be Java's or Kotlin's."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import Key
from extractors.outline_tier.scala_xml import STRINGS, without_xml
from extractors.outline_tier.syntax import Declared, Import, Syntax, child, field, text_of

_KINDS = {
    "class_definition": "class",
    "object_definition": "object",
    "package_object": "object",
    "trait_definition": "trait",
    "enum_definition": "enum",
    "function_definition": "function",
    "function_declaration": "function",
    "type_definition": "type",
    "given_definition": "variable",
    "simple_enum_case": "constant",
    "full_enum_case": "constant",
}
_VALUES = ("val_definition", "val_declaration", "var_definition", "var_declaration")
_MAX_DEPTH = 20  # of packages in braces, and of the parts of a name


def _visibility(node: Node) -> str:
    written = text_of(child(child(node, "modifiers"), "access_modifier"))
    return written.partition("[")[0].strip() or "public"


def _definition(node: Node) -> Iterator[Declared]:
    name = text_of(field(node, "name")).strip("`")
    kind = "constructor" if name == "this" else _KINDS[node.type]
    yield Declared(name, kind, field(node, "body"), _visibility(node))


def _value(node: Node) -> Iterator[Declared]:
    name, holder = field(node, "pattern", "name"), node.parent
    if name is None or name.type != "identifier" or holder is None:
        return
    if holder.type == "template_body" or holder.parent is None:
        kind = "field" if holder.parent is not None else "variable"
        yield Declared(text_of(name).strip("`"), kind, field(node, "value"), _visibility(node))


def _packages(node: Node) -> list[str]:
    """The packages that a node is in, outermost first: `a.b` and `a.b.c` after `package a.b` and `package c`."""
    names: list[str] = []
    while (outer := node.parent) is not None and len(names) < _MAX_DEPTH:
        if outer.type == "package_clause":
            names.insert(0, text_of(field(outer, "name")))
        node = outer
    heads = (node.named_child(at) for at in range(min(node.named_child_count, _MAX_DEPTH)))
    names[:0] = [
        text_of(field(one, "name")) for one in heads if one and one.type == "package_clause" and not field(one, "body")
    ]
    return [".".join(names[: count + 1]) for count in range(len(names))]


def _keys(node: Node, declared: Declared, symbol: str) -> Iterator[Key]:
    if symbol == declared.name:
        space = "scala.package" if node.type == "package_object" else "scala.name"
        yield Key(space, ".".join([*_packages(node)[-1:], symbol]))


def _imported(node: Node) -> Iterator[Import]:
    paths: list[list[str]] = []
    parts: list[str] = []
    for part in node.named_children:
        if part.prev_sibling is not None and part.prev_sibling.type == ",":
            paths, parts = [*paths, parts], []
        if part.type == "identifier":
            parts.append(text_of(part))
        elif part.type in ("namespace_selectors", "as_renamed_identifier"):
            chosen = part.named_children if part.type == "namespace_selectors" else [part]
            paths += [[*parts, text_of(field(one, "name") or one)] for one in chosen]
            parts = []
    starts = [[name] for name in reversed(_packages(node))]
    for path in (path for path in (*paths, parts) if 0 < len(path) <= _MAX_DEPTH):
        # The path may end in members, so each of its beginnings is tried, from the innermost package outwards.
        names = [".".join(start + path[:count]) for start in (*starts, []) for count in range(len(path), 0, -1)]
        keys = (Key(space, name) for name in names for space in ("scala.name", "code") if "." in name)
        yield Import(".".join(path), (*keys, Key("scala.package", ".".join(path))))


def _called(node: Node) -> str:
    named = field(node, "function", "operator") or child(node, "type_identifier", "generic_type")
    while (
        named is not None and (inner := field(named, "field", "function", "type")) and named.type != "call_expression"
    ):
        named = inner
    return text_of(named) if named is not None and named.type in ("identifier", "type_identifier") else ""


SYNTAX = Syntax(
    definitions={**dict.fromkeys(_KINDS, _definition), **dict.fromkeys(_VALUES, _value)},
    imports={"import_declaration": _imported},
    calls=dict.fromkeys(("call_expression", "infix_expression", "instance_expression"), _called),
    names=frozenset({"identifier", "type_identifier", "comment", "block_comment"}),
    test_file=r"(?:Test|Spec|Suite)\.scala",
    keys=_keys,
    strings=STRINGS,
    respell=without_xml,
)
