"""Finds a symbol's source as one build had it, and restores none of the build's nodes for that."""

from typing import NamedTuple

import polars as pl

from pipeline.build.layers.events import reading_builds
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan_stored
from pipeline.lake.records import Ref
from pipeline.query.source_text import indexed_lines


class Version(NamedTuple):
    path: str | None
    line: int | None
    lines: list[str] | None  # None if it has no source, or the indexed bytes are not at hand


def definition_around(lake: Lake, ref: Ref, path: str, line: int) -> str | None:
    """The hash of the innermost definition that spans a line, or else of its file."""
    start, end = pl.col("start_line"), pl.col("end_line")
    with reading_builds(ref.repo):
        nodes = scan_stored(lake, "nodes", ref.repo, ref.build).filter(start <= line, end >= line, path=path)
        found = nodes.sort(end - start, pl.col("kind") == "file", "node_hash").select("node_hash").collect()
    return found.item(0, 0) if found.height else None


def version_in(lake: Lake, ref: Ref, node_hash: str) -> Version | None:
    """None if the build lacks the symbol."""
    with reading_builds(ref.repo):
        nodes = scan_stored(lake, "nodes", ref.repo, ref.build).filter(node_hash=node_hash)
        found = nodes.select("path", "start_line", "end_line").collect().rows()
    if not found:
        return None
    path, start, end = found[0]
    lines = indexed_lines(Connection(lake, [ref]), ref.repo, path) if path and start else None
    return Version(path, start, None if lines is None else lines[start - 1 : end or start])
