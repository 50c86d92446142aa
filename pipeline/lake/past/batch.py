"""Collects builds and layer parts in memory, until a compaction stores them all at once."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import polars as pl

from pipeline.lake.frames import Scan, declared
from pipeline.lake.history import CHAINED
from pipeline.lake.past.intervals import END, OPEN, POSITION, holding, joined, rows_at
from pipeline.lake.past.tables import MARKS, past_tables
from pipeline.lake.records import Build
from pipeline.lake.table import BUILD

Read = Callable[[str], pl.DataFrame | None]  # gives a table by name; None is an empty one


class Batch:
    """A part's position is its number in its scope. Neighbours share most rows, so memory grows by what changes."""

    def __init__(self) -> None:
        self.builds: dict[str, Build] = {}
        self.positions: dict[str, dict[str, int]] = {scope: {} for scope in CHAINED}
        self.events: dict[str, pl.DataFrame] = {}
        self._latest: dict[str, pl.DataFrame] = {}  # by table: the last part's rows
        self._open: dict[str, pl.DataFrame] = {}  # the same with their intervals
        self._ended: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def has(self, scope: str, part: str) -> bool:
        return part in self.positions.get(scope, self.events)

    def add_build(self, build: Build, read: Read) -> None:
        """Its Merkle tree is kept too, for comparing it with its neighbours."""
        self._add(BUILD, build.id, _past_rows(BUILD, read) | {"merkle": declared("merkle", read("merkle"))})
        self.builds[build.id] = build

    def add_part(self, scope: str, part: str, read: Read) -> None:
        if scope in CHAINED:
            self._add(scope, part, _past_rows(scope, read))
        else:
            self.events[part] = declared("edge_events", read("edge_events"))

    def _add(self, scope: str, part: str, tables: dict[str, pl.DataFrame]) -> None:
        """Nothing changes until all is computed, so an interruption leaves a batch that can still be stored."""
        position = len(self.positions[scope])
        changed = {
            name: rows for name, rows in tables.items() if not rows.equals(self._latest.get(name, pl.DataFrame()))
        }
        merged = {name: self._merged(name, rows, position) for name, rows in changed.items()}
        is_open = pl.col(END) == OPEN
        still_open = self._open | {name: rows.filter(is_open) for name, rows in merged.items()}
        ended = {name: [*self._ended[name], rows.filter(~is_open)] for name, rows in merged.items()}
        self._latest, self._open, self._ended = self._latest | changed, still_open, self._ended | ended
        self.positions[scope][part] = position

    def _merged(self, table: str, rows: pl.DataFrame, position: int) -> pl.DataFrame:
        if table not in self._open:
            return holding(rows, position)
        # Most tables are sorted by path, so the rows before and after the edited files need no comparing by value.
        before = self._open[table]
        head = _equal_rows(before, rows, at_end=False)
        tail = _equal_rows(before[head:], rows[head:], at_end=True)
        ending = before[head : before.height - tail].with_columns(pl.lit(position, POSITION).alias(END))
        middle = joined(pl.concat([holding(rows[head : rows.height - tail], position), ending]))
        return pl.concat([before[:head], middle, before.tail(tail)], rechunk=True)

    def rows(self, table: str) -> pl.DataFrame | None:
        """All rows of a table with their intervals; None if no part of its scope was added."""
        return pl.concat([*self._ended[table], self._open[table]]) if table in self._open else None

    def scan(self, build: str) -> Scan:
        """Reads one of its builds, with the columns that the past stores."""
        return partial(self._scan, self.positions[BUILD][build])

    def _scan(self, position: int, table: str) -> pl.LazyFrame:
        return rows_at(pl.concat([*self._ended[table], self._open[table]]).lazy(), position)


def _equal_rows(before: pl.DataFrame, rows: pl.DataFrame, *, at_end: bool) -> int:
    """How many rows both start with, or end with."""
    count = min(before.height, rows.height)
    old, new = (frame.tail(count) if at_end else frame.head(count) for frame in (before, rows))
    differs = pl.DataFrame([old[column.name].ne_missing(column) for column in new])
    places = differs.select(pl.any_horizontal(pl.all()).arg_true()).to_series()
    if places.is_empty():
        return count
    return int(count - 1 - places[-1] if at_end else places[0])


def _past_rows(scope: str, read: Read) -> dict[str, pl.DataFrame]:
    def whole(table: str) -> pl.DataFrame:
        return declared(table, read(table))

    def hashed(rows: pl.DataFrame, *ends: str) -> pl.DataFrame:
        for end in ends:
            nodes = whole("nodes").select(
                pl.col("node_id").alias(f"{end}_id"), pl.col("node_hash").alias(f"{end}_hash")
            )
            rows = rows.join(nodes, on=f"{end}_id", maintain_order="left")
        return rows

    tables = {}
    for table in past_tables(scope):
        if table.name == MARKS.name:
            rows = hashed(whole("adjacency").drop_nulls("mark"), "source", "target")
        elif "node_id" in (rows := whole(table.name)).columns and "node_hash" not in rows.columns:
            rows = hashed(rows, "node")
        tables[table.name] = rows.select(column.name for column in table.columns)
    return tables
