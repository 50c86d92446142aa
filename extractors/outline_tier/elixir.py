"""Elixir, in which every definition and import is written as a call of a macro."""

import inspect
from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import Key
from extractors.outline_tier.syntax import Declared, Import, Syntax, child, children, field, text_of

_MODULES = ("defmodule", "defprotocol", "defimpl")
_FUNCTIONS = {
    **dict.fromkeys(("def", "defp", "defdelegate", "defn", "defnp"), "function"),
    **dict.fromkeys(("defmacro", "defmacrop", "defguard", "defguardp"), "macro"),
}
_IMPORTS = ("alias", "import", "require", "use")
_SPECIAL_FORMS = frozenset(
    {"case", "cond", "defstruct", "for", "if", "quote", "receive", "try", "unless", "unquote", "with", *_IMPORTS}
    | {*_FUNCTIONS, *_MODULES}
)
_MAX_ATTRIBUTES = 10  # between a doc and its function


def _parts(node: Node) -> tuple[str, list[Node]]:
    """A call's macro or function, if that is a bare name, and its arguments."""
    target, listed = field(node, "target"), child(node, "arguments")
    name = text_of(target) if target is not None and target.type == "identifier" else ""
    return name, [one for one in listed.named_children if not one.is_extra] if listed else []


def _doc(attribute: Node, wanted: str) -> str | None:
    """The text of `@doc "..."` or the like."""
    call = field(attribute, "operand")
    name, arguments = _parts(call) if call is not None else ("", [])
    if name != wanted or not arguments:
        return None
    return inspect.cleandoc("".join(map(text_of, children(arguments[0], "quoted_content")))).strip()


def _doc_above(node: Node) -> str | None:
    for _ in range(_MAX_ATTRIBUTES):
        if (before := node.prev_named_sibling) is None or before.type not in ("unary_operator", "comment"):
            break
        if doc := _doc(node := before, "doc"):
            return doc
    return None


def _definition(node: Node) -> Iterator[Declared]:
    macro, arguments = _parts(node)
    block = child(node, "do_block")
    if macro in _MODULES and arguments:
        docs = (_doc(one, "moduledoc") for one in children(block, "unary_operator"))
        pairs = children(child(arguments[0].parent, "keywords"), "pair")
        types = [text_of(field(pair, "value")) for pair in pairs if text_of(field(pair, "key")).startswith("for:")]
        name = ".".join([text_of(arguments[0]), *types])
        if name.replace(".", "").isidentifier():
            yield Declared(name.removeprefix("__MODULE__."), "module", block, doc=next(filter(None, docs), None))
    elif macro in _FUNCTIONS and arguments:
        head: Node | None = arguments[0]
        while head is not None and head.type == "binary_operator" and text_of(field(head, "operator")) == "when":
            head = field(head, "left")
        named = field(head, "target") or head
        if named is not None and named.type == "identifier" and text_of(named) != "unquote":
            visibility = "private" if macro.endswith("p") else "public"
            body = arguments[1] if len(arguments) > 1 else block
            yield Declared(text_of(named), _FUNCTIONS[macro], body, visibility, doc=_doc_above(node))


def _keys(node: Node, declared: Declared, symbol: str) -> Iterator[Key]:
    if declared.kind == "module":
        yield Key("elixir.module", symbol)


def _imported(node: Node) -> Iterator[Import]:
    macro, arguments = _parts(node)
    if macro not in _IMPORTS or not arguments:
        return
    group = field(arguments[0], "right")
    if group is not None and group.type == "tuple":  # `alias Shop.{Cart, Item}`
        names = [f"{text_of(field(arguments[0], 'left'))}.{text_of(one)}" for one in children(group, "alias")]
    else:
        names = [text_of(arguments[0])]
    yield from (Import(name, (Key("elixir.module", name),)) for name in names)


def _called(node: Node) -> str:
    target = field(node, "target")
    if target is None:
        return ""
    if target.type == "dot":  # without arguments, `map.key` reads a field
        left, right = field(target, "left"), field(target, "right")
        is_call = child(node, "arguments") or (left is not None and left.type in ("alias", "atom"))
        return text_of(right) if is_call and right is not None and right.type == "identifier" else ""
    return name if (name := _parts(node)[0]) not in _SPECIAL_FORMS else ""


SYNTAX = Syntax(
    definitions={"call": _definition},
    imports={"call": _imported},
    calls={"call": _called},
    names=frozenset({"identifier", "alias", "comment"}),
    test_file=r"_test\.exs",
    keys=_keys,
    attribute_marks=(b"@",),
)
