"""The state of a walk over one Rust file, and the expressions that all handlers build."""

from tree_sitter import Language as Grammar
from tree_sitter import Parser, Range

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FILE, Facts
from extractors.writer import Dispatch, FactWriter


class RustWalker(FactWriter):
    """Besides variables, `locals` holds `Self`, type parameters, and associated types such as `Self::Item`."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.modules = [FILE]  # the file and the inline modules around the current node
        self.imported: set[tuple[int, str]] = set()  # the names that `use` has bound so far, by scope

        # A later statement may complete a value's type, as `push` does for `Vec::new()`.
        self.incomplete: dict[int, str] = {}  # such values, each with the name of its container if it has one
        self.completed: dict[int, int] = {}  # what each has become

        # A macro's arguments are parsed again. Only statements can be parsed alone, so a `;` is added after them.
        self.macro_parser = Parser(grammar)
        self.macro_depth = 0
        self.source_with_semicolon = source + b";"
        row, column = source.count(b"\n"), len(source) - source.rfind(b"\n") - 1
        self.semicolon = Range((row, column), (row, column + 1), len(source), len(source) + 1)

    def name(self, name: str, space: int = Space.VALUE) -> int:
        """Look a name up from outside any type or `impl`, since a bare name never means one of their members."""
        scope = self.scope
        while (kind := self.definitions[scope].kind) in CLASS_KINDS or kind in ("impl", "lambda"):
            scope = self.definitions[scope].parent
        return self.add(ex.Name(scope, name, space))

    def standard(self, *names: str) -> int:
        """An item of the standard library: `standard("vec", "Vec")`."""
        found = self.add(ex.Module("std"))
        for name in names:
            found = self.member(found, name, Space.TYPE)
        return found

    def closure_of(self, value: int) -> int:
        """The index of the closure that a value is, or else 0."""
        expression = self.expressions[value]
        if type(expression) is ex.Defined and self.definitions[expression.definition].kind == "lambda":
            return expression.definition
        return 0

    def expect(self, value: int, declared: int) -> None:
        """If a closure returns a closure, the inner one is expected to have the outer one's result type."""
        super().expect(value, declared)
        closure = self.closure_of(value)
        for result in self.definitions[closure].values if closure and declared else ():
            if self.closure_of(result):
                self.expect(result, self.add(ex.Call(declared)))
