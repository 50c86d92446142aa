"""Rows that are dear to hash or to split into words in; the result out, computed only for those the last run lacked."""

import zlib
from collections.abc import Iterable

import polars as pl

from pipeline.build.draft import Draft
from pipeline.build.fingerprint import fingerprint
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.words import Words, updated, words_of

MIN_ROWS = 5_000  # fewer are computed sooner than a file is read
_STALE_SHARE = 0.02  # of the rows; with fewer new ones, the entry is not written again


class ColumnCache:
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
        if not (kept := self._read(entry)):
            values = computed(frame, value)
        else:
            (known,) = kept
            found = frame.select(keys).join(known.select(keys).with_row_index(), keys, "left", maintain_order="left")
            new = found["index"].is_null()
            fresh = computed(frame.filter(new), value)
            values = known[name].append(fresh).gather(found["index"].fill_null(known.height + new.cum_sum() - 1))
            if fresh.len() < _STALE_SHARE * frame.height:
                return values
        self._write(entry, [frame.select(keys, values).drop_nulls().filter(pl.col(keys).is_first_distinct())])
        return values

    def words(self, texts: pl.DataFrame) -> Words:
        if texts.height < MIN_ROWS:
            return words_of(texts)
        entry = key(self._repo, "words")
        kept = self._read(entry)
        words, fresh = updated(Words(*kept), texts) if kept else (words_of(texts), texts.height)
        if fresh >= _STALE_SHARE * texts.height:
            self._write(entry, words)
        return words

    def _read(self, entry: str) -> list[pl.DataFrame]:
        setting, checksums = self._cache.get(entry, tuple[str, list[int]]) or ("", [])
        if setting != self._setting:
            return []
        encodings = [self._cache.get_encoded(f"{entry}-{number}") for number in range(len(checksums))]
        return list(map(pl.read_ipc, encodings)) if list(map(zlib.crc32, encodings)) == checksums else []

    def _write(self, entry: str, frames: Iterable[pl.DataFrame]) -> None:
        """Each frame is an entry of its own, which is read without a copy."""
        checksums = []
        for number, frame in enumerate(frames):
            encoded = frame.write_ipc(None).getvalue()
            self._cache.put_encoded(f"{entry}-{number}", encoded)
            checksums.append(zlib.crc32(encoded))
        self._cache.put(entry, (self._setting, checksums))


def computed(frame: pl.DataFrame, value: pl.Expr) -> pl.Series:
    return frame.lazy().select(value).collect(engine="streaming").to_series()  # on every core
