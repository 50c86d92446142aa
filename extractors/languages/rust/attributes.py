"""Reads the attributes and doc comments above a Rust item."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.rust.conditions import all_of, is_foreign
from extractors.languages.rust.expressions import string_text
from extractors.languages.rust.modules import path_of_segments
from extractors.languages.rust.types import last_name, path_of
from extractors.languages.rust.walker import RustWalker

_BUILT_IN_ATTRIBUTES = frozenset(
    "allow cfg cfg_attr cold default deny deprecated doc expect forbid ignore inline link link_name macro_export "  # noqa: SIM905
    "macro_use must_use no_mangle non_exhaustive path repr rustfmt should_panic track_caller warn".split()
)
_TEST_NAMES = frozenset({"test", "bench", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"})
_ONLY_IN_TESTS = re.compile(r"\(\s*(?:test\s*\)|all\s*\((?:[^()]*,)?\s*test\s*[,)])")
_STRINGS = ("string_literal", "raw_string_literal")
_SEPARATORS = frozenset({",", ";", "=>", ":", "="})


class Preamble(NamedTuple):
    """The attributes and comments above an item."""

    attributes: list[Node]
    comments: list[Node]


def find_attribute(walker: RustWalker, preamble: Preamble, name: str) -> Node | None:
    return next((found for found in preamble.attributes if walker.text(found.child(0)) == name), None)


def flags_of(walker: RustWalker, preamble: Preamble) -> int:
    for attribute in preamble.attributes:
        name = walker.text(attribute.child(0)).rpartition("::")[2]
        arguments = walker.field_text(attribute, "arguments")[:400]
        if name in _TEST_NAMES or (name == "cfg" and _ONLY_IN_TESTS.match(arguments)):
            return Flag.TEST
    return 0


def cfg_condition(walker: RustWalker, preamble: Preamble) -> str:
    """The predicate of an item's `cfg` attributes; empty if it has none."""
    own = (found for found in preamble.attributes if walker.text(found.child(0)) == "cfg")
    return all_of(*(walker.field_text(found, "arguments")[1:-1] for found in own))


def is_for_other_platform(walker: RustWalker, preamble: Preamble) -> bool:
    """Whether a `cfg` leaves the item out on Linux."""
    return is_foreign(cfg_condition(walker, preamble))


def procedural_macro_name(walker: RustWalker, preamble: Preamble, function: str) -> str:
    """The name of the procedural macro that a function implements, if any."""
    if derive := find_attribute(walker, preamble, "proc_macro_derive"):
        return walker.text(walker.first_part(derive.child_by_field_name("arguments")))
    named_alike = any(find_attribute(walker, preamble, name) for name in ("proc_macro", "proc_macro_attribute"))
    return function if named_alike else ""


def doc_of(walker: RustWalker, comments: list[Node], marker: str = "outer") -> str:
    docs = [found.child_by_field_name("doc") for found in comments if found.child_by_field_name(marker)]
    lines = [line.strip() for doc in docs for line in walker.text(doc).splitlines() or [""]]
    starred = any(found.type == "block_comment" for found in comments)
    return "\n".join(line.lstrip("* ") if starred else line for line in lines).strip()


# Derives and attribute macros


def decorate(walker: RustWalker, index: int, preamble: Preamble) -> None:
    """Record attribute macros and derives as decorators. A derived trait also becomes a base."""
    definition = walker.definitions[index]
    for attribute in preamble.attributes:
        path, tokens = attribute.children[0], attribute.child_by_field_name("arguments")
        name = walker.text(path)
        if name == "derive":
            for piece in split_tokens(tokens.children[1:-1] if tokens else []):
                derived = _refer_to_derive(walker, [token for token in piece if token.type == "identifier"])
                definition.decorators.append(derived)
                definition.bases.append(walker.instance(derived))
        elif name.partition("::")[0] not in _BUILT_IN_ATTRIBUTES:
            arguments, keywords = _attribute_arguments(walker, tokens)
            callee = walker.first_of(_macro_named(walker, path), walker.add(ex.Module(f"::{name.replace('::', '.')}")))
            at = last_name(path)
            definition.decorators.append(walker.call(callee, at, arguments, keywords, role=Role.DECORATOR))


def _macro_named(walker: RustWalker, path: Node) -> int:
    """The macro that an attribute names. A function of the same name is never it."""
    name = walker.text(path)
    if name in ("test", "bench"):
        return walker.standard("prelude", name)
    if name.isidentifier():
        return walker.first_of(walker.name(name, Space.TYPE), walker.name(f"{name}!", Space.CALLED))
    return path_of(walker, path, Space.CALLED)


def _refer_to_derive(walker: RustWalker, names: list[Node]) -> int:
    if not names:
        return UNKNOWN
    segments = [walker.text(name) for name in names]
    owner, macro = segments[:-1], f"{segments[-1]}!"
    if owner:
        trait = path_of_segments(walker, segments)
        derived = walker.first_of(trait, walker.member(path_of_segments(walker, owner), macro, Space.CALLED))
    else:
        derived = walker.first_of(walker.name(segments[0], Space.TYPE), walker.name(macro, Space.CALLED))
    return walker.refer(Role.DECORATOR, derived, names[-1])


def _attribute_arguments(walker: RustWalker, tree: Node | None) -> tuple[list[int], list[str]]:
    """The literals and names among an attribute's arguments, and the keywords of those written `key = value`."""
    tokens = [] if tree is None else tree.children[1:-1]
    positional, named = list[int](), dict[str, int]()
    for position, token in enumerate(tokens):
        following = tokens[position + 1].type if position + 1 < len(tokens) else ","
        if following != "," or (token.type != "identifier" and not token.type.endswith("_literal")):
            continue
        value = walker.name(walker.text(token)) if token.type == "identifier" else walker.visit(token)
        if position > 1 and tokens[position - 1].type == "=":
            named[walker.text(tokens[position - 2])] = value
        else:
            positional.append(value)
    return [*positional, *named.values()], list(named)


def split_tokens(tokens: list[Node]) -> Iterator[list[Node]]:
    piece: list[Node] = []
    for token in tokens:
        if token.type not in _SEPARATORS:
            piece.append(token)
        elif piece:
            yield piece
            piece = []
    if piece:
        yield piece


# The files of a module


def module_paths(walker: RustWalker, preamble: Preamble) -> list[tuple[str, str]]:
    """The files that a `mod` may have, each with its `cfg` predicate.

    The last has no predicate. An empty path stands for the module's usual file.
    """
    found: list[tuple[str, str]] = []
    for attribute in preamble.attributes:
        name, value = walker.text(attribute.child(0)), attribute.child_by_field_name("value")
        if name == "path" and value is not None and value.type in _STRINGS:
            return [*found, (string_text(walker, value), "")]
        if name == "cfg_attr":
            found += _conditional_paths(walker, attribute.child_by_field_name("arguments"), "")
    return [*found, ("", "")]


def _conditional_paths(walker: RustWalker, tokens: Node | None, outer: str) -> Iterator[tuple[str, str]]:
    pieces: list[list[Node]] = [[]]
    for token in tokens.children[1:-1] if tokens else ():
        if token.type == ",":
            pieces.append([])
        elif not token.is_extra:
            pieces[-1].append(token)
    predicate = all_of(outer, "".join(map(walker.text, pieces[0])))
    for piece in filter(None, pieces[1:]):
        if walker.text(piece[0]) == "path" and piece[-1].type in _STRINGS and predicate:
            yield string_text(walker, piece[-1]), predicate
        elif walker.text(piece[0]) == "cfg_attr":
            yield from _conditional_paths(walker, piece[-1], predicate)
