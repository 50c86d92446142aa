"""What a language of the outline tier declares about its grammar."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from extractors.facts import Key


class Declared(NamedTuple):
    """A definition. It starts at the node that its rule was given, unless `first` says otherwise."""

    name: str
    kind: str
    body: Node | None = None  # where the signature stops, so that it holds no value
    visibility: str = "public"
    qualifier: str = ""  # what is written before the name, as `M` in Lua's `function M.add()`
    first: Node | None = None
    last: Node | None = None  # if the definition goes on after its first node
    doc: str | None = None  # if it is not the comment above


class Import(NamedTuple):
    """An import, with the keys that may find its file. They are tried in order."""

    name: str  # for `unresolved`
    keys: tuple[Key, ...]
    is_own: bool = False  # it cannot name a library, so `unresolved` gets a row if no file is found
    via: Key | None = None  # see `Link`


@dataclass(frozen=True)
class Syntax:
    """The three tables are by node type."""

    definitions: Mapping[str, Callable[[Node], Iterable[Declared]]]
    imports: Mapping[str, Callable[[Node], Iterable[Import]]]
    # The name that is called, or "" if there is none. `Node.parent` is slow in a long chain, so these avoid it.
    calls: Mapping[str, Callable[[Node], str]]
    names: frozenset[str]  # the types of node whose text may be stored for search. Any other may hold a secret
    test_file: str  # a pattern for the end of a test file's name
    keys: Callable[[Node, Declared, str], Iterable[Key]] = lambda node, declared, symbol: ()  # that find its file
    arguments: str = ""  # the type of node for a call's arguments, if it is not joined to the name before it
    attribute_marks: tuple[bytes, ...] = ()  # after one of these, what looks like a call is an attribute
    # A pattern from `quotes.lexer`, if the grammar may read a string as code after a syntax error.
    strings: str = ""
    has_bare_strings: bool = False  # so a word right beside a syntax error may be an argument, and is not a call
    respell: Callable[[str], str] = lambda text: text  # rewrites what the grammar misreads, and keeps the lines


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def field(node: Node | None, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None) if node else None


def children(node: Node | None, *types: str) -> list[Node]:
    return [one for one in node.children if one.type in types] if node else []


def child(node: Node | None, *types: str) -> Node | None:
    return next(iter(children(node, *types)), None)


def file_at(path: str) -> Key:
    """The file at a path from the importer's folder, or from the root if the path starts with `/`."""
    return Key("file", "", path)


def file_ending(path: str) -> Key:
    """The nearest file whose path ends in these parts."""
    return Key("file.ending", path)
