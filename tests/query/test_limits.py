import pytest

from pipeline.errors import LimitError, UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.guard.limits import Limits, run_limited


@pytest.fixture
def connection(tmp_path):
    return Connection(Lake.open(tmp_path / "lake", create=True))


def test_a_result_at_the_row_limit_is_whole(connection):
    result = run_limited(connection, "SELECT range AS n FROM range($rows)", {"rows": 600}, Limits(rows=600))
    assert result == (["n"], [(n,) for n in range(600)])


@pytest.mark.parametrize(
    ("sql", "limits", "message"),
    [
        ("FROM range(601)", Limits(rows=600), "row limit of 600"),
        ("FROM range(1_000_000_000_000)", Limits(), "row limit of 10,000"),
        ("SELECT max(hash(range)) FROM range(1_000_000_000_000)", Limits(seconds=0.1), "time limit of 0.1 s"),
        ("SELECT list(range) FROM range(100_000_000)", Limits(seconds=60, memory_mib=16), "memory limit of 16 MiB"),
        ("SELECT repeat('x', 4000) FROM range(9000)", Limits(seconds=60, memory_mib=16), "memory limit of 16 MiB"),
    ],
)
def test_past_a_limit_there_is_no_result_and_the_connection_is_as_before(connection, sql, limits, message):
    with pytest.raises(LimitError, match=message):
        run_limited(connection, sql, None, limits)
    assert connection.query("SELECT len(list(range)) FROM range(4_000_000)").rows == [(4_000_000,)]


def test_a_mistake_is_not_reported_as_a_limit(connection):
    with pytest.raises(UsageError, match="nope"):
        run_limited(connection, "SELECT nope FROM nodes", None, Limits())
