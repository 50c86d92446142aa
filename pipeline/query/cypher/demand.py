"""The clauses after a MATCH in; how little of its result they need out. It affects the work, never the answer."""

from dataclasses import dataclass

from pipeline.query.cypher.functions import aggregates
from pipeline.query.cypher.statement import Statement
from pipeline.query.cypher.syntax import Clause, Projection


@dataclass(frozen=True)
class Demand:
    repeats: bool  # whether two equal rows differ from one; if not, it is enough to find that a path exists
    rows: int | None = None  # any so many rows will do


def demand_of(statement: Statement, later: tuple[Clause, ...], is_sorted: bool) -> Demand:
    for clause in later:
        if not isinstance(clause, Projection):
            continue
        parts = [*(item.expression for item in clause.items), *(key for key, _ in clause.order)]
        calls = [call for part in parts for call in aggregates(part)]
        if calls or clause.distinct:
            return Demand(repeats=not all(call.distinct or call.value in ("min", "max") for call in calls))
        if clause.limit and clause is later[0] and not (clause.order or is_sorted):
            return Demand(True, sum(statement.count(bound) for bound in (clause.skip, clause.limit) if bound))
        if clause.skip or clause.limit:
            break
    return Demand(repeats=True)
