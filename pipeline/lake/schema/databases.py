"""Which code reads or writes which table of a database."""

from pipeline.lake.schema.graph import LINE, NODE_HASH, PATH
from pipeline.lake.table import Column, Table

TABLES = (
    Table(
        "table_access",
        "One row for each place where code outside tests reads or writes a table of a database.",
        (
            PATH,
            LINE,
            Column("symbol", "VARCHAR", "The definition that holds the query, or the file's path."),
            Column("table_name", "VARCHAR", "The table's name in the database."),
            Column("access", "VARCHAR", "`read` or `write`."),
            Column("framework", "VARCHAR", "The library that makes the query, or `raw_sql`."),
            NODE_HASH._replace(description="The node of `symbol`."),
            Column("target_hash", "VARCHAR", "The table's node, on which that node `depends_on`."),
        ),
    ),
)
