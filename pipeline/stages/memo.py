"""A column that is dear to compute in; the same out, computed only for the rows that the last run lacked."""

import zlib

import polars as pl

from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.stages.draft import Draft
from pipeline.stages.profile import fingerprint

MIN_ROWS = 5_000  # fewer are computed sooner than a file is read
_STALE_SHARE = 0.02  # of the rows; with fewer new ones, the entry is not written again


class Memo:
    def __init__(self, draft: Draft) -> None:
        self._cache = Cache(draft.lake, "columns")
        self._repo = draft.job.repo
        self._setting = key(fingerprint(draft.state.profile), pl.__version__)  # Polars' hashes may change

    def column(self, frame: pl.DataFrame, keys: str, value: pl.Expr) -> pl.Series:
        """`value` for each row. It must follow from the row's 64-bit key and the profile."""
        if frame.height < MIN_ROWS:
            return computed(frame, value)
        name = value.meta.output_name()
        entry = key(self._repo, name, keys)
        if (known := self._read(entry)) is None:
            values = computed(frame, value)
        else:
            found = frame.select(keys).join(known.select(keys).with_row_index(), keys, "left", maintain_order="left")
            new = found["index"].is_null()
            fresh = computed(frame.filter(new), value)
            values = known[name].append(fresh).gather(found["index"].fill_null(known.height + new.cum_sum() - 1))
            if fresh.len() < _STALE_SHARE * frame.height:
                return values
        self._write(entry, frame.select(keys, values).drop_nulls().filter(pl.col(keys).is_first_distinct()))
        return values

    def _read(self, entry: str) -> pl.DataFrame | None:
        setting, checksum, encoded = self._cache.get(entry, tuple[str, int, bytes]) or ("", 0, b"")
        return pl.read_ipc(encoded) if setting == self._setting and checksum == zlib.crc32(encoded) else None

    def _write(self, entry: str, known: pl.DataFrame) -> None:
        encoded = known.write_ipc(None).getbuffer()
        self._cache.put(entry, (self._setting, zlib.crc32(encoded), encoded))


def computed(frame: pl.DataFrame, value: pl.Expr) -> pl.Series:
    return frame.lazy().select(value).collect(engine="streaming").to_series()  # on every core
