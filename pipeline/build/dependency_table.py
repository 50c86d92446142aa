"""Builds the table `dependencies` from the facts of manifests and lock files."""

import hashlib
import io
from collections.abc import Mapping

import polars as pl

from pipeline.build.draft import Draft
from pipeline.build.fingerprint import extractor_version, pipeline_version
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.frames import schema_of


def dependency_table(draft: Draft, packed: Mapping[str, bytes]) -> pl.DataFrame | None:
    """`packed` has each file's `Facts.dependencies`. The repository's last table is reused while they are the same."""
    if not packed:
        return None
    contents = (f"{path} {hashlib.sha256(packed[path]).hexdigest()}" for path in sorted(packed))
    inputs = key(extractor_version(), pipeline_version(), *contents)
    cache, name = Cache(draft.lake, "dependencies"), key(draft.job.repo)
    cached = cache.get(name, tuple[str, bytes])
    if cached and cached[0] == inputs:
        return pl.read_ipc(io.BytesIO(cached[1]))
    frame, encoded = _linked(packed), io.BytesIO()
    frame.write_ipc(encoded, compression="lz4")
    cache.put(name, (inputs, encoded.getvalue()))
    return frame


def _linked(packed: Mapping[str, bytes]) -> pl.DataFrame:
    from extractors.dependencies.linking import Row, rows

    schema = schema_of("dependencies")
    frame = pl.DataFrame(rows(packed), {name: schema[name] for name in Row._fields}, orient="row")
    return frame.sort(frame.columns, nulls_last=True)
