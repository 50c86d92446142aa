"""Binds the variables of Swift's patterns.

The grammar gives a pattern as a flat list of tokens, such as `let` `.` `loaded` `(` pattern `)`.
"""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.swift.syntax import split, tokens
from extractors.languages.swift.types import type_of
from extractors.languages.swift.walker import SwiftWalker

_TRANSPARENT = frozenset({"case", "?", "value_binding_pattern", "try_operator", "await"})


def bind_pattern(walker: SwiftWalker, parts: list[Node], subject: int, *, binds: bool = False) -> None:
    """Match a pattern with a value. Where it `binds`, as after `let`, a bare name is a new variable."""
    binds = binds or any(part.type == "value_binding_pattern" for part in parts)
    if any(part.type == "?" for part in parts):
        subject = walker.unwrapped(subject)
    parts = [part for part in parts if part.type not in _TRANSPARENT]
    kinds = [part.type for part in parts]
    if "type_annotation" in kinds:
        at = kinds.index("type_annotation")
        bind_pattern(walker, parts[:at], type_of(walker, parts[at]), binds=binds)
    elif "as" in kinds or "is" in kinds:
        at = kinds.index("as" if "as" in kinds else "is")
        bind_pattern(walker, parts[:at], type_of(walker, parts[-1]), binds=binds)
    elif kinds in (["pattern"], ["switch_pattern"]):
        bind_pattern(walker, tokens(parts[0]), subject, binds=binds)
    elif kinds == ["simple_identifier"] and binds:
        walker.locals[walker.identifier(parts[0])] = subject
    elif kinds[:1] == ["("]:
        items = split(parts[1:-1])
        for position, item in enumerate(items):
            bind_pattern(walker, item[-1:], walker.item(subject, position) if len(items) > 1 else subject, binds=binds)
    elif "." in kinds[:-1] or "(" in kinds:
        _bind_case(walker, parts, kinds, subject, binds=binds)
    elif parts and kinds[0] != "wildcard_pattern":
        walker.visit_as(parts[0], subject)


def _bind_case(walker: SwiftWalker, parts: list[Node], kinds: list[str], subject: int, *, binds: bool) -> None:
    """An enumeration's case, whose associated values have the types that it declares."""
    end = kinds.index("(") if "(" in kinds else len(kinds)
    at, items = parts[end - 1], split(parts[end + 1 : -1])
    name = walker.identifier(at)
    if name == "some" and len(items) == 1:
        bind_pattern(walker, items[0][-1:], walker.unwrapped(subject), binds=binds)
        return
    owner = type_of(walker, parts[0], Role.READ) if kinds[0] == "user_type" else subject
    case = walker.refer(Role.READ, walker.member(walker.class_of(owner), name), at, name)
    made = walker.add(ex.Call(case, (UNKNOWN,) * len(items))) if items else UNKNOWN
    for position, item in enumerate(items):
        bind_pattern(walker, item[-1:], walker.add(ex.Expected(made, position)), binds=binds)
