"""The state of a walk over one Java file."""

from tree_sitter import Language as Grammar

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Facts
from extractors.writer import Dispatch, FactWriter


class JavaWalker(FactWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.enclosing_class = FILE
        self.uses_lombok = False
        self.switch_subject = UNKNOWN  # what the innermost `switch` tests
        self.switch_results: list[int] = []  # what its rules and `yield` statements give

    def expect(self, value: int, declared: int) -> None:
        """Also pass the expected type on to the branches of a conditional and the items of an array."""
        expression, wanted = self.expressions[value], self.expressions[declared]
        if type(expression) is ex.Union:
            for branch in expression.alternatives:
                super().expect(branch, declared)
        elif type(expression) is ex.Sequence and type(wanted) is ex.Instance and wanted.type_arguments:
            for item in expression.items:
                self.expect(item, wanted.type_arguments[0])
        else:
            super().expect(value, declared)
