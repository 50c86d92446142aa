"""Merges OSV records into the layer of advisories."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import polars as pl

from pipeline.advisories.comparing import compare_versions, published_advisories
from pipeline.advisories.files import Reading
from pipeline.advisories.osv import Record, in_utc
from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.frames import encode_table, schema_of
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.lake.layers import Tables, publish_layer, writing_layers
from pipeline.lake.reading import scan
from pipeline.lake.records import Layer
from pipeline.lake.refs import repositories
from pipeline.lake.schema.advisories import ADVISORIES, OWNER

_NAME = "all"
_TABLES = ("advisories", "advisory_packages")
_RECORDS_AT_ONCE = 5_000  # as Python's objects; frames take far less memory
_COPY = "copy"  # numbers the records, since several may have one id


class Loaded(NamedTuple):
    read: int
    stored: int  # with those of earlier loads
    without_package: int  # of those read: not withdrawn, and about no package of a known ecosystem
    reading: Reading


def load_advisories(lake: Lake, paths: Sequence[Path], *, replace: bool = False) -> Loaded:
    """Of two records with one id, the one that was modified later stays. A broken file costs only its own records."""
    reading = Reading()
    new = _tabulate(record for path in paths for record in reading.records(path))
    if new["advisories"].is_empty():
        cause = reading.broken[0] if reading.broken else "give a folder or a zip of OSV's JSON or YAML files"
        raise InputError(f"no OSV record was found in {', '.join(map(str, paths))}: {cause}")
    if replace and reading.broken:
        raise InputError(f"the advisories were not replaced, since a file is broken: {reading.broken[0]}")
    with writing_layers(lake, ADVISORIES):
        part = None if replace else published_advisories(lake)
        tables = _latest(_with_stored(lake, part, new) if part else new)
        digest = hashlib.sha256(b"".join(encode_table(name, tables[name]) for name in _TABLES)).hexdigest()
        publish_layer(lake, Layer(ADVISORIES, _NAME, {OWNER: key(ADVISORIES, digest)}), lambda _: tables)
    compare_versions(lake, [repo for repo in repositories(lake) if repo != OWNER])
    collect(lake, OWNER)
    without = new["advisories"].filter(~pl.col("is_withdrawn")).join(new["advisory_packages"], on=_COPY, how="anti")
    return Loaded(new["advisories"]["advisory"].n_unique(), tables["advisories"].height, without.height, reading)


def _tabulate(records: Iterator[Record]) -> Tables:
    now, numbered = datetime.now(UTC).replace(tzinfo=None, microsecond=0), enumerate(records)
    schemas = {name: {**schema_of(name), _COPY: pl.Int64()} for name in _TABLES}
    frames = {name: [pl.DataFrame(schema=schema)] for name, schema in schemas.items()}
    while batch := list(islice(numbered, _RECORDS_AT_ONCE)):
        rows = {
            "advisories": [(*_advisory_row(record), now, copy) for copy, record in batch],
            "advisory_packages": [(*row, copy) for copy, record in batch for row in _package_rows(record)],
        }
        for name in _TABLES:
            frames[name].append(pl.DataFrame(rows[name], schemas[name], orient="row"))
    return {name: pl.concat(parts) for name, parts in frames.items()}


def _advisory_row(record: Record) -> tuple[Any, ...]:
    times = in_utc(record.published), in_utc(record.modified)
    return record.id, sorted(record.aliases or ()), record.title, record.rating, *times, bool(record.withdrawn)


def _package_rows(record: Record) -> Iterator[tuple[Any, ...]]:
    for affected in () if record.withdrawn else record.affected or ():
        if affected.ecosystem and affected.name:
            ranges, versions = msgspec.json.encode(affected.ranges or []).decode(), affected.versions or []
            package = affected.ecosystem, affected.name
            yield record.id, *package, ranges, versions, key(ranges, *versions), *affected.code()


def _with_stored(lake: Lake, part: str, new: Tables) -> Tables:
    """What is stored counts as read first. No two of its advisories have one id, so one number serves for all."""
    stored = {name: scan(lake, name, OWNER, part).with_columns(pl.lit(-1, pl.Int64).alias(_COPY)) for name in _TABLES}
    try:
        return {name: pl.concat([stored[name].collect(), new[name]]) for name in _TABLES}
    except (pl.exceptions.ComputeError, FileNotFoundError) as error:
        raise InputError("the stored advisories are damaged: load all of them again, with --replace") from error


def _latest(tables: Tables) -> Tables:
    advisories = tables["advisories"].sort("advisory", "modified_at", _COPY)
    advisories = advisories.unique("advisory", keep="last", maintain_order=True)
    packages = tables["advisory_packages"].join(advisories, on=["advisory", _COPY], how="semi")
    order = "ecosystem", "name", "advisory", "versions_key"
    return {"advisories": advisories, "advisory_packages": packages.sort(order, maintain_order=True)}
