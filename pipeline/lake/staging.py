"""Holds a draft's tables between stages: in memory for this process, and in `work/` for other processes."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.lake.store import DATA_FILE, replace_file

if TYPE_CHECKING:
    import polars as pl


STATE_FILE = "state.json"


class Staging:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._frames: dict[str, pl.DataFrame] = {}
        self._writer = ThreadPoolExecutor(1)  # encodes a table while the next stage computes
        self._writes: list[Future[None]] = []

    def write(self, table: str, frame: "pl.DataFrame | None") -> None:
        from pipeline.lake.frames import declared, write_table

        self._frames[table] = declared(table, frame)
        self._writes.append(self._writer.submit(write_table, self.folder, table, self._frames[table]))

    def has(self, table: str) -> bool:
        return table in self._frames or (self.folder / table / DATA_FILE).exists()

    def read(self, table: str) -> "pl.DataFrame":
        import polars as pl

        if not self.has(table):
            raise InputError(f"the table `{table}` is not built yet: run the earlier stages first")
        if table not in self._frames:
            self._frames[table] = pl.read_parquet(self.folder / table / DATA_FILE, hive_partitioning=False, glob=False)
        return self._frames[table]

    def recover(self, stored: dict[str, Path]) -> None:
        """Copy back the tables that an interrupted commit had already moved into the lake."""
        for table, file in stored.items():
            if file.exists() and not self.has(table):
                replace_file(self.folder / table / DATA_FILE, file.read_bytes())

    def flush(self) -> None:
        while self._writes:
            self._writes.pop().result()

    def discard(self) -> None:
        for write in self._writes:
            write.cancel() or write.exception()
        self._writes.clear()
        self._frames.clear()
        shutil.rmtree(self.folder, ignore_errors=True)
