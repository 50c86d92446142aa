"""What changed between builds."""

from pipeline.identity import key
from pipeline.lake.schema.graph import EDGE_HASH, EDGE_TYPE, LINE, PATH, SOURCE_HASH, TARGET_HASH
from pipeline.lake.table import Column, Table

EVENTS = "events"


def events_part(before: str, after: str) -> str:
    """The id of the part that holds the events between two builds."""
    return key(EVENTS, before, after)


TABLES = (
    Table(
        "edge_events",
        "The edges that a build added or removed, against the build before it on the timeline.",
        (
            Column("from_build", "VARCHAR", "The build before."),
            Column("to_build", "VARCHAR", "The build after."),
            Column("event", "VARCHAR", "`added` or `removed`."),
            EDGE_HASH,
            SOURCE_HASH,
            TARGET_HASH,
            EDGE_TYPE,
            Column("source", "VARCHAR", "The source node's qualified name."),
            Column("target", "VARCHAR", "The target node's qualified name."),
            PATH,
            LINE,
        ),
        scope=EVENTS,
    ),
)
