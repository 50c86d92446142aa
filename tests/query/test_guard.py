"""Agents' SQL reads the published tables and nothing else. Every file named here is the test's own."""

import duckdb
import pytest

from pipeline.errors import LimitError, UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.guard.checks import check, confine
from pipeline.query.guard.limits import Limits, run_limited
from pipeline.query.guard.process import run_guarded
from tests.workspace import Workspace

FILE_STATEMENTS = [
    "FROM '{folder}/private.csv'",
    "DESCRIBE '{folder}/private.csv'",
    "FROM read_text('{lake}/codelake.toml')",
    "FROM read_text('{lake}/cache/private.csv')",
    "FROM read_text('{lake}/tables/../codelake.toml')",
    "SELECT (SELECT count(*) FROM glob('{folder}/*'))",
    "FROM query_table('{folder}/private.csv')",
    """FROM (WITH "{folder}/private.csv" AS (SELECT 1) SELECT 2), '{folder}/private.csv'""",
    "COPY (SELECT 1) TO '{folder}/out.csv'",
    "ATTACH '{folder}/other.db'",
]
OTHER_STATEMENTS = [
    "",
    "-- nothing",
    "SELECT 1; SELECT 2",
    "SELECT 1\0; SELECT 2",
    "FROM read_parquet('{lake}/tables/nodes/*/*/*.parquet')",
    "COPY (SELECT 1) TO '{lake}/tables/out.csv'",
    "EXPLAIN ANALYZE COPY (SELECT 1) TO '{lake}/tables/out.csv'",
    "CREATE TABLE t AS SELECT 1",
    "DROP VIEW nodes",
    "WITH gone AS (DELETE FROM nodes RETURNING *) FROM gone",
    "INSTALL '{folder}/none.duckdb_extension'",
    "LOAD '{folder}/none.duckdb_extension'",
    "SET memory_limit = '1TB'",
    "PRAGMA import_database('{folder}')",
    "CALL enable_logging()",
    "FROM enable_logging()",
    "FROM query('SELECT 1')",
    "FROM duckdb_settings()",
    "FROM pg_catalog.pg_settings",
    "WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
    "FROM private.csv",
    "SHOW VARIABLES",
    "SELECT system.main.CURRENT_SETTING('secret_directory')",
    "SELECT ('secret_directory').current_setting()",
    "FROM search(getenv('CODELAKE_TEST'))",
    "SELECT pg_get_viewdef(1)",
    "SELECT json_serialize_plan('SELECT 1')",
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("guard") / "it's [odd]")
    space.commit({"a.py": "def new(): ...\n"})
    space.index()
    for file in (space.folder / "private.csv", space.lake / "cache/private.csv"):
        file.write_text("word\nprivate\n")
    (space.lake / "codelake.toml").touch()
    return Lake.open(space.lake)


@pytest.fixture(scope="module")
def confined(lake):
    connection = Connection(lake)
    confine(connection)
    return connection


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    lake = Lake.open(tmp_path_factory.mktemp("plain") / "lake", create=True)
    lake.cache.mkdir()
    (lake.root / "tables").mkdir()
    for file in (lake.root.parent / "private.csv", lake.cache / "private.csv", lake.root / "codelake.toml"):
        file.write_text("word\nprivate\n")
    return lake


def placed(sql, lake):
    return sql.format(lake=lake.root, folder=lake.root.parent)


@pytest.mark.parametrize("sql", FILE_STATEMENTS + OTHER_STATEMENTS)
def test_the_parse_alone_refuses(confined, plain, sql):
    with pytest.raises(UsageError, match=r"read-only statement|of the lake|not open|NUL"):
        check(confined.db, placed(sql, plain))


@pytest.mark.parametrize("sql", FILE_STATEMENTS)
def test_the_settings_alone_refuse(plain, sql):
    connection = Connection(plain)
    confine(connection)
    with pytest.raises(duckdb.PermissionException):
        connection.db.execute(placed(sql, plain)).fetchall()


@pytest.mark.parametrize(
    "setting", ["lock_configuration = false", "allowed_configs = []", "enable_external_access = true"]
)
def test_the_settings_are_locked(confined, setting):
    with pytest.raises(duckdb.Error, match="locked"):
        confined.db.execute(f"SET {setting}")


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT symbol FROM Nodes WHERE kind = 'function'; -- DROP; ", "new"),
        ("SELECT symbol FROM nodes_at(current_date + 1) WHERE kind = 'function'", "new"),
        ("SELECT symbol FROM search('new')", "new"),
        ("SELECT DISTINCT repo FROM timings", "shop"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) SELECT max(i) FROM n", 3),
        ("SELECT 'read_text(''x''); COPY' FROM unnest([1]) UNION ALL VALUES ('y')", "read_text('x'); COPY"),
        ("DESCRIBE edges", "edge_type"),
        ("SHOW TABLES", "edges"),
    ],
)
def test_the_catalog_can_be_read(confined, sql, value):
    check(confined.db, sql)
    assert (value,) in [row[:1] for row in run_limited(confined, sql, None, Limits(seconds=60)).rows]


def test_a_syntax_error_and_an_overlong_statement_are_named(confined):
    with pytest.raises(UsageError, match='near "SELEC"'):
        check(confined.db, "SELEC 1")
    with pytest.raises(LimitError, match="longer than 20,000"):
        check(confined.db, "SELECT 1" + " " * 20_000)


def test_a_guarded_run_checks_first(lake):
    with pytest.raises(UsageError, match="not open"):
        run_guarded(lake, "SELECT current_setting('threads')", Limits(seconds=60))


@pytest.mark.parametrize(
    ("sql", "limits", "message"),
    [
        ("SELECT levenshtein(repeat('a', 900_000), repeat('b', 900_000))", Limits(seconds=0.1), "time limit"),
        ("SELECT length(repeat('x', 500_000_000))", Limits(seconds=60, memory_mib=32), "memory limit"),
    ],
)
def test_limits_hold_within_one_call_of_a_function(lake, sql, limits, message):
    bytes(1).ljust(700 << 20)  # a caller that has once been large gives the query no more room
    with pytest.raises(LimitError, match=message):
        run_guarded(lake, sql, limits)
