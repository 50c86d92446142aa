"""Stores, for each repository, how its versions compare with those of the advisories. Without any, it does nothing."""

import logging
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.identity import code_version, key
from pipeline.lake.lake import Lake
from pipeline.lake.layers import Tables, publish_layer, writing_layers
from pipeline.lake.records import Layer
from pipeline.lake.refs import read_layers, tips
from pipeline.lake.schema.advisories import ADVISORIES, COMPARISONS, OWNER
from pipeline.lake.statements import statement

if TYPE_CHECKING:
    import polars as pl

    from pipeline.lake.connection import Connection

log = logging.getLogger(__name__)

TABLE = "advisory_comparisons"
UNPINNED = "?"  # starts a `wanted` that is no version


def published_advisories(lake: Lake) -> str | None:
    """The id of the layer's part."""
    return next((layer.parts[OWNER] for layer in read_layers(lake, ADVISORIES)), None)


def compare_after_build(lake: Lake, repo: str) -> None:
    """The build is published by now, so damaged advisories do not fail it. `exposures` shows what is not compared."""
    try:
        compare_versions(lake, [repo])
    except InputError as error:
        log.warning("%s was not compared with the advisories: %s", repo, error)


def compare_versions(lake: Lake, repos: Sequence[str]) -> None:
    """Compare the versions of the current builds, and of those that stand in for them in further worktrees."""
    if not published_advisories(lake):
        return
    from pipeline.lake.connection import Connection

    with writing_layers(lake, COMPARISONS):
        advisories = published_advisories(lake) or ""
        for repo in repos:
            if connections := [Connection(lake, [ref]) for ref in tips(lake, repo).values()]:
                wanted = {
                    " ".join(row) for each in connections for row in each.query(statement("advisories/wanted")).rows
                }
                part = key(COMPARISONS, _version(), advisories, *sorted(wanted))
                publish_layer(lake, Layer(COMPARISONS, repo, {repo: part}), partial(_tables, connections))


def _tables(connections: Sequence["Connection"], repo: str) -> Tables:
    import polars as pl

    return {TABLE: pl.concat(map(comparisons, connections)).unique(maintain_order=True)}


def comparisons(connection: "Connection") -> "pl.DataFrame":
    """The rows of `advisory_comparisons` for the builds of a connection, with their `repo`."""
    import msgspec
    import polars as pl

    from pipeline.advisories.osv import Range
    from pipeline.advisories.versions import AffectedVersions
    from pipeline.lake.frames import schema_of

    rows = []
    for ecosystem, name, versions_key, ranges, listed, held in connection.query(statement("advisories/pairs")).rows:
        affected = AffectedVersions(ecosystem, msgspec.json.decode(ranges, type=list[Range]), listed)
        for repo, wanted in held:
            outcome = affected.of_requirement(wanted[1:]) if wanted[0] == UNPINNED else affected.of_version(wanted)
            rows.append((repo, ecosystem, name, wanted, versions_key, *outcome))
    return pl.DataFrame(rows, {"repo": pl.String(), **schema_of(TABLE)}, orient="row")


@cache
def _version() -> str:
    from importlib.metadata import version

    return key(version("univers"), code_version(Path(__file__).parent.glob("*.py")))
