"""A Rust pattern and the value that it matches in, local variables out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.types import TypeWriter

PRELUDE_VARIANTS = ("Some", "None", "Ok", "Err")
_TRANSPARENT = ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern", "or_pattern")


def payload(variant: str, field: object) -> str:
    """The hidden field of an enum that holds one field of a variant. `[]` keeps it out of external names."""
    return f"{variant}[]{field}"


class PatternWriter(TypeWriter):
    def element_of(self, value: int) -> int:
        item = self.method_result(self.method_result(value, "into_iter"), "next")
        return self.member(item, payload("Some", 0)) if item else UNKNOWN

    def item_of(self, value: int, position: int) -> int:
        expression = self.expressions[value]
        if type(expression) is ex.Tuple and position < len(expression.items):
            return expression.items[position]
        return self.add(ex.Index(value, self.literal("usize", str(position)))) if value else UNKNOWN

    def match(self, pattern: Node | None, value: int) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "self") and not (name := self.text(pattern))[:1].isupper():
            self.locals[name] = value
        elif kind in ("identifier", "scoped_identifier"):
            self._mention(pattern)
        elif kind in _TRANSPARENT:
            for part in reversed(self.parts(pattern)):
                self.match(part, value)
        elif kind == "tuple_pattern":
            for position, item in self._positions(pattern):
                alone = position == 0 and all(child.type != "," for child in pattern.children)
                self.match(item, value if alone else UNKNOWN if position is None else self.item_of(value, position))
        elif kind == "slice_pattern":
            for item in self.parts(pattern):
                self.match(item, value if self.text(item).endswith("..") else self.element_of(value))
        elif kind in ("tuple_struct_pattern", "struct_pattern"):
            self._destructure(pattern, value)

    def _mention(self, path: Node) -> None:
        name = self.last_name(path)
        if self.text(path) not in PRELUDE_VARIANTS:
            self.refer(Role.READ, self.path(path, Space.VALUE), name)

    @staticmethod
    def _positions(pattern: Node) -> list[tuple[int | None, Node]]:
        """The items between the parentheses. After `..`, their positions are not known."""
        items: list[tuple[int | None, Node]] = []
        position: int | None = None
        for child in pattern.children:
            if child.type in ("(", "remaining_field_pattern"):
                position = 0 if child.type == "(" else None
            elif child.type == ",":
                position = None if position is None else position + 1
            elif child.is_named and not child.is_extra and child != pattern.child_by_field_name("type"):
                items.append((position, child))
        return items

    def _destructure(self, pattern: Node, value: int) -> None:
        path = pattern.child_by_field_name("type")
        if path is None:
            return
        self._mention(path)
        if pattern.type == "tuple_struct_pattern":
            for position, item in self._positions(pattern):
                self.match(item, UNKNOWN if position is None else self._field(path, value, str(position)))
            return
        for field in self.parts(pattern):
            name = field.child_by_field_name("name") if field.type == "field_pattern" else None
            if name is not None:
                held = self.refer(Role.READ, self._field(path, value, self.text(name)), name)
                inner = field.child_by_field_name("pattern")
                if inner is None:
                    self.locals[self.text(name)] = held
                self.match(inner, held)

    def _field(self, path: Node, value: int, field: str) -> int:
        """The path may name a variant or a struct, and it gives the type where the value's is not known."""
        name, owner = self.text(self.last_name(path)), path.child_by_field_name("path")
        in_variant = self.member(value, payload(name, field)) if value else UNKNOWN
        if owner is None and name in PRELUDE_VARIANTS:
            return in_variant
        in_struct = self.member(self.instance(self.path(path, Space.TYPE)), field)
        in_enum = UNKNOWN if owner is None else self.member(self.instance(self.owner(owner)), payload(name, field))
        return self.first(in_variant, in_enum, self.member(value, field) if value else UNKNOWN, in_struct)
