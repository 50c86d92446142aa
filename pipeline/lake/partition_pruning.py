"""Finds out whether a query reads the history of only one repository, so that the other partitions can be skipped.

DuckDB lists the files of every repository and day before it applies `WHERE repo = 'shop'` to a history view. Knowing
the repository in advance avoids that. When in doubt nothing is pruned, which only costs time.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from pipeline.lake.catalog import HISTORY_REPO, Catalog, mentioned
from pipeline.lake.refs import repositories
from pipeline.lake.statements import statement
from pipeline.lake.syntax import Part, name_of, parse, parts_of, with_names

# Here a repository's rows depend only on its own history. In `projects` they also depend on the other members'.
BY_REPOSITORY = frozenset(
    {"refs", "snapshots", "timings", "edge_events", "hotspots", "builds_at", "nodes_at", "edges_at", "snapshot_log"}
)
_SOURCES = ("BASE_TABLE", "TABLE_FUNCTION")


def only_repository(
    db: duckdb.DuckDBPyConnection, catalog: Catalog, sql: str, parameters: Mapping[str, Any]
) -> str | None:
    """The one repository whose history the query reads, or None if that is not certain."""
    if BY_REPOSITORY.isdisjoint(mentioned(sql)):
        return None
    try:
        parts = list(parts_of(parse(db, sql).get("statements")))
    except RecursionError:
        return None
    filtered = {
        id(part["from_table"]): _repository_of(part, parameters) for part in parts if part.get("type") == "SELECT_NODE"
    }
    sources = [part for part in parts if part.get("type") in _SOURCES]
    asked = {filtered.get(id(source)) for source in sources if name_of(source) in BY_REPOSITORY}
    # The name goes into a pattern of files, so it must be a real one.
    if len(asked) != 1 or not asked <= set(repositories(catalog.lake)):
        return None
    others = {name_of(source) for source in sources} - BY_REPOSITORY
    return None if _may_read_history(db, catalog, others, parts) else asked.pop()


def _repository_of(select: Part, parameters: Mapping[str, Any]) -> str | None:
    """The VALUE of `FROM source WHERE repo = VALUE AND ...`, unless the rows are first renamed, sampled or numbered."""
    source = select["from_table"]
    is_altered = "sample" in select or source.keys() & {"sample", "column_name_alias"}
    if source["type"] not in _SOURCES or is_altered or source.get("with_ordinality") == "WITH_ORDINALITY":
        return None
    spellings = ["repo"], [source.get("alias", name_of(source)).lower(), "repo"]
    for column, value in _equalities(select.get("where_clause", {})):
        if [name.lower() for name in column.get("column_names", ())] in spellings:
            is_text = value.get("literal", {}).get("kind") == "STRING"
            text = value["literal"].get("text") if is_text else parameters.get(value.get("identifier", ""))
            if isinstance(text, str):
                return text
    return None


def _equalities(condition: Part) -> Iterator[tuple[Part, Part]]:
    """Both sides of each equality that the condition requires, in both orders."""
    for part in condition["children"] if condition.get("type") == "CONJUNCTION_AND" else [condition]:
        if part.get("type") == "COMPARE_EQUAL":
            yield part["left"], part["right"]
            yield part["right"], part["left"]


def _may_read_history(db: duckdb.DuckDBPyConnection, catalog: Catalog, sources: set[str], parts: list[Part]) -> bool:
    """Whether other sources may read history too. A user's own view or macro may read anything.

    A name from a WITH clause may also mean such a view, where it is used outside that clause's scope.
    """
    defined = {name for (name,) in db.execute(statement("syntax/defined_names")).fetchall()} - set(catalog.names())
    functions = {part.get("function_name", "").lower() for part in parts}
    return (
        not sources <= {*catalog.names(), *with_names(parts)}
        or not defined.isdisjoint(sources | functions)
        or any(HISTORY_REPO in text for _, text in catalog.statements(sources, set()))
    )
