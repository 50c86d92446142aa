"""A guarded query's whole result as a file, and the position of a mistake in SQL."""

import io
from datetime import date

import pyarrow.parquet as pq
import pytest

from pipeline.errors import LimitError, UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.guard.checks import run_checked
from pipeline.query.guard.download import encode_result
from pipeline.query.guard.limits import Limits


def test_a_download_keeps_types_and_repeated_names(space):
    query = "SELECT DATE '2024-01-01' AS a, [1] AS a, 9007199254740993 AS big"
    content = encode_result(query, "parquet", Connection(Lake.open(space.lake, create=True)), Limits(seconds=60))
    assert pq.read_table(io.BytesIO(content)).to_pylist() == [{"a": date(2024, 1, 1), "a_2": [1], "big": 2**53 + 1}]


@pytest.mark.parametrize("style", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("query", "error", "cause"),
    [
        ("FROM read_text('codelake.toml')", UsageError, "not a macro of the lake"),
        ("FROM range(1000000)", LimitError, "row limit"),
        ("SELECT if(range < 250000, 1, error('late')) FROM range(300000)", UsageError, "late"),
    ],
)
def test_a_download_is_guarded_and_never_partial(space, style, query, error, cause):
    with pytest.raises(error, match=cause):
        encode_result(query, style, Connection(Lake.open(space.lake, create=True)), Limits(seconds=60, rows=300_000))


@pytest.mark.parametrize(
    ("query", "position"),
    [
        ("SELECT '名', 1 frm x y", "(line 1, column 19)"),
        ("SELECT 1,\r\n\t'名名', nope FROM files", "(line 2, column 8)"),
        ("SELECT " + "1 + " * 90 + "nope" + " + 2" * 90, "(line 1, column 368)"),
    ],
)
def test_an_error_in_sql_has_its_position(space, query, position):
    with pytest.raises(UsageError) as raised:
        run_checked(query, Connection(Lake.open(space.lake, create=True)), Limits(seconds=60))
    assert str(raised.value).endswith(position)
    assert space.attempt("sql", query).err.endswith(f"{position}\n")


def test_an_unknown_table_has_its_position(space):
    with pytest.raises(UsageError, match=r"\(line 2, column 6\)$"):
        run_checked("SELECT 'é'\nFROM nods", Connection(Lake.open(space.lake, create=True)), Limits(seconds=60))


def test_text_keeps_the_numbers_that_json_lacks(space):
    query = "SELECT 12345678901234567.89 AS a, 1.5 AS b, 'inf'::DOUBLE AS c"
    content = encode_result(query, "csv", Connection(Lake.open(space.lake, create=True)), Limits(seconds=60))
    assert content.splitlines()[1] == b"12345678901234567.89,1.5,inf"
