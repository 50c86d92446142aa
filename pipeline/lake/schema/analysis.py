"""The tables of a build's analysis. They are a layer, made after the six stages so that those stay fast."""

from pipeline.lake.schema.graph import LINE, NODE_HASH, PATH
from pipeline.lake.table import Column, Table

ANALYSIS = "analysis"
COMMUNITY = Column("community", "INTEGER", "The community's number in its repository, from 1 for the largest.")

TABLES = (
    Table(
        "communities",
        "Groups of files and definitions that use each other more than the rest. Empty until the build is analysed.",
        (
            COMMUNITY,
            Column("name", "VARCHAR", "The end of `home`, and the two definitions best connected inside it."),
            Column("home", "VARCHAR", "The deepest folder or file that holds over a third of it."),
            Column("size", "INTEGER", "Its nodes."),
            Column("file_count", "INTEGER", "The files that they are in."),
            Column("cohesion", "DOUBLE", "The share of its uses' weight that stays inside it."),
        ),
        key=("community",),
        scope=ANALYSIS,
    ),
    Table(
        "community_members",
        "The community of each file and definition that is in one.",
        (NODE_HASH, COMMUNITY),
        key=("node_hash",),
        scope=ANALYSIS,
    ),
    Table(
        "community_links",
        "How much each community uses each other one, with a typical edge as an example.",
        (
            COMMUNITY._replace(name="source_community", description="The community that uses the other."),
            COMMUNITY._replace(name="target_community", description="The community that is used."),
            Column("edge_count", "INTEGER", "The edges from one to the other."),
            Column("source", "VARCHAR", "The symbol that the example starts from."),
            Column("edge_type", "VARCHAR", "The example's relation."),
            Column("target", "VARCHAR", "The symbol that the example leads to."),
            PATH._replace(description="The file of the example."),
            LINE,
        ),
        key=("source_community", "target_community"),
        scope=ANALYSIS,
    ),
    Table(
        "god_nodes",
        "The 100 best connected definitions. A type counts with its members; tests and external names do not count.",
        (
            Column("rank", "INTEGER", "Its place by `dependents` plus `dependencies`, from 1."),
            Column("symbol", "VARCHAR", "The dotted nesting inside its file."),
            Column("kind", "VARCHAR", "Its kind, such as `class`."),
            PATH,
            LINE,
            Column("dependents", "INTEGER", "The other types, functions and files that use it."),
            Column("dependencies", "INTEGER", "Those that it uses."),
            COMMUNITY,
            NODE_HASH,
        ),
        key=("rank",),
        scope=ANALYSIS,
    ),
    Table(
        "import_cycles",
        "Each largest set of files, outside tests, that all import each other, directly or not, at their top level.",
        (
            Column("cycle", "INTEGER", "Its number in its repository, from 1 for the largest."),
            Column("size", "INTEGER", "Its files."),
            Column("paths", "VARCHAR[]", "Those files, sorted."),
            Column("example", "VARCHAR[]", "The imports of a shortest cycle through one file, as `path:line`."),
        ),
        key=("cycle",),
        scope=ANALYSIS,
    ),
)
