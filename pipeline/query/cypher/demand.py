"""Works out how much of a MATCH's result the later clauses need, so that work can be skipped. The rows stay
the same.
"""

from dataclasses import dataclass

from pipeline.query.cypher.functions import aggregates
from pipeline.query.cypher.statement import Statement
from pipeline.query.cypher.syntax import Clause, Projection


@dataclass(frozen=True)
class Demand:
    repeats: bool  # whether duplicate rows matter; if not, it is enough to find that a path exists
    rows: int | None = None  # if set, any rows will do, up to this many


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
