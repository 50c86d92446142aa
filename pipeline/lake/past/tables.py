"""Says which tables and columns the past stores. What can be computed from the others is left out."""

from dataclasses import replace

from pipeline.lake.history import CHAINED
from pipeline.lake.schema import TABLES
from pipeline.lake.schema.graph import EDGE_TYPE, NODE_HASH, SOURCE_HASH, TARGET_HASH
from pipeline.lake.table import Column, Table

SEARCH_TABLES = ("postings", "file_postings", "terms")
COMPUTED = frozenset({"adjacency", "merkle", *SEARCH_TABLES})
MARKS = Table(
    "marks",
    "All of `adjacency` that the edges do not give.",
    (SOURCE_HASH, TARGET_HASH, EDGE_TYPE, Column("mark", "VARCHAR", "As `adjacency.mark`.")),
)
REFS = Table(
    "refs",
    "The refs of a pack, for SQL.",
    (Column("name", "VARCHAR", "Such as `days/2024-01-31`."), Column("content", "VARCHAR", "The ref, as JSON.")),
)

VALIDITY = (
    Column("valid_from", "DATE", "The first built day that has the row."),
    Column("valid_to", "DATE", "The first built day after that without it; null while it holds.", nullable=True),
)


def past_table(table: Table) -> Table:
    """A table as the past stores it. `node_id` differs from build to build, so `node_hash` takes its place."""
    columns = [NODE_HASH if column.name == "node_id" else column for column in table.columns]
    unique = {column.name: column for column in reversed(columns)}
    return replace(table, columns=tuple(unique[name] for name in dict.fromkeys(column.name for column in columns)))


def past_tables(*scopes: str) -> list[Table]:
    tables = [*(table for table in TABLES.values() if table.name not in COMPUTED), MARKS]
    return [past_table(table) for table in tables if table.scope in (scopes or CHAINED)]
