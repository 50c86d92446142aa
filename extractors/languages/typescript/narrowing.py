"""A condition in; what it proves of variables and fields, out: by `instanceof`, `typeof` and type guards."""

import re

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts
from extractors.languages.typescript.annotations import PRIMITIVES, AnnotationWriter
from extractors.writer import Locals

_PATH = re.compile(r"[\w$#.?!]+")
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"instantiation_expression"}
)
# Only calls that are named like guards are asked what they prove, so other conditions cost nothing.
_GUARD = re.compile(r"_*(is|has|can|check|assert|instanceOf)")
_ASSERTIONS = frozenset({"assert", "ok", "invariant"})
_EQUALITY = {"===": True, "==": True, "!==": False, "!=": False}
_OF_ARGUMENT, _OF_RECEIVER = "[argument]", "[receiver]"  # members of the stubs' Boolean


class NarrowingWriter(AnnotationWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self._guards: dict[int, tuple[Node | None, int]] = {}  # by the call's node: what it tests, and for which type

    def unwrapped(self, node: Node | None) -> Node | None:
        while node is not None and node.type in _WRAPPERS:
            node = self.first(node)
        return node

    def on_type_predicate(self, node: Node) -> int:
        """A boolean that carries the type which it proves of the first argument, or of the receiver."""
        name, proven = self.text(node.child_by_field_name("name")), self.field(node, "type")
        function = node.parent
        while function is not None and function.type in ("asserts", "asserts_annotation", "type_predicate_annotation"):
            function = function.parent
        first = self.first(function and function.child_by_field_name("parameters"))
        is_first = self.text(first and first.child_by_field_name("pattern")) == name
        carried = (UNKNOWN, proven) if name == "this" else (proven,) if is_first else ()
        return self.instance(self.dotted("Boolean"), carried)

    on_type_predicate_annotation = on_asserts_annotation = on_asserts = AnnotationWriter.inner

    def note_guard(self, node: Node, function: Node, name: str, call: int) -> None:
        """Remember a call that may be a guard. An assertion holds for the rest of its block."""
        if name not in _ASSERTIONS and not _GUARD.match(name):
            return
        tested = self.first(node.child_by_field_name("arguments"))
        if tested is not None:
            self._guards[node.id] = tested, self.member(call, _OF_ARGUMENT)
        else:
            self._guards[node.id] = function.child_by_field_name("object"), self.member(call, _OF_RECEIVER)
        if node.parent is not None and node.parent.type == "expression_statement":
            self.locals.update(self.narrowed(tested if name in _ASSERTIONS else node, holds=True))

    def narrowed(self, condition: Node | None, *, holds: bool, depth: int = 6) -> Locals:
        """The variables and fields of which more is known when a condition holds, or fails."""
        condition = self.unwrapped(condition)
        if condition is None or depth < 0:
            return {}
        if condition.id in self._guards:
            return self._proven(*self._guards[condition.id], holds=holds)
        operator = self.text(condition.child_by_field_name("operator"))
        left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
        if operator == "!":
            return self.narrowed(condition.child_by_field_name("argument"), holds=not holds, depth=depth)
        if operator in ("&&", "||"):
            first = self.narrowed(left, holds=holds, depth=depth - 1)
            if holds != (operator == "&&"):  # either side may have decided
                second = self.narrowed(right, holds=holds, depth=0) if first else {}
                return {key: self.union((first[key], second[key])) for key in first if key in second}
            outer, self.locals = self.locals, self.locals | first if first else self.locals
            second, self.locals = self.narrowed(right, holds=holds, depth=depth - 1), outer
            return first | second
        if operator == "instanceof" and _PATH.fullmatch(self.text(right)):
            return self._proven(left, self.instance(self.dotted(self.text(right))), holds=holds)
        if operator in _EQUALITY and left is not None and self.text(left.child_by_field_name("operator")) == "typeof":
            name = PRIMITIVES.get(self.text(right)[1:-1], "null")
            if name != "null":
                tested = left.child_by_field_name("argument")
                return self._proven(tested, self.literal(name), holds=holds == _EQUALITY[operator])
        return {}

    def _proven(self, tested: Node | None, of_type: int, *, holds: bool) -> Locals:
        if tested is None or tested.type not in ("identifier", "member_expression", "this"):
            return {}
        if not _PATH.fullmatch(path := self.text(tested)):
            return {}
        key, *names = path.replace("?", "").replace("!", "").split(".")
        value = self.locals[key] if key in self.locals else self.name(key)
        for name in names:
            value = self.member(value, name)
            value = self.locals.get(key := f"narrowed {value}", value)
        if key == "this" or isinstance(self.expressions[value], (ex.Literal, ex.Template)):
            return {}
        if type(self.expressions[value]) is ex.Name and (
            not holds or type(self.expressions[of_type]) is not ex.Instance
        ):
            return {}  # as a local variable, a constant would lose its `references` edges
        return {key: self.add((ex.Only if holds else ex.Without)(value, of_type))}

    def widened(self, value: int) -> int:
        """What a variable held before conditions narrowed it."""
        while isinstance(held := self.expressions[value], (ex.Only, ex.Without)):
            value = held.value
        return value
