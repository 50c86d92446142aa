"""Holds a draft's tables between stages: in memory for this process, and in `work/` for other processes."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pipeline.errors import InputError
from pipeline.lake.folder import replace_file
from pipeline.lake.lake import decode_json, encode_json

if TYPE_CHECKING:
    import polars as pl


T = TypeVar("T")
STATE_FILE = "state.json"


def read_state(folder: Path, shape: type[T]) -> T | None:
    """What a draft saved beside its tables, if anything."""
    file = folder / STATE_FILE
    try:
        return decode_json(file.read_bytes(), shape, file)
    except (FileNotFoundError, NotADirectoryError):
        return None


class Staging:
    def __init__(self, folder: Path, *, eager: bool = True) -> None:
        """An `eager` one encodes each table while the next stage computes. Another writes only when it is flushed."""
        self.folder, self._eager = folder, eager
        self._frames: dict[str, pl.DataFrame] = {}
        self._unwritten: set[str] = set()
        self._writer = ThreadPoolExecutor(1)
        self._writes: list[Future[None]] = []

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def write(self, table: str, frame: "pl.DataFrame | None") -> None:
        from pipeline.lake.frames import declared

        self._frames[table] = declared(table, frame)
        if self._eager:
            self._writes.append(self._writer.submit(self._encode, table, self._frames[table]))
        else:
            self._unwritten.add(table)

    def _encode(self, table: str, frame: "pl.DataFrame") -> None:
        from pipeline.lake.frames import encode_table

        replace_file(self.file(table), encode_table(table, frame))

    def has(self, table: str) -> bool:
        return table in self._frames or self.file(table).exists()

    def read(self, table: str) -> "pl.DataFrame":
        import polars as pl

        if not self.has(table):
            raise InputError(f"the table `{table}` is not built yet: run the earlier stages first")
        if table not in self._frames:
            self._frames[table] = pl.read_parquet(self.file(table), hive_partitioning=False, glob=False)
        return self._frames[table]

    def flush(self) -> None:
        while self._unwritten:
            table = self._unwritten.pop()
            self._encode(table, self._frames[table])
        while self._writes:
            self._writes.pop().result()

    def save(self, state: object) -> None:
        self.flush()
        replace_file(self.folder / STATE_FILE, encode_json(state))

    def discard(self) -> None:
        for write in self._writes:
            write.cancel() or write.exception()
        self._writes.clear()
        self._unwritten.clear()
        self._frames.clear()
        shutil.rmtree(self.folder, ignore_errors=True)
