"""Builds the SQL table of a relationship pattern's edges, or of its variable-length paths.

Both have `tail` and `head`, the ends in the order of travel. A path's ends and edges are 128-bit numbers made from
their hashes, which take a fifth of the memory.
"""

from pipeline.errors import LimitError
from pipeline.lake.parquet_sql import quote
from pipeline.query.cypher.expressions import compile_expression
from pipeline.query.cypher.operators import equal
from pipeline.query.cypher.statement import MATERIALIZED, Scope, Statement, select
from pipeline.query.cypher.syntax import Expression, Relationship
from pipeline.query.cypher.values import LIMIT_MARK, fail

# A use of another repository is one relationship, which leads to the provider.
_EDGES = "edges ANTI JOIN linked_edges USING (edge_hash)"


def number(hash_sql: str) -> str:
    return f"md5_number({hash_sql})"


def steps(relationship: Relationship, direction: int) -> str:
    types = f"edge_type IN ({', '.join(map(quote, relationship.types))})" if relationship.types else "true"
    forward = f"SELECT *, source_hash AS tail, target_hash AS head FROM {_EDGES} WHERE {types}"
    backward = f"SELECT *, target_hash AS tail, source_hash AS head FROM {_EDGES} WHERE {types}"
    either = f"{forward} UNION ALL {backward} AND source_hash <> target_hash"  # a loop matches once
    return f"({ {1: forward, -1: backward, 0: either}[direction] })"


def walk(statement: Statement, relationship: Relationship, direction: int, seeds: str, *, visits: bool) -> str:
    """Every path from the seeds that repeats no edge: the `trail` of its edges and, if asked, the nodes `visited`."""
    step, name = _step_table(statement, relationship, direction), statement.fresh("walk")
    first, longer = (", [seed] AS visited", ", list_append(walked.visited, step.head)") if visits else ("", "")
    return statement.table(
        name,
        f"""SELECT seed AS tail, seed AS head, 0 AS depth, []::UHUGEINT[] AS trail, 0::BIGINT AS expanded{first}
  FROM ({seeds})
  UNION ALL
  SELECT * FROM (
    SELECT walked.tail, step.head, walked.depth + 1 AS depth, list_append(walked.trail, step.edge),
      (SELECT max(expanded) FROM {name}) + row_number() OVER () AS expanded{longer}
    FROM {name} AS walked JOIN {step} AS step ON step.tail = walked.head
    WHERE walked.depth < {_deepest(statement, relationship)} AND NOT list_contains(walked.trail, step.edge)
  )
  WHERE {_within_limits(statement, relationship)}""",
    )


def reachable(statement: Statement, relationship: Relationship, direction: int, seeds: str) -> str:
    """Each node that a seed leads to, breadth first. A seed on a cycle is there twice: before and after moving."""
    step, name = _step_table(statement, relationship, direction), statement.fresh("reach")
    return statement.table(
        name,
        f"""SELECT seed AS tail, seed AS head, false AS moved, 0 AS depth, 0::BIGINT AS expanded
  FROM ({seeds})
  UNION ALL
  SELECT * FROM (
    SELECT tail, head, true, depth, (SELECT max(expanded) FROM {name}) + row_number() OVER () AS expanded
    FROM (
      SELECT DISTINCT walked.tail, step.head, walked.depth + 1 AS depth
      FROM {name} AS walked JOIN {step} AS step ON step.tail = walked.head
      WHERE walked.depth < {_deepest(statement, relationship)}
    ) AS found
    ANTI JOIN recurring.{name} AS seen ON seen.moved AND seen.tail = found.tail AND seen.head = found.head
  )
  WHERE {_within_limits(statement, relationship)}""",
        manner="USING KEY (tail, head, moved) AS",
    )


def contents(statement: Statement, paths: str) -> str:
    """The `relationships` of some paths, and their `nodes` from the tail on. Only paths that matched pay for these."""
    edge, node = statement.entity("relationship", "edge"), statement.entity("node", "node")
    wanted = statement.table(statement.fresh("trails"), paths, manner=MATERIALIZED)
    return statement.table(
        statement.fresh("contents"),
        f"""SELECT tail, trail, list({node.sql} ORDER BY place) AS nodes,
    list({edge.sql} ORDER BY place)[2:] AS relationships
  FROM (
    SELECT tail, trail, unnest(range(len(visited))) AS place, unnest(visited) AS node_number,
      unnest(list_prepend(NULL, trail)) AS edge_number
    FROM {wanted}
  )
  JOIN nodes AS node ON {number(node.identity)} = node_number
  LEFT JOIN edges AS edge ON {number(edge.identity)} = edge_number
  GROUP BY tail, trail""",
    )


def _deepest(statement: Statement, relationship: Relationship) -> int:
    """Without an upper bound, one step past the limit, to learn whether the limit would cut the result."""
    least, most = relationship.hops or (1, 1)
    limit = statement.limits.depth
    if max(least, most or 0) > limit:
        raise LimitError(f"{relationship.at}: the bound passes the depth limit of {limit}; lower it")
    return limit + 1 if most is None else most


def _within_limits(statement: Statement, relationship: Relationship) -> str:
    limits = statement.limits
    too_deep, too_many = (
        fail(f"{LIMIT_MARK}{relationship.at}: {cause}; give the relationship a type or fewer steps, or name one end")
        for cause in (
            f"a path passed the depth limit of {limits.depth}",
            f"the paths expanded passed the limit of {limits.paths:,}",
        )
    )
    return f"""CASE WHEN depth > {limits.depth} THEN {too_deep}
    WHEN expanded > {limits.paths} THEN {too_many} ELSE true END"""


def _step_table(statement: Statement, relationship: Relationship, direction: int) -> str:
    edge = statement.entity("relationship", "edge")
    columns = [f"{number('tail')} AS tail", f"{number('head')} AS head", f"{number('edge_hash')} AS edge"]
    sources, conditions = [f"{steps(relationship, direction)} AS edge"], []
    constants = Scope(statement, missing="cannot be used in the properties of a variable-length relationship")
    for key, wanted in relationship.properties:
        lookup = Expression(wanted.at, "property", key, (Expression(wanted.at, "variable", "edge"),))
        found = compile_expression(Scope(statement, {"edge": edge}), lookup)
        conditions.append(equal(found, compile_expression(constants, wanted)))
    return statement.table(statement.fresh("steps"), select(columns, sources, conditions), manner=MATERIALIZED)
