"""The state of a walk over one C or C++ file."""

from bisect import bisect_right
from itertools import accumulate
from operator import itemgetter

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Facts, Flag
from extractors.languages.cpp.preprocessing import preprocess
from extractors.languages.cpp.preprocessing.tokens import Span
from extractors.languages.cpp.recovery import recovered
from extractors.signatures import signature_text
from extractors.writer import MAX_SIGNATURE, Dispatch, FactWriter

POINTER = "__pointer"  # the stub that stands for pointers and arrays
ARROW = "operator->"


class CppWalker(FactWriter):
    """Besides variables, `locals` holds `this`, template parameters as `<T>`, and a specialisation as `class T`."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.is_c = not grammar.id_for_node_kind("class_specifier", True)
        self.preprocessed = preprocess(source, self.is_c)
        self.hidden = self.preprocessed.hidden[::-1]  # the blanked code that is still to be read; the next is last
        self.templates: list[Node] = []  # the lists of template parameters before the current declaration
        self.access = "public"  # of the class's next member
        self.is_internal = False  # inside a namespace without a name
        self.function = FILE  # the innermost function or lambda
        self.pasted: dict[str, list[tuple[str, int, str]]] = {}  # by macro: prefix, parameter and suffix of `a##b##c`
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def write(self, root: Node) -> None:
        if root.has_error:
            root, self.preprocessed = recovered(root, self.preprocessed, "c" if self.is_c else "cpp")
            self.hidden = self.preprocessed.hidden[::-1]
        super().write(root)

    def define(self, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None) -> int:
        return super().define(name, kind, node, flags | self.branch_flags(node.start_byte), parent)

    def signature_text(self, node: Node, start: int, end: int) -> str:
        """It is taken from the parsed text, since a literal in what was blanked would not be left out."""
        return signature_text(self.preprocessed.text, node, start, min(end, start + 8 * MAX_SIGNATURE))

    def branch_flags(self, offset: int) -> int:
        """Says whether an offset is in a branch of an `#if` that is inactive, or unlikely to be built."""
        directives = self.preprocessed.directives
        if not _covers(directives.unlikely, offset):
            return 0
        return Flag.UNLIKELY | Flag.INACTIVE * _covers(directives.inactive, offset)

    def point_at(self, offset: int) -> tuple[int, int]:
        """The row and column of a byte offset, counted from 0."""
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]

    def variable(self, name: str, space: int = Space.VALUE) -> int:
        """A local variable's value, or else the name."""
        held = self.locals.get(name)
        return self.name(name, space) if held is None else held

    def pointer(self, target: int) -> int:
        return self.instance(self.add(ex.Name(FILE, POINTER, Space.TYPE)), (target,))

    def pointee(self, value: int) -> int | None:
        """What a value points to, if it is a pointer by its declaration in this file."""
        held = self.expressions[value]
        if type(held) is ex.Parameter:
            held = self.expressions[self.definitions[held.function].parameters[held.position].type]
        is_pointer = type(held) is ex.Instance and ex.name_of(self.expressions[held.cls]) == POINTER
        return held.type_arguments[0] if is_pointer and type(held) is ex.Instance else None

    def behind(self, value: int, operator: str) -> int:
        """The object that `*value` or `value->` gives."""
        target = self.pointee(value)
        if target is not None:
            return target
        return self.add(ex.Through(value, operator)) if value else UNKNOWN


def _covers(spans: list[Span], offset: int) -> bool:
    at = bisect_right(spans, offset, key=itemgetter(0))
    return at > 0 and offset < spans[at - 1][1]
