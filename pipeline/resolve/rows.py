"""A linked program in; a number for each of its definitions and questions, and the frame of its nodes, out."""

import posixpath
from bisect import bisect_right
from operator import attrgetter

import polars as pl

from extractors.facts import Flag
from pipeline.graph import as_definitions, from_rows
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.references import Target

_COPIED = {  # from each `Definition`
    **dict.fromkeys(("name", "kind", "symbol", "namespace", "variant"), pl.String),
    **dict.fromkeys(("signature", "doc", "visibility", "body_hash"), pl.String),
    **dict.fromkeys(("parent", "start_line", "end_line", "flags"), pl.Int32),
}
_HOMES = {  # what the definitions of one namespace in one file share
    "unit": pl.UInt32,
    "namespace": pl.String,
    "first": pl.Int32,
    **dict.fromkeys(("path", "file_name", "package", "qualifier"), pl.String),
    "is_test": pl.Boolean,
}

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
        placed = self._placed()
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

    def _placed(self) -> pl.DataFrame:
        """Column by column: a Python loop over the rows would take longer than all that Polars does with them."""
        definitions = [one for unit in self._units for one in unit.facts.definitions]
        columns = [pl.Series(name, list(map(attrgetter(name), definitions)), kind) for name, kind in _COPIED.items()]
        arities = pl.Series("arity", list(map(len, map(attrgetter("parameters"), definitions))), pl.Int32)
        flags, symbol, qualifier, path = map(pl.col, ("flags", "symbol", "qualifier", "path"))
        is_file = pl.col("row") == pl.col("first")
        rows = (
            pl.DataFrame([*columns, arities])
            .with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32), unit=(pl.col("kind") == "file").cum_sum() - 1)
            .filter(flags & Flag.HIDDEN == 0)
        )
        rows = rows.join(self._homes(rows), on=["unit", "namespace"], maintain_order="left")
        rows = rows.with_columns(
            pl.col("signature", "doc").replace("", None),
            symbol=pl.when(is_file).then(path).otherwise(symbol),
            name=pl.when(is_file).then("file_name").otherwise("name"),
            qualified_name=pl.when(is_file)
            .then(pl.when(pl.col("package") == path).then(qualifier).otherwise(path))
            .otherwise(pl.concat_str(qualifier.replace("", None), symbol, separator=".", ignore_nulls=True)),
            arity=pl.col("arity") - (flags & Flag.RECEIVER > 0),
            is_test=pl.col("is_test") | (flags & Flag.TEST > 0),
            parent=pl.when(~is_file).then("parent"),
        )
        return rows.join(self._parents(rows), on=["unit", "parent"], how="left", maintain_order="left").drop("parent")

    def _homes(self, rows: pl.DataFrame) -> pl.DataFrame:
        layout, is_test, homes = self.program.layout, self.program.language.is_test, []
        for number, namespace in rows.select("unit", "namespace").unique().iter_rows():
            unit = self._units[number]
            path = unit.path
            names = posixpath.basename(path), layout.package(path, namespace), layout.qualifier(path, namespace)
            homes.append((number, namespace, self.first[unit], path, *names, is_test(path)))
        return from_rows(homes, _HOMES)

    def _parents(self, rows: pl.DataFrame) -> pl.DataFrame:
        scopes = rows.select("unit", "parent").drop_nulls().unique()
        nodes = [self.row(nearest_node(self._units[number].symbols[index])) for number, index in scopes.iter_rows()]
        return scopes.with_columns(parent_row=pl.Series(nodes, dtype=pl.Int32))


def nearest_node(symbol: Symbol) -> Symbol:
    """The symbol if it is a node, or else the nearest one around it. An `impl` stands for its type."""
    while not is_node(symbol.whole):
        assert symbol.parent is not None
        symbol = symbol.parent
    return symbol.whole


def is_node(symbol: Symbol) -> bool:
    return not symbol.definition.flags & Flag.HIDDEN and not symbol.unit.is_stub
