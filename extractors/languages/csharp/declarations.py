"""Reads what all C# declarations have: modifiers, attributes, doc comments and type parameters."""

import html
import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.csharp.expressions import invoke
from extractors.languages.csharp.syntax import child_of, modifiers_of, simple_name
from extractors.languages.csharp.types import type_name, type_of
from extractors.languages.csharp.walker import CSharpWalker
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_FLAGS = {
    "static": Flag.STATIC,
    "const": Flag.STATIC,
    "abstract": Flag.ABSTRACT,
    "async": Flag.ASYNC,
    "new": Flag.NO_OVERRIDE,
}
_ACCESS = ("public", "protected", "internal", "private")
_TEST_ATTRIBUTE = re.compile(r"(\w*(Fact|Theory)|(Data)?Test(Case|CaseSource|Method|Class|Fixture)?)(Attribute)?")
_CROSS_REFERENCE = re.compile(r'<(?:see|seealso|paramref|typeparamref)\s+\w+="(?:\w:)?([^"<>]*)"\s*/>')
_TAG = re.compile(r"</?\w[^<>]*>")


def declare(
    walker: CSharpWalker, name: str, kind: str, node: Node, body: Node | None, parent: int | None = None
) -> int:
    """Define a type or member, with what its modifiers, attributes and comment say."""
    modifiers, outer = modifiers_of(walker, node), walker.definitions[walker.scope].kind
    index = walker.define(name, kind, node, sum({_FLAGS.get(word, 0) for word in modifiers}), parent)
    definition = walker.definitions[index]
    default = {"interface": "public", "enum": "public", "namespace": "internal"}.get(outer, "private")
    definition.visibility = next((word for word in _ACCESS if word in modifiers), default)
    head = next((child for child in node.children if child.type != "attribute_list" and not child.is_extra), node)
    written = walker.signature_text(node, head.start_byte, node.end_byte if body is None else body.start_byte)
    definition.signature = written.rstrip(" ;=")[:MAX_SIGNATURE]
    definition.doc = _doc_comment(walker, node)[:MAX_DOC]
    return index


def _doc_comment(walker: CSharpWalker, node: Node) -> str:
    text = _TAG.sub("", _CROSS_REFERENCE.sub(r"\1", walker.comment_above(node)))
    return html.unescape("\n".join(line for line in text.splitlines() if line.strip()))


def decorate(walker: CSharpWalker, node: Node) -> None:
    """Read the attributes of the current scope's definition."""
    definition = walker.definitions[walker.scope]
    for listed in node.named_children:
        for attribute in listed.named_children if listed.type == "attribute_list" else ():
            if written := attribute.child_by_field_name("name"):
                definition.decorators.append(on_attribute(walker, attribute))
                if _TEST_ATTRIBUTE.fullmatch(walker.text(simple_name(walker, written)[0])):
                    definition.flags |= Flag.TEST


def on_attribute(walker: CSharpWalker, node: Node) -> int:
    written = node.child_by_field_name("name")
    if written is None:
        return UNKNOWN
    at = simple_name(walker, written)[0]
    name = walker.identifier(at)
    spellings = dict.fromkeys((name.removesuffix("Attribute") + "Attribute", name))
    callee = walker.add(ex.First(tuple([type_name(walker, written, spelling) for spelling in spellings])))
    call = invoke(walker, callee, at, child_of(node, "attribute_argument_list"), role=None)
    return walker.refer(Role.DECORATOR, call, at)


def declare_type_parameters(walker: CSharpWalker, node: Node) -> str:
    """Declare the type parameters of the current scope's definition, and return them as written."""
    indexes = {}
    for parameter in walker.parts(child_of(node, "type_parameter_list")):
        name = walker.identifier(parameter.child_by_field_name("name"))
        indexes[name] = walker.define(name, "type_parameter", parameter)
        walker.locals[f"<{name}>"] = walker.add(ex.Defined(indexes[name]))
    walker.definitions[walker.scope].type_parameters = list(indexes.values())
    for clause in node.named_children if indexes else ():
        parts = walker.parts(clause) if clause.type == "type_parameter_constraints_clause" else []
        if parts and (index := indexes.get(walker.identifier(parts[0]))):
            limits = [type_of(walker, part.child_by_field_name("type")) for part in parts[1:]]
            walker.definitions[index].type = walker.union(limits)
    return f"<{','.join(indexes)}>" if indexes else ""


def parent_scope(walker: CSharpWalker, node: Node) -> int:
    """The parent for a member. An explicit implementation gets a hidden one, as only its interface can reach it."""
    return walker.define("", "block", node) if child_of(node, "explicit_interface_specifier") else walker.scope


def hide_if_explicit(walker: CSharpWalker, node: Node) -> None:
    """In an explicit implementation, make its own name mean the type's ordinary member. See `CSharpWalker.name`."""
    if child_of(node, "explicit_interface_specifier"):
        walker.locals[f"explicit {walker.definitions[walker.scope].name}"] = walker.enclosing_type()
