"""Builds the table `dependencies` from the facts of manifests and lock files."""

import hashlib
import io
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from pipeline.build.draft import Draft
from pipeline.build.fingerprint import extractor_version, pipeline_version
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.frames import schema_of


class _Entry(NamedTuple):
    inputs: str  # a hash of all that it was made from
    table: bytes  # Arrow IPC
    partial: dict[str, str]


def write_dependencies(draft: Draft, packed: Mapping[str, bytes]) -> None:
    """Write the table, and mark the files that name what no file defines. `packed` has each `Facts.dependencies`."""
    if not packed:
        draft.tables.write("dependencies", None)
        return
    entry = _cached(draft, packed)
    draft.tables.write("dependencies", pl.read_ipc(io.BytesIO(entry.table)))
    for listed in draft.state.files if entry.partial else ():
        if listed.status == "indexed" and listed.path in entry.partial:
            listed.status, listed.reason = "partial", entry.partial[listed.path]


def _cached(draft: Draft, packed: Mapping[str, bytes]) -> _Entry:
    """The repository's last table is reused while no manifest or lock file says anything new."""
    contents = (f"{path} {hashlib.sha256(packed[path]).hexdigest()}" for path in sorted(packed))
    inputs = key(extractor_version(), pipeline_version(), *contents)
    cache, name = Cache(draft.lake, "dependencies"), key(draft.job.repo)
    entry = cache.get(name, _Entry)
    if entry is None or entry.inputs != inputs:
        cache.put(name, entry := _linked(inputs, packed))
    return entry


def _linked(inputs: str, packed: Mapping[str, bytes]) -> _Entry:
    from extractors.dependencies.linking import Row, link

    linked, schema, encoded = link(packed), schema_of("dependencies"), io.BytesIO()
    frame = pl.DataFrame(linked.rows, {name: schema[name] for name in Row._fields}, orient="row")
    frame.sort(frame.columns, nulls_last=True).write_ipc(encoded, compression="lz4")
    return _Entry(inputs, encoded.getvalue(), linked.partial)
