"""Full-text search over the nodes."""

from pipeline.lake.table import Column, Table

TERM = Column("term", "VARCHAR", "A stem.")

TABLES = (
    Table(
        "postings",
        "What each stem adds to each node's BM25 score, sorted by stem.",
        (
            TERM,
            Column("node_id", "INTEGER", "The node, as `nodes.node_id` of the same repository."),
            Column("score", "FLOAT", "The BM25 weight of the stem in the node's name, path, signature, doc and uses."),
            Column("name_share", "FLOAT", "The share of the node's name that the stem makes up."),
        ),
    ),
    Table(
        "terms",
        "The stem of each word in the build, so that plain SQL can stem a query.",
        (Column("word", "VARCHAR", "A word or whole identifier, in lower case."), TERM),
        key=("word",),
    ),
)
