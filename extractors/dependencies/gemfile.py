"""Reads the calls in a `Gemfile` or a gemspec that name a gem with a literal. The file is never run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest, Origin, Scope

_GEMSPEC_CALLS: dict[str, Scope] = {
    "add_dependency": "runtime",
    "add_runtime_dependency": "runtime",
    "add_development_dependency": "dev",
}
_PLACES: dict[str, Origin] = {"git": "git", "github": "git", "gitlab": "git", "bitbucket": "git", "path": "local"}
_RUNTIME_GROUPS = frozenset({"default", "production", "staging"})
_DEV_GROUP = re.compile(r"dev|test|lint|docs?$|ci$|bench|rubocop|debug|cucumber|spec|coverage|tools|local")
_EXACT = re.compile(r"=?\s*(\d[\w.-]*)")


class _Context(NamedTuple):
    """What the blocks around a call say."""

    groups: tuple[str, ...] = ()
    place: tuple[Origin, str] | None = None
    variables: tuple[tuple[str, tuple[str, ...]], ...] = ()  # as in `%w[a b].each do |name|`


@reader
def read(file: File) -> Manifest:
    root = file.source.tree("ruby").root_node
    if root.has_error:
        file.problems.append("it has a syntax error")
    found: list[Dependency] = []
    name, pending = None, [(root, _Context())]
    while pending:
        node, context = pending.pop()
        if node.type == "call":
            call = _Call(node, context)
            if call.method == "gem" or call.method in _GEMSPEC_CALLS:
                found += _gems(file, call, context)
            context = _inside(node, call, context)
        elif node.type == "assignment" and _text(node.child(0)).endswith(".name"):
            name = name or next(_strings(node.child_by_field_name("right"), context), None)
        pending += ((child, context) for child in reversed(node.named_children))
    lock = "gems.locked" if file.name == "gems.rb" else f"{file.name}.lock"
    return Manifest("gem", found, ["Gemfile.lock", "gems.locked"] if lock.endswith(".gemspec.lock") else [lock], name)


class _Call:
    def __init__(self, node: Node, context: _Context) -> None:
        self.method, self.line = _text(node.child_by_field_name("method")), node.start_point[0] + 1
        self.arguments: list[list[str]] = []  # the strings that each holds
        self.options: dict[str, list[str]] = {}
        given = node.child_by_field_name("arguments")
        for argument in given.named_children if given else ():
            if argument.type in ("pair", "hash"):
                for pair in [argument] if argument.type == "pair" else argument.named_children:
                    key = _text(pair.child_by_field_name("key")).strip(":\"'")
                    self.options[key] = list(_strings(pair.child_by_field_name("value"), context))
            elif argument.type != "comment":
                self.arguments.append(list(_strings(argument, context)))

    def texts(self, start: int = 0) -> list[str]:
        return [text for argument in self.arguments[start:] for text in argument]


def _inside(node: Node, call: _Call, context: _Context) -> _Context:
    if (block := node.child_by_field_name("block")) is None:
        return context
    if call.method == "group":
        return context._replace(groups=(*context.groups, *call.texts()))
    if call.method in _PLACES:
        return context._replace(place=(_PLACES[call.method], "".join(call.texts()[:1])))
    if call.method == "each":
        values = tuple(_strings(node.child_by_field_name("receiver"), context))
        return context._replace(variables=((_text(block.child_by_field_name("parameters")).strip("| "), values),))
    return context


def _gems(file: File, call: _Call, context: _Context) -> Iterator[Dependency]:
    names = [name for name in call.arguments[0] if name.strip()] if call.arguments else []
    if call.arguments and not names:
        file.skip(f"the gem at line {call.line}", "has a computed name")
    groups = [*context.groups, *call.options.get("group", ()), *call.options.get("groups", ())]
    scope = _GEMSPEC_CALLS.get(call.method) or _scope(groups)
    written = ", ".join(call.texts(1))
    places = ((origin, "".join(call.options[key][:1])) for key, origin in _PLACES.items() if key in call.options)
    place, pin = next(places, context.place), _EXACT.fullmatch(written.strip())
    for name in names:
        found = Dependency(name, written or None, pin[1] if pin else None, scope)
        if place:
            found.origin, found.requirement = place[0], place[1] or found.requirement
        yield found


def _scope(groups: list[str]) -> Scope:
    if not groups or not _RUNTIME_GROUPS.isdisjoint(groups):
        return "runtime"
    return "dev" if all(map(_DEV_GROUP.search, groups)) else "optional"


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def _strings(node: Node | None, context: _Context) -> Iterator[str]:
    """The strings and symbols that a value writes out."""
    if node is None:
        return
    if node.type in ("string", "bare_string", "bare_symbol", "delimited_symbol"):
        if all(part.type != "interpolation" for part in node.named_children):
            yield "".join(map(_text, node.named_children))
    elif node.type == "simple_symbol":
        yield _text(node)[1:]
    elif node.type in ("array", "string_array", "symbol_array"):
        yield from (text for item in node.named_children for text in _strings(item, context))
    elif node.type == "call" and _text(node.child_by_field_name("method")) == "freeze":
        yield from _strings(node.child_by_field_name("receiver"), context)
    elif node.type == "identifier":
        yield from dict(context.variables).get(_text(node), ())
