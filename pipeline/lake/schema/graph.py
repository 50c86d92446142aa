"""The tables of the graph itself, and of the files, references and rows that are missing from it."""

from pipeline.lake.table import Column, Table

NODE_HASH = Column("node_hash", "VARCHAR", "SHA-256 of `node`, repository URL, package, symbol and kind.")
EDGE_HASH = Column("edge_hash", "VARCHAR", "SHA-256 of `edge`, source hash, target hash, edge type and provenance.")
SOURCE_HASH = Column("source_hash", "VARCHAR", "The node that the edge starts from.")
TARGET_HASH = Column("target_hash", "VARCHAR", "The node that the edge leads to.")
EDGE_TYPE = Column("edge_type", "VARCHAR", "The relation, read from source to target, such as `calls`.")
CONFIDENCE = Column("confidence", "DOUBLE", "How sure the evidence is, from 0 to 1.")
PATH = Column("path", "VARCHAR", "The file, relative to the repository's root.")
LINE = Column("line", "INTEGER", "The line, from 1.")
COL = Column("col", "INTEGER", "The column of the name, from 1, in bytes of UTF-8.")
START_LINE = Column("start_line", "INTEGER", "The first line, from 1.")
END_LINE = Column("end_line", "INTEGER", "The last line, inclusive.")


def optional(column: Column) -> Column:
    return column._replace(nullable=True)


FILES = Table(
    "files",
    "Every file and pruned folder of the repository, with what became of it.",
    (
        PATH._replace(description="Relative to the repository's root; a pruned folder ends in `/`."),
        Column("language", "VARCHAR", "Its language or format, also for source code that is not read.", nullable=True),
        Column("content_hash", "VARCHAR", "SHA-256 of its bytes, if they were read.", nullable=True),
        Column("file_hash", "VARCHAR", "SHA-256 of the repository's hash, path and content hash.", nullable=True),
        Column("size", "BIGINT", "Its size in bytes, if an extractor reads such files.", nullable=True),
        Column("status", "VARCHAR", "`indexed`, `partial` (syntax errors), `skipped` or `failed`."),
        Column("reason", "VARCHAR", "Why it is not `indexed`.", nullable=True),
        Column("lines", "INTEGER", "Its lines; null if it is binary, ignored, or over 64 MiB.", nullable=True),
    ),
    key=("path",),
    has_history=True,
)
NODES = Table(
    "nodes",
    "One row for each file, definition and external name, placed at its first definition.",
    (
        NODE_HASH,
        Column("node_id", "INTEGER", "Its number within this build, for fast joins.", nullable=True),
        Column("name", "VARCHAR", "The bare name, such as `add`."),
        Column("symbol", "VARCHAR", "The dotted nesting inside its file, such as `Cart.add`; a file's path."),
        Column("qualified_name", "VARCHAR", "The symbol after its module or namespace."),
        Column("kind", "VARCHAR", "`file`, `class`, `function`, `method`, `field`, `external` and so on."),
        Column("package", "VARCHAR", "What tells it from the same symbol elsewhere: its file, folder or namespace."),
        Column("language", "VARCHAR", "The language or format that defines or names it.", nullable=True),
        optional(PATH),
        optional(START_LINE),
        optional(END_LINE),
        Column("is_test", "BOOLEAN", "Whether it is test code."),
        Column(
            "signature", "VARCHAR", 'The head of its declaration, with `"..."` for each string value.', nullable=True
        ),
        Column("doc", "VARCHAR", "Its docstring or doc comment, up to 2,000 characters.", nullable=True),
        Column("visibility", "VARCHAR", "`public`, `protected`, `internal`, `package` or `private`.", nullable=True),
        Column("body_hash", "VARCHAR", "SHA-256 of its source text.", nullable=True),
        Column(
            "complexity", "INTEGER", "The cyclomatic complexity of a function, method or constructor.", nullable=True
        ),
    ),
    key=("node_hash",),
    has_history=True,
)
DEFINITIONS = Table(
    "definitions",
    "Each place that defines or declares a node; a partial or reopened class has several.",
    (NODE_HASH, PATH, START_LINE, END_LINE),
)
EDGES = Table(
    "edges",
    "One row for each relation between two nodes, placed at its first site.",
    (
        EDGE_HASH,
        SOURCE_HASH,
        TARGET_HASH,
        EDGE_TYPE,
        Column("provenance", "VARCHAR", "How the edge was found, such as `ast_resolved`."),
        CONFIDENCE,
        PATH,
        LINE,
    ),
    key=("edge_hash",),
    has_history=True,
)
SITES = Table(
    "sites",
    "Each place where a reference is written; derived edges have none.",
    (EDGE_HASH, PATH, LINE, COL),
    has_history=True,
)
UNRESOLVED = Table(
    "unresolved",
    "References with several viable targets or none. They are never guessed.",
    (
        PATH,
        LINE,
        optional(COL),
        Column("name", "VARCHAR", "The name as written."),
        EDGE_TYPE._replace(description="The edge that it would have been."),
        Column("reason", "VARCHAR", "Why it has no edge, such as `ambiguous` or `unknown_receiver`."),
        Column("candidates", "VARCHAR[]", "The viable targets, as `path::symbol`.", nullable=True),
        optional(SOURCE_HASH),
    ),
)
ENTRY_POINTS = Table(
    "entry_points",
    "Definitions that a framework, library or tool runs although no code calls them.",
    (
        NODE_HASH._replace(description="The definition."),
        Column("framework", "VARCHAR", "What runs it."),
        Column("reason", "VARCHAR", "Why it runs, such as `route`, `hook`, `command`, `task` or `migration`."),
    ),
)
ADJACENCY = Table(
    "adjacency",
    "The build's edges between `nodes.node_id`, sorted by target, for traversals.",
    (
        Column("source_id", "INTEGER", "The `node_id` that the edge starts from."),
        Column("target_id", "INTEGER", "The `node_id` that the edge leads to."),
        EDGE_TYPE,
        CONFIDENCE,
        PATH,
        LINE,
        Column(
            "mark",
            "VARCHAR",
            "`direct` for a call that no override can answer, as through `super`. `delegated` for an edge of code that"
            " only fills a variable or declares a route, which has an edge of its own.",
            nullable=True,
        ),
    ),
)
QUARANTINE = Table(
    "quarantine",
    "Rows that failed validation and were left out of the build, and frameworks that an error stopped early.",
    (
        Column("table_name", "VARCHAR", "The table that the row was meant for, or the framework."),
        Column("reason", "VARCHAR", "The rule that it broke."),
        Column("row", "VARCHAR", "The row, as JSON."),
    ),
)
MERKLE = Table(
    "merkle",
    "The Merkle tree over the edges: a row for each (package, edge type) group, each package, and the root.",
    (
        Column("level", "VARCHAR", "`group`, `package` or `root`."),
        Column("package", "VARCHAR", "The package of the edges' source nodes.", nullable=True),
        optional(EDGE_TYPE),
        Column("hash", "VARCHAR", "The hash of this subtree."),
        Column("edge_count", "BIGINT", "The edges below it."),
    ),
)

TABLES = (FILES, NODES, DEFINITIONS, EDGES, SITES, UNRESOLVED, ENTRY_POINTS, ADJACENCY, QUARANTINE, MERKLE)
