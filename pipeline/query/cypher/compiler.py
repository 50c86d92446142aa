"""Compiles a Cypher query to one SELECT. Each clause becomes a CTE with a column for each variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pipeline.query.cypher import patterns
from pipeline.query.cypher.demand import Demand, demand_of
from pipeline.query.cypher.expressions import ENDS, compile_expression, condition
from pipeline.query.cypher.functions import aggregate, aggregates
from pipeline.query.cypher.parser import parse
from pipeline.query.cypher.statement import DEFAULT_LIMITS, MATERIALIZED, PathLimits, Scope, Statement, select
from pipeline.query.cypher.syntax import (
    Clause,
    CypherError,
    Expression,
    Match,
    Node,
    Projection,
    Relationship,
    Unwind,
    descendants,
    variables,
)
from pipeline.query.cypher.values import IDENTITY, PROPERTIES, Value, entities, expect

_STRING_OR_PARAMETER = re.compile(r"'[^']*'|\$(\w+)")
_UNGROUPED = "is not defined here: beside an aggregate or after DISTINCT, only the listed items are"


@dataclass(frozen=True)
class Compiled:
    sql: str
    parameters: dict[str, Any]
    columns: list[str]
    notes: list[str]  # on properties that do not exist
    labels: set[str]
    types: set[str]


def compile_query(text: str, parameters: Mapping[str, Any], limits: PathLimits = DEFAULT_LIMITS) -> Compiled:
    clauses = parse(text)
    # Rows stay narrow: only a query that returns whole nodes or relationships carries all their properties.
    compiler = _Compiler(clauses, parameters, limits, whole=set())
    if whole := {kind for value in compiler.scope.variables.values() for kind in entities(value)}:
        compiler = _Compiler(clauses, parameters, limits, whole)
    scope, statement = compiler.scope, compiler.statement
    columns = [
        f'{value.sql} AS "{name}"' if re.fullmatch(r"[\w.()*]+", name) else value.sql
        for name, value in scope.variables.items()
    ]
    tables = ",\n".join(statement.tables)
    sql = f"WITH RECURSIVE {tables}\n{select(columns, scope.sources, [])} {compiler.order_by()}".rstrip()
    bound = {name: statement.bound[name] for name in _STRING_OR_PARAMETER.findall(sql) if name}
    parts = list(descendants(clauses))
    labels = {label for part in parts if isinstance(part, Node) for group in part.labels for label in group}
    types = {name for part in parts if isinstance(part, Relationship) for name in part.types}
    return Compiled(sql, bound, list(scope.variables), list(dict.fromkeys(statement.notes)), labels, types)


def _carried(clauses: tuple[Clause, ...], whole: set[str]) -> dict[str, list[str]]:
    """The properties of nodes and relationships that the query reads, and so must be carried from clause to clause."""
    keys = set(IDENTITY.values())
    for part in descendants(clauses):
        if isinstance(part, Node | Relationship):
            keys |= {key for key, _ in part.properties} | (
                {"kind"} if isinstance(part, Node) and part.labels else set()
            )
        elif isinstance(part, Expression) and part.form == "property":
            keys.add(part.value)
        elif isinstance(part, Expression) and (part.form == "labelled" or part.value in ("labels", "type")):
            keys |= {"kind", "edge_type"}
        elif isinstance(part, Expression) and part.form == "call" and part.value in ENDS:
            keys.add(ENDS[part.value])
    return {kind: [key for key in known if kind in whole or key in keys] for kind, known in PROPERTIES.items()}


class _Compiler:
    def __init__(
        self, clauses: tuple[Clause, ...], parameters: Mapping[str, Any], limits: PathLimits, whole: set[str]
    ) -> None:
        self.statement = Statement(parameters, limits, _carried(clauses, whole), patterns.subquery)
        self.scope = Scope(self.statement)
        self.order: list[tuple[str, bool]] = []  # the rows' sort keys, carried along as columns
        for place, clause in enumerate(clauses):
            if isinstance(clause, Projection):
                self._project(clause)
            elif isinstance(clause, Unwind):
                self._unwind(clause)
            elif clause.optional:
                self._optional(clause, demand_of(self.statement, clauses[place + 1 :], bool(self.order)))
            else:
                self._advance(
                    "matched",
                    patterns.match(
                        self.scope, clause, demand_of(self.statement, clauses[place + 1 :], bool(self.order))
                    ),
                )

    def order_by(self) -> str:
        keys = ", ".join(f"{key} {'DESC NULLS FIRST' if down else 'NULLS LAST'}" for key, down in self.order)
        return keys and f"ORDER BY {keys}"

    def _advance(self, stem: str, scope: Scope, ending: str = "", *, manner: str = "AS") -> None:
        """Store a scope's variables and the sort keys as a table, and go on from that."""
        table = self.statement.fresh(stem)
        values = [*(value.sql for value in scope.variables.values()), *(key for key, _ in self.order)]
        names = [self.statement.fresh("column") for _ in values]
        columns = [f"{sql} AS {name}" for sql, name in zip(values, names, strict=True)]
        places = iter(f"{table}.{name}" for name in names)
        stored = {name: Value(next(places), value.type) for name, value in scope.variables.items()}
        self.order = [(next(places), down) for _, down in self.order]
        self.statement.table(table, select(columns, scope.sources, scope.conditions) + ending, manner=manner)
        self.scope = Scope(self.statement, stored, [table])

    def _rank(self) -> None:
        """Replaces the sort keys by one row number."""
        self.order = [(f"row_number() OVER ({self.order_by()})", False)]
        self._advance("ranked", self.scope)

    def _optional(self, clause: Match, demand: Demand) -> None:
        row, numbered = self.statement.fresh("\0"), Value("row_number() OVER ()", "integer")
        self._advance(
            "numbered", replace(self.scope, variables=self.scope.variables | {row: numbered}), manner=MATERIALIZED
        )
        before, order, self.order = self.scope, self.order, []
        found = patterns.match(before, clause, replace(demand, rows=None))
        added = {name: value for name, value in found.variables.items() if name == row or name not in before.variables}
        self._advance("matched", replace(found, variables=added))
        same_row = f"{before.variables[row].sql} = {self.scope.variables[row].sql}"
        joined = f"{before.sources[0]} LEFT JOIN {self.scope.sources[0]} ON {same_row}"
        both = {name: value for name, value in (before.variables | self.scope.variables).items() if name != row}
        self.order = order
        self._advance("optional", Scope(self.statement, both, [joined]))

    def _unwind(self, clause: Unwind) -> None:
        if clause.name in self.scope.variables:
            raise CypherError(clause.at, f"the variable `{clause.name}` is already defined")
        self._rank()
        source = expect(clause.source.at, compile_expression(self.scope, clause.source), "list")
        items = source.sql if source.is_list else "[]"
        self.order.append((f"unnest(range(len({items})))", False))
        each = {clause.name: Value(f"unnest({items})", source.element)}
        self._advance("unwound", replace(self.scope, variables=self.scope.variables | each))

    def _project(self, clause: Projection) -> None:
        items = self._items(clause)
        scope = self.scope
        if clause.distinct or any(any(aggregates(item)) for item in items.values()):
            scope = self._group(clause, list(items.values()))
        projected = {name: compile_expression(scope, item) for name, item in items.items()}
        # ORDER BY and WHERE see the new names first, and behind them what the items saw.
        renamed = {name for name, item in items.items() if (item.form, item.value) != ("variable", name)}
        computed = {
            known: value
            for known, value in scope.computed.items()
            if renamed.isdisjoint(variables(known)) or any(aggregates(known))
        }
        after = replace(scope, variables=scope.variables | projected, computed=computed)
        if clause.order:
            self.order = [(compile_expression(after, key).identity, down) for key, down in clause.order]
        kept = self.statement.fresh("\0")
        if clause.where:
            projected[kept] = Value(condition(after, clause.where), "boolean")
        self._advance("projected", replace(scope, variables=projected))
        if clause.skip or clause.limit:
            bounds = (("LIMIT", clause.limit), ("OFFSET", clause.skip))
            window = "".join(f" {word} {self.statement.count(bound)}" for word, bound in bounds if bound)
            self._advance("page", self.scope, f"\n  {self.order_by()}{window}", manner=MATERIALIZED)
        if clause.where:
            self._advance("filtered", replace(self.scope, conditions=[self.scope.variables.pop(kept).sql]))

    def _items(self, clause: Projection) -> dict[str, Expression]:
        names = sorted(self.scope.variables) if clause.star else []
        items = {name: Expression(clause.at, "variable", name) for name in names}
        for item in clause.items:
            if item.name in items:
                raise CypherError(item.at, f"two columns are named `{item.name}`; rename one with AS")
            items[item.name] = item.expression
        if not items:
            raise CypherError(clause.at, "* needs a variable to stand for")
        return items

    def _group(self, clause: Projection, items: list[Expression]) -> Scope:
        """One row for each combination of the items that hold no aggregate."""
        if self.order:
            self._rank()
        table, columns, computed = self.statement.fresh("grouped"), [], {}
        for key in dict.fromkeys(item for item in items if not any(aggregates(item))):
            value, name = compile_expression(self.scope, key), self.statement.fresh("key")
            columns.append(f"{value.sql} AS {name}")
            computed[key] = Value(f"{table}.{name}", value.type)
        keys = ", ".join(str(place + 1) for place in range(len(columns)))
        calls = [call for item in items for call in aggregates(item)]
        calls += [call for key, _ in clause.order for call in aggregates(key) if calls]
        for call in dict.fromkeys(calls):
            if len(call.operands) != 1:
                raise CypherError(call.at, f"{call.value}() takes one argument")
            argument, name = compile_expression(self.scope, call.operands[0]), self.statement.fresh("aggregate")
            gathered, computed[call] = aggregate(call, argument, self.order_by(), f"{table}.{name}")
            columns.append(f"{gathered} AS {name}")
        columns += [f"min({key}) AS place" for key, _ in self.order]  # a group stands where its first row did
        self.statement.table(table, select(columns, self.scope.sources, []) + (keys and f"\n  GROUP BY {keys}"))
        self.order = [(f"{table}.place", False) for _ in self.order]
        named = {key.value: value for key, value in computed.items() if key.form == "variable"}
        return Scope(self.statement, named, [table], computed=computed, missing=_UNGROUPED)
