"""The tables of authorship. They depend on the commit, not only on the files, so they are a layer beside the build."""

from pipeline.lake.schema.commit_log import AUTHOR, AUTHOR_EMAIL
from pipeline.lake.schema.graph import EDGES, NODES, PATH
from pipeline.lake.table import Column, Table

AUTHORSHIP = "authorship"

TABLES = (
    NODES.extension("author_nodes", "A node for each author that `git blame` names.", AUTHORSHIP),
    EDGES.extension("author_edges", "`authored_by` from each node to who wrote most of its lines.", AUTHORSHIP),
    Table(
        "file_authors",
        "The lines of each file that `git blame` gives to each author, for the files that an extractor reads.",
        (PATH, AUTHOR, AUTHOR_EMAIL, Column("lines", "INTEGER", "The lines that they changed last.")),
        key=("path", "author_email"),
        scope=AUTHORSHIP,
    ),
)
