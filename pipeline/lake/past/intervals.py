"""Operations on rows that each hold from the position `START` up to, but not including, `END`.

A table may have equal rows, so an interval stands for one copy of its row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

START, END = "_start", "_end"
OPEN = 2**31 - 1  # the end of a row that still holds
POSITION = pl.Int32()
_ROW = 2**32  # spans every position, also those of days before 1970


class Move(NamedTuple):
    """The rows of each of `sources` are to hold from the target at the same index until the next target."""

    sources: list[int]  # ascending
    targets: list[int]  # ascending, and one more


def holding(rows: pl.DataFrame, start: int, end: int = OPEN) -> pl.DataFrame:
    return rows.with_columns(pl.lit(start, POSITION).alias(START), pl.lit(end, POSITION).alias(END))


def rows_at(rows: pl.LazyFrame, position: int) -> pl.LazyFrame:
    return rows.filter(_holds(position)).drop(START, END)


def rows_apart(rows: pl.LazyFrame, first: int, second: int) -> tuple[pl.LazyFrame, pl.LazyFrame]:
    """The rows at each of two positions, without those whose interval covers both."""
    apart = rows.filter(_holds(first) != _holds(second)).collect().lazy()
    return rows_at(apart, first), rows_at(apart, second)


def _holds(position: int) -> pl.Expr:
    return (pl.col(START) <= position) & (pl.col(END) > position)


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
    if rows.is_empty():
        return rows
    values = rows.drop(START, END)
    first_equal = values.with_row_index("_row").select(pl.col("_row").first().over(values.columns)).to_series()
    # A row's number and a position as one integer. The starts and ends of one integer cancel each other.
    numbers = first_equal.cast(pl.Int64) * _ROW
    bounds = [pl.DataFrame({"at": numbers + rows[bound], "sign": sign}) for bound, sign in ((START, 1), (END, -1))]
    net = pl.concat(bounds).group_by("at").sum().filter(pl.col("sign") != 0).sort("at")
    # A row has as many starts as ends, so in this order they pair up.
    starts, ends = (_repeated(net["at"], net["sign"] * sign) for sign in (1, -1))
    kept = (starts + _ROW // 2) // _ROW
    start, end = ((bound - kept * _ROW).cast(POSITION) for bound in (starts, ends))
    return values[kept].with_columns(start.alias(START), end.alias(END))


def _repeated(values: pl.Series, times: pl.Series) -> pl.Series:
    once = values.filter(times > 0)
    return once if (times <= 1).all() else once.repeat_by(times.filter(times > 0)).explode()
