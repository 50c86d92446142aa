"""Takes a value apart by a destructuring pattern, such as `{ a, b: [c] }`."""

from collections.abc import Callable

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.lookups import may_be_environment, note_lookup
from extractors.languages.typescript.syntax import member_name
from extractors.languages.typescript.walker import TypeScriptWalker

Declare = Callable[[TypeScriptWalker, Node, int], None]  # gives one name of a pattern its value


def unpack(walker: TypeScriptWalker, pattern: Node | None, value: int, declare: Declare) -> None:
    """Declare each name of a pattern with its part of a value."""
    if pattern is None:
        return
    kind = pattern.type
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        declare(walker, pattern, value)
    elif kind == "object_pattern":
        for part in walker.parts(pattern):
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            if part.type == "rest_pattern":
                unpack(walker, walker.first_part(part), value, declare)
            else:
                name = member_name(walker, key)
                if may_be_environment(walker, value):
                    note_lookup(walker, key, value, walker.literal("String", name))
                taken = value and walker.refer(Role.READ, walker.member(value, name), key, name)
                unpack(walker, part.child_by_field_name("value") or part, taken, declare)
    elif kind == "array_pattern":
        items, position = value and walker.add(ex.Through(value, "[Symbol.iterator]")), 0
        for part in pattern.children:
            if part.type == ",":
                position += 1
            elif part.type == "rest_pattern":
                rest = walker.add(ex.Sequence("Array", (walker.element_of(value),)))
                unpack(walker, walker.first_part(part), rest, declare)
            elif part.is_named:
                unpack(walker, part, walker.item(items, walker.literal("Number", str(position))), declare)
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        default = walker.visit_field(pattern, "right")
        unpack(walker, pattern.child(0), walker.add(ex.First((value, default))) if value else default, declare)
    else:
        walker.visit(pattern)


def set_local(walker: TypeScriptWalker, name: Node, value: int) -> None:
    walker.locals[walker.text(name)] = value
