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
from pipeline.lake.refs import latest_ref, read_layers
from pipeline.lake.schema.advisories import ADVISORIES, COMPARISONS, OWNER
from pipeline.lake.statements import statement

if TYPE_CHECKING:
    from pipeline.lake.connection import Connection

log = logging.getLogger(__name__)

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
    """Compare the versions of the current builds, and those of all past days."""
    if not published_advisories(lake):
        return
    from pipeline.lake.connection import Connection

    with writing_layers(lake, COMPARISONS):
        for repo in repos:
            if ref := latest_ref(lake, repo):
                connection = Connection(lake, [ref])
                advisories = next(layer for layer in connection.catalog.layers if layer.scope == ADVISORIES)
                wanted = connection.query(statement("advisories/wanted")).rows
                part = key(COMPARISONS, _version(), advisories.parts[OWNER], *(" ".join(row) for row in wanted))
                publish_layer(lake, Layer(COMPARISONS, repo, {repo: part}), partial(_compare, connection))


def _compare(connection: "Connection", repo: str) -> Tables:
    import msgspec
    import polars as pl

    from pipeline.advisories.osv import Range
    from pipeline.advisories.versions import AffectedVersions
    from pipeline.lake.frames import schema_of

    rows = []
    for ecosystem, name, versions_key, ranges, listed, wanted in connection.query(statement("advisories/pairs")).rows:
        affected = AffectedVersions(ecosystem, msgspec.json.decode(ranges, type=list[Range]), listed)
        for each in wanted:
            outcome = affected.of_requirement(each[1:]) if each.startswith(UNPINNED) else affected.of_version(each)
            rows.append((ecosystem, name, each, versions_key, *outcome))
    return {"advisory_comparisons": pl.DataFrame(rows, schema_of("advisory_comparisons"), orient="row")}


@cache
def _version() -> str:
    from importlib.metadata import version

    return key(version("univers"), code_version(Path(__file__).parent.glob("*.py")))
