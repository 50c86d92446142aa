"""Lua: functions, however they get their name, and `require`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.outline_tier.quotes import lexer
from extractors.outline_tier.syntax import Declared, Import, Syntax, child, field, file_at, file_ending, text_of

_DOTTED = re.compile(r"(?:([\w.]+)([.:]))?(\w+)")
_ROOTS = ("lua", "src", "lib")  # folders that are commonly on `package.path`
_COMMENTS = r"--\[(?P<dashes>=*+)\[.*?(?:\](?P=dashes)\]|\Z)|--[^\n]*+"
_STRINGS = lexer(_COMMENTS, r"\[(?P<level>=*+)\[", r"\](?P=level)\]", "\"'`")


def _named(name: Node | None, function: Node, first: Node) -> Iterator[Declared]:
    if name is not None and (found := _DOTTED.fullmatch(text_of(name))):
        listed = field(function, "parameters")
        body = listed.next_sibling if listed is not None else None
        visibility = "private" if first.children[0].type == "local" else "public"
        yield Declared(found[3], "method" if found[2] == ":" else "function", body, visibility, found[1] or "", first)


def _declaration(node: Node) -> Iterator[Declared]:
    return _named(field(node, "name"), node, node)


def _value(node: Node) -> Iterator[Declared]:
    """A function that is assigned to one name, or is a field of a table."""
    holder = node.parent
    if holder is not None and holder.type == "field":
        name = field(holder, "name")
        yield from _named(name if name is not None and name.type == "identifier" else None, node, holder)
    elif holder is not None and holder.type == "expression_list" and holder.named_child_count == 1:
        assignment = holder.parent
        if assignment is not None and (outer := assignment.parent) is not None:
            first = outer if outer.type == "variable_declaration" else assignment
            yield from _named(child(assignment, "variable_list"), node, first)


def _required(node: Node) -> Iterator[Import]:
    if text_of(field(node, "name")) != "require":
        return
    if name := text_of(field(child(field(node, "arguments"), "string"), "content")):
        stem = name.replace(".", "/")
        paths = (f"{stem}.lua", f"{stem}/init.lua")
        keys = [file_at(f"/{path}") for path in paths]
        keys += [file_ending(f"{root}/{path}") for root in _ROOTS for path in paths]
        # A name of one part, such as `json`, may be a library's, so it is not sought in every folder.
        keys += [file_ending(path) if "/" in stem else file_at(path) for path in paths]
        yield Import(name, tuple(keys))


def _called(node: Node) -> str:
    named = field(node, "name")
    named = field(named, "field", "method") or named
    return text_of(named) if named is not None and named.type == "identifier" else ""


def _respell(text: str) -> str:
    """The grammar takes Luau's strings in backticks for names."""
    if "`" not in text:
        return text
    return re.sub(_STRINGS, lambda found: '""' + "\n" * found[0].count("\n") if found[0][0] == "`" else found[0], text)


SYNTAX = Syntax(
    definitions={"function_declaration": _declaration, "function_definition": _value},
    imports={"function_call": _required},
    calls={"function_call": _called},
    names=frozenset({"identifier", "comment"}),
    test_file=r"_(?:spec|test)\.lua",
    strings=_STRINGS,
    respell=_respell,
)
