"""Turns one language's packed facts into frames of definitions and sites, numbered as `Rows` numbers them.

This needs no resolution, so the parent process does it while its child resolves.
"""

import posixpath
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, count, islice
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from extractors.facts import Flag
from extractors.packed import Packed
from pipeline.graph import from_rows

_COPIED = {  # from each `Definition`
    **dict.fromkeys(("name", "kind", "symbol", "namespace", "variant"), pl.String),
    **dict.fromkeys(("signature", "doc", "visibility", "body_hash"), pl.String),
    **dict.fromkeys(("parent", "start_line", "end_line", "flags", "complexity"), pl.Int32),
}
_SITE_COLUMNS = ("reference", "row", "line", "col")
_SITE_BYTES = 16
_BATCH_FILES = 200  # unpacked at a time


class Listing(NamedTuple):
    definitions: pl.DataFrame  # those that are nodes, with their `row` and `parent_row`
    sites: pl.DataFrame  # with the `row` of the enclosing definition


def list_program(sources: Mapping[str, Packed]) -> Listing:
    packed = list(sources.values())
    batches = (packed[start : start + _BATCH_FILES] for start in range(0, len(packed), _BATCH_FILES))
    definitions = pl.concat(map(partial(_columns, count()), batches), rechunk=True)
    files = from_rows(
        [
            (path, posixpath.basename(path), one.reference_count, len(one.sites) // _SITE_BYTES)
            for path, one in sources.items()
        ],
        {"path": pl.String, "file_name": pl.String, "references": pl.Int32, "sites": pl.Int32},
    ).with_columns(
        definitions.filter(kind="file")["row"], reference=pl.col("references").cum_sum() - pl.col("references")
    )
    return Listing(_definitions(definitions, files), _sites(b"".join(one.sites for one in packed), files))


def _columns(numbers: Iterator[int], batch: Sequence[Packed]) -> pl.DataFrame:
    """Copies files and nodes column by column, since a Python loop over rows would take longer than all the rest.

    Hidden definitions, which may be the most, only take a row from `numbers`.
    """
    every = [one for packed in batch for one in packed.definitions()]
    is_kept = [not one.flags & Flag.HIDDEN or one.kind == "file" for one in every]
    definitions, rows = list(compress(every, is_kept)), list(compress(islice(numbers, len(every)), is_kept))
    columns = [pl.Series(name, list(map(attrgetter(name), definitions)), dtype) for name, dtype in _COPIED.items()]
    arities = pl.Series("arity", [len(one.parameters) for one in definitions], pl.Int32)
    return pl.DataFrame([*columns, arities, pl.Series("row", rows, pl.Int32)])


def _definitions(definitions: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    flags, is_file = pl.col("flags"), pl.col("kind") == "file"
    own_files = files.select("path", "file_name", first="row")[definitions.select(is_file.cum_sum() - 1).to_series()]
    return (
        definitions.hstack(own_files)
        .filter(flags & Flag.HIDDEN == 0)
        .with_columns(
            pl.col("signature", "doc").replace("", None),
            symbol=pl.when(is_file).then("path").otherwise("symbol"),
            name=pl.when(is_file).then("file_name").otherwise("name"),
            arity=pl.col("arity") - (flags & Flag.RECEIVER > 0),
            parent_row=pl.when(~is_file).then(pl.col("first") + pl.col("parent")),
        )
        .drop("file_name", "first", "parent")
    )


def _sites(packed: bytes, files: pl.DataFrame) -> pl.DataFrame:
    if not packed:
        return pl.DataFrame(schema=dict.fromkeys(_SITE_COLUMNS, pl.Int32))
    shape = pl.Array(pl.Int32, len(packed) // 4)
    numbers = pl.Series([packed]).bin.reinterpret(dtype=shape, endianness=sys.byteorder).explode()
    sites = pl.DataFrame({name: numbers.gather_every(4, at) for at, name in enumerate(_SITE_COLUMNS)})
    firsts = files.filter(pl.col("sites") > 0).select(pl.col("reference", "row").repeat_by("sites").explode())
    return sites.with_columns(sites["reference"] + firsts["reference"], sites["row"] + firsts["row"])
