"""The tables of authorship. They depend on the commit, not only on the files, so they are a layer beside the build."""

from pipeline.lake.schema.graph import EDGES, NODES

AUTHORSHIP = "authorship"

TABLES = (
    NODES.extension("author_nodes", "A node for each author that `git blame` names.", AUTHORSHIP),
    EDGES.extension("author_edges", "`authored_by` from each node to who wrote most of its lines.", AUTHORSHIP),
)
