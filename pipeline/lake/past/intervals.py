"""Operations on rows that each hold from the position `START` up to, but not including, `END`.

A table may have equal rows, so an interval stands for one copy of its row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

START, END = "_start", "_end"
OPEN = 2**31 - 1  # the end of a row that still holds
POSITION = pl.Int32()


class Move(NamedTuple):
    """The rows of each of `sources` are to hold from the target at the same index until the next target."""

    sources: list[int]  # ascending
    targets: list[int]  # ascending, and one more


def holding(rows: pl.DataFrame, start: int, end: int = OPEN) -> pl.DataFrame:
    return rows.with_columns(pl.lit(start, POSITION).alias(START), pl.lit(end, POSITION).alias(END))


def rows_at(rows: pl.LazyFrame, position: int) -> pl.LazyFrame:
    return rows.filter(pl.col(START) <= position, pl.col(END) > position).drop(START, END)


def moved(rows: pl.DataFrame, moves: Sequence[Move]) -> pl.DataFrame:
    """The rows at their new positions. What holds at no move's source is dropped."""
    if not moves or rows.is_empty():
        return rows.clear()
    spans = rows.select(START, END).unique()  # far fewer than the rows
    pieces = pl.concat(_moved_spans(spans, move) for move in moves)
    return rows.join(pieces, on=[START, END]).drop(START, END).rename({"start": START, "end": END})


def _moved_spans(spans: pl.DataFrame, move: Move) -> pl.DataFrame:
    sources, targets = pl.Series(move.sources, dtype=POSITION), pl.Series(move.targets, dtype=POSITION)
    start, end = (targets.gather(sources.search_sorted(spans[bound], "left")) for bound in (START, END))
    return spans.with_columns(start=start, end=end).filter(pl.col("start") < pl.col("end"))


def joined(rows: pl.DataFrame) -> pl.DataFrame:
    """Make one interval of each two that belong to equal rows, where one starts as the other ends."""
    values = rows.drop(START, END)
    first_equal = values.with_row_index("_row").select(row=pl.col("_row").first().over(values.columns))
    starts, ends = (
        first_equal.with_columns(at=rows[bound]).with_columns(copy=pl.int_range(pl.len()).over("row", "at"))
        for bound in (START, END)
    )
    # A row has as many starts as ends, so in this order they pair up.
    starts, ends = (
        own.join(other, on=["row", "at", "copy"], how="anti").sort("row", "at")
        for own, other in ((starts, ends), (ends, starts))
    )
    return values[starts["row"]].with_columns(starts["at"].alias(START), ends["at"].alias(END))
