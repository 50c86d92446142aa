"""The tables of linked projects: one layer for each project, and one that adds all their edges to the graph."""

from pipeline.lake.schema.graph import EDGES, LINE, NODE_HASH, PATH, UNRESOLVED, optional
from pipeline.lake.schema.web import METHOD, URL
from pipeline.lake.table import Column, Table

PROJECT = "project"
PROJECT_EDGES = "project_edges"  # apart, so that projects which share repositories do not repeat an edge

NAME = Column("project", "VARCHAR", "The project's name.")
_CALL = (
    NAME,
    METHOD,
    URL,
    PATH._replace(description="The file that makes the call."),
    LINE,
    Column("caller_hash", "VARCHAR", "The node that makes the call."),
)

TABLES = (
    Table(
        "project_members",
        "The build of each repository that a project was last linked from.",
        (NAME, Column("linked_build", "VARCHAR", "The build's id.")),
        scope=PROJECT,
    ),
    Table(
        "api_links",
        "One row for each HTTP call that reaches a route of its project.",
        (
            *_CALL,
            Column("route_repo", "VARCHAR", "The repository that serves it."),
            METHOD._replace(name="route_method"),
            URL._replace(name="route_url"),
            Column("route_hash", "VARCHAR", "The route's node."),
            Column("match", "VARCHAR", "`exact`, `parameter` (a value fills one) or `tail` (one URL lacks a prefix)."),
        ),
        scope=PROJECT,
    ),
    Table(
        "unlinked_calls",
        "One row for each HTTP call that reaches no route of its project.",
        (
            *_CALL,
            Column("reason", "VARCHAR", "`no_route`, `other_method`, `other_host` or `ambiguous`."),
            Column("candidates", "VARCHAR[]", "The routes that come closest, as `repo/path::METHOD url`."),
        ),
        scope=PROJECT,
    ),
    Table(
        "name_links",
        "Code in two repositories of a project that meets on the name of a topic, RPC or variable.",
        (
            NAME,
            Column("kind", "VARCHAR", "`topic`, `rpc` or `env_var`."),
            Column("name", "VARCHAR", "The name that both sides use."),
            Column("symbol", "VARCHAR", "What publishes to the topic, calls the RPC or reads the variable."),
            PATH,
            LINE,
            NODE_HASH._replace(description="The node of `symbol`."),
            Column("other_repo", "VARCHAR", "The repository of the other side."),
            Column("other_symbol", "VARCHAR", "What subscribes to the topic, implements the RPC or sets the variable."),
            PATH._replace(name="other_path"),
            LINE._replace(name="other_line"),
            Column("other_hash", "VARCHAR", "The node of `other_symbol`."),
        ),
        scope=PROJECT,
    ),
    Table(
        "flow_steps",
        "The stored trees behind `flows`. Those of the view `full` end at their endpoints.",
        (
            NAME,
            Column("view", "VARCHAR", "`backend`, `frontend` or `full`."),
            Column("position", "INTEGER[]", "Its number among its siblings, after those of its ancestors."),
            Column("layer", "VARCHAR", "What it is, such as `page`, `endpoint`, `service` or `table`."),
            Column("name", "VARCHAR", "Its symbol, URL or name."),
            optional(PATH),
            optional(LINE),
            optional(NODE_HASH),
            Column("via", "VARCHAR", "The component that holds a link, or the URL as called.", nullable=True),
            Column("note", "VARCHAR", "Why the tree starts or ends here.", nullable=True),
            Column("page", "VARCHAR", "The URL of the page that a full flow starts from.", nullable=True),
            Column("endpoint", "VARCHAR", "The method and URL of the first endpoint on the way.", nullable=True),
            Column("route_hash", "VARCHAR", "That endpoint's node.", nullable=True),
            Column("access", "VARCHAR", "For a table: `read`, `write` or `read, write`.", nullable=True),
        ),
        scope=PROJECT,
    ),
    EDGES.extension("project_edges", "`consumes_endpoint` from each linked call to its route.", PROJECT_EDGES),
    UNRESOLVED.extension("project_unresolved", "Calls that several routes fit equally well.", PROJECT_EDGES),
)
