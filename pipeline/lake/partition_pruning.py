"""A query in; the one repository whose past it reads out, if that is certain.

DuckDB lists the files of every repository and day before it applies `WHERE repo = 'shop'` to a view of history.
Knowing the repository beforehand spares that. Where in doubt there is no answer, which costs only time.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from pipeline.lake.catalog import HISTORY_REPO, Catalog, mentioned
from pipeline.lake.refs import repositories
from pipeline.lake.statements import statement
from pipeline.lake.syntax import Part, name_of, parse, parts_of, with_names

# In these a repository's rows follow from its own past alone. Not so in `projects`, whose members outdate each other.
BY_REPOSITORY = frozenset(
    {"refs", "snapshots", "timings", "edge_events", "hotspots", "builds_at", "nodes_at", "edges_at", "snapshot_log"}
)
_SOURCES = ("BASE_TABLE", "TABLE_FUNCTION")


def only_repository(
    db: duckdb.DuckDBPyConnection, catalog: Catalog, sql: str, parameters: Mapping[str, Any]
) -> str | None:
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
    """Of `FROM source WHERE repo = VALUE AND ...`, unless something renames, samples or numbers the rows first."""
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
    """The sides of each that must hold, both ways round."""
    for part in condition["children"] if condition.get("type") == "CONJUNCTION_AND" else [condition]:
        if part.get("type") == "COMPARE_EQUAL":
            yield part["left"], part["right"]
            yield part["right"], part["left"]


def _may_read_history(db: duckdb.DuckDBPyConnection, catalog: Catalog, sources: set[str], parts: list[Part]) -> bool:
    """What the user has defined may read anything, and a name that is out of its WITH's scope may be such a view."""
    defined = {name for (name,) in db.execute(statement("syntax/defined_names")).fetchall()} - set(catalog.names())
    functions = {part.get("function_name", "").lower() for part in parts}
    return (
        not sources <= {*catalog.names(), *with_names(parts)}
        or not defined.isdisjoint(sources | functions)
        or any(HISTORY_REPO in text for _, text in catalog.statements(sources, set()))
    )
