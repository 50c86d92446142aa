"""A linked program in; a number for each of its definitions and questions, and the frame of its nodes, out."""

import posixpath
from bisect import bisect_right
from typing import Any

import polars as pl

from extractors.facts import Flag
from pipeline.graph import as_definitions, from_rows
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.overloads import receiver_count
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.references import Target
from pipeline.resolve.values import Found

_ROW_COLUMNS = {
    "row": pl.Int32,
    "parent_row": pl.Int32,
    **dict.fromkeys(("package", "symbol", "kind", "name", "qualified_name", "path"), pl.String),
    **dict.fromkeys(("start_line", "end_line", "flags", "arity"), pl.Int32),
    "is_test": pl.Boolean,
    **dict.fromkeys(("signature", "doc", "visibility", "body_hash", "variant"), pl.String),
}
_ON_INSTANCE = Found(())

Place = int | tuple[str, str]  # a definition's row, or the kind and name of a node that has no definition


class Rows:
    """Numbers every definition of a program, and each package or external name when it is first met."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.program = evaluator.program
        self.first: dict[Unit, int] = {}
        self.first_question: dict[Unit, int] = {}
        self.count = questions = 0
        for unit in self.program.units.values():
            self.first[unit], self.first_question[unit] = self.count, questions
            questions += len(unit.facts.questions)
            self.count += len(unit.symbols)
        self._units, self._first_questions = list(self.first_question), list(self.first_question.values())
        self.placeless: dict[tuple[str, str], int] = {}  # by kind and name

    def question(self, number: int) -> tuple[Unit, int]:
        """A question's file, and its position there."""
        at = bisect_right(self._first_questions, number) - 1
        return self._units[at], number - self._first_questions[at]

    def row(self, symbol: Symbol) -> int:
        return self.first[symbol.unit] + symbol.index

    def place(self, target: Target) -> Place:
        if isinstance(target, Symbol):
            return self.first[target.unit] + target.index
        if isinstance(target, str):
            return "external", target
        scope = next(scope for scope in target.scopes if not scope.unit.is_stub)
        if scope.kind == "module" or target.key == scope.unit.path:
            return self.place(scope)
        return "package", self.program.layout.qualifier(scope.unit.path, scope.definition.namespace)

    def number(self, place: Place) -> int:
        if isinstance(place, int):
            return place
        return self.placeless.setdefault(place, self.count + len(self.placeless))

    def definitions(self) -> pl.DataFrame:
        """The definitions that are nodes, with their `row`."""
        language = self.program.language
        rows = [row for unit in self.program.units.values() for row in self._rows_of(unit)]
        placed = from_rows(rows, _ROW_COLUMNS)
        if language.overloads:  # the parts of a type may overload a name from different files
            collides = pl.col("variant").n_unique().over("package", "symbol", "kind") > 1
            suffix = pl.when(collides).then("variant").otherwise(pl.lit(""))
            placed = placed.with_columns(pl.col("symbol", "qualified_name") + suffix)
        placeless = pl.DataFrame(
            [(row, kind, name) for (kind, name), row in self.placeless.items()],
            schema={"row": pl.Int32, "kind": pl.String, "symbol": pl.String},
            orient="row",
        ).with_columns(
            package=pl.col("kind") + f":{language.name}",
            name=pl.col("symbol").str.extract(r"([^.]*)$"),
        )
        both = pl.concat([placed, placeless], how="diagonal").with_columns(language=pl.lit(language.name))
        nodes = as_definitions(both).hstack(both.select("row", "parent_row"))
        parents = nodes.select(parent_row="row", parent="id")
        return nodes.drop("parent").join(parents, on="parent_row", how="left", maintain_order="left")

    def _rows_of(self, unit: Unit) -> list[tuple[Any, ...]]:
        layout, path, first = self.program.layout, unit.path, self.first[unit]
        in_test_file = self.program.language.is_test(path)
        homes: dict[str, tuple[str, str]] = {}
        rows = []
        for symbol in unit.symbols:
            definition = symbol.definition
            flags = definition.flags
            if flags & Flag.HIDDEN:
                continue
            namespace = definition.namespace
            if namespace not in homes:
                homes[namespace] = layout.package(path, namespace), layout.qualifier(path, namespace)
            package, qualifier = homes[namespace]
            if symbol.parent is None:
                parent, names = None, (path, "file", posixpath.basename(path), qualifier if package == path else path)
            else:
                qualified = f"{qualifier}.{definition.symbol}" if qualifier else definition.symbol
                parent, names = (
                    self.place(nearest_node(symbol.parent)),
                    (definition.symbol, symbol.kind, definition.name, qualified),
                )
            rows.append(
                (
                    first + symbol.index,
                    parent,
                    package,
                    *names,
                    path,
                    definition.start_line,
                    definition.end_line,
                    flags,
                    len(definition.parameters) - receiver_count(symbol, _ON_INSTANCE),
                    in_test_file or bool(flags & Flag.TEST),
                    definition.signature or None,
                    definition.doc or None,
                    definition.visibility,
                    definition.body_hash,
                    definition.variant,
                )
            )
        return rows


def nearest_node(symbol: Symbol) -> Symbol:
    """The symbol if it is a node, or else the nearest one around it. An `impl` stands for its type."""
    while not is_node(symbol.whole):
        assert symbol.parent is not None
        symbol = symbol.parent
    return symbol.whole


def is_node(symbol: Symbol) -> bool:
    return not symbol.definition.flags & Flag.HIDDEN and not symbol.unit.is_stub
