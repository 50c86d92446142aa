"""The table of what a repository exports, and the layer of edges from one repository into another."""

from pipeline.lake.schema.graph import EDGE_HASH, EDGE_TYPE, EDGES, NODE_HASH, SITES, UNRESOLVED
from pipeline.lake.table import Column, Table

CROSS_REPO = "cross_repo"

TABLES = (
    Table(
        "exports",
        "The names under which other repositories can import this one's modules and definitions.",
        (
            Column("language", "VARCHAR", "The language that imports it."),
            Column("module", "VARCHAR", "The module that has the name; null for a name that stands alone.", True),
            Column(
                "name",
                "VARCHAR",
                "The name. `name()` stands for a function's declared result, `*` for all names of `opens`, and `name?`"
                " for a name without a node of its own. `.` says that the module has no names but those listed.",
            ),
            NODE_HASH._replace(description="The node that the name leads to."),
            Column("opens", "VARCHAR", "If it names a module: the `module` of that module's names.", nullable=True),
        ),
    ),
    EDGES.extension("cross_repo_edges", "Edges to the nodes of the repository that provides an import.", CROSS_REPO),
    SITES.extension("cross_repo_sites", "Where the edges into other repositories are written.", CROSS_REPO),
    UNRESOLVED.extension(
        "cross_repo_unresolved", "Names that have several providers, or that theirs lacks.", CROSS_REPO
    ),
    Table(
        "linked_edges",
        "The edges to external names that a link into another repository repeats. Leave them out to count a use once.",
        (
            EDGE_HASH._replace(description="The edge to the external node."),
            EDGE_TYPE,
            Column("external_hash", "VARCHAR", "The external node."),
            Column("external_id", "INTEGER", "Its `node_id`.", nullable=True),
            Column("link_hash", "VARCHAR", "The edge to the provider's node."),
        ),
        scope=CROSS_REPO,
    ),
)
