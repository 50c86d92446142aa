"""Reads the functions that attributes name in strings, as `#[serde(default = "usual_port")]` does."""

import re

from tree_sitter import Node

from extractors.expressions import Space
from extractors.facts import Role
from extractors.languages.rust.expressions import string_text
from extractors.languages.rust.modules import path_of_segments
from extractors.languages.rust.walker import RustWalker

_ATTRIBUTES = frozenset({"serde", "cfg_attr", "validate", "schemars"})
_FUNCTIONS = frozenset(
    {
        "default",
        "serialize_with",
        "deserialize_with",
        "skip_serializing_if",
        "getter",
        "schema_with",
        "custom",
        "function",
    }
)
_TYPES = frozenset({"from", "try_from", "into", "remote"})
_PATH = re.compile(r"\w+(::\w+)*")


def refer_to_named(walker: RustWalker, attributes: list[Node]) -> None:
    """The references start at the type, whose derived code makes the calls, even where a field has the attribute."""
    trees = [one.child_by_field_name("arguments") for one in attributes if walker.text(one.child(0)) in _ATTRIBUTES]
    if not trees:
        return
    inner = walker.enclosing
    while walker.definitions[walker.enclosing].kind in ("field", "constant"):
        walker.enclosing = walker.definitions[walker.enclosing].parent
    for tree in trees:  # the list grows meanwhile
        tokens = tree.children if tree else []
        trees += [token for token in tokens if token.type == "token_tree"]
        for key, sign, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if sign.type == "=" and value.type == "string_literal":
                _refer(walker, walker.text(key), string_text(walker, value), value)
    walker.enclosing = inner


def _refer(walker: RustWalker, key: str, path: str, at: Node) -> None:
    paths = [f"{path}::serialize", f"{path}::deserialize"] if key == "with" else [path] * (key in _FUNCTIONS | _TYPES)
    for written in filter(_PATH.fullmatch, paths):
        *owners, last = written.split("::")
        space = Space.TYPE if key in _TYPES else Space.VALUE
        found = path_of_segments(walker, owners)
        walker.refer(Role.NAMED, walker.member(found, last, space) if owners else walker.name(last, space), at, written)
