from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import codelake
from pipeline.lake.connection import Connection
from pipeline.lake.partition_pruning import BY_REPOSITORY
from pipeline.lake.store import Lake
from pipeline.query.guard.limits import Limits
from pipeline.query.guard.process import run_guarded
from tests.workspace import Workspace

LISTED = "SELECT DISTINCT getvariable('history_repo')::VARCHAR AS listed"
CALLS = {"snapshot_log": "()"} | dict.fromkeys(("builds_at", "nodes_at", "edges_at"), "(current_date + 1)")
SOURCES = sorted(name + CALLS.get(name, "") for name in BY_REPOSITORY)


def fill(space):
    for repo in ("shop", "till"):
        for number in range(2):
            space.index({"a.py": f"def f{number}(): f{number}()"}, repo=repo)
    space.run("link", "store", "shop", "till")
    return space


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return Lake.open(fill(Workspace(tmp_path_factory.mktemp("pruning"))).lake)


@pytest.mark.parametrize(
    "query",
    [
        *(f"FROM {source} WHERE repo = 'shop'" for source in SOURCES),
        "FROM Snapshots AS s WHERE true AND 'shop' = S.Repo",
        "FROM (FROM edge_events WHERE repo = 'shop') JOIN nodes USING (repo)",
        "FROM (WITH days AS (FROM snapshots WHERE repo = 'shop') FROM days)",
        "FROM edges_at((SELECT max(day) FROM refs WHERE repo = 'shop')) WHERE repo = 'shop'",
    ],
)
def test_a_query_of_one_repository_lists_no_others(lake, query):
    connection = Connection(lake)
    assert connection.query(f"{LISTED} {query}").rows == [("shop",)]
    assert connection.query(LISTED).rows == [(None,)]


@pytest.mark.parametrize(
    "query",
    [
        "FROM snapshots WHERE repo = 'shop' OR true",
        "FROM snapshots WHERE repo <> 'shop'",
        "FROM snapshots WHERE repo = 'shop' USING SAMPLE 100",
        "FROM snapshots AS s(name, x, y, repo) WHERE repo = 'shop' UNION SELECT NULL",
        "FROM snapshots WHERE repo = '*' UNION SELECT getvariable('history_repo')",
        "FROM snapshots WHERE repo = 'shop' AND EXISTS (FROM refs WHERE repo = 'till')",
        "FROM snapshots WHERE repo = 'shop' AND EXISTS (FROM main.refs)",
        "FROM snapshots WHERE repo = 'shop' AND EXISTS (FROM query_table('refs'))",
        "FROM snapshots WHERE repo = 'shop' AND EXISTS (FROM projects)",
        "FROM nodes AS n WHERE EXISTS (FROM snapshots WHERE n.repo = 'shop')",
    ],
)
def test_a_query_that_may_read_others_lists_all(lake, query):
    assert Connection(lake).query(f"{LISTED} {query}").rows == [(None,)]


def test_the_users_own_views_macros_and_variable_keep_their_meaning(lake):
    with codelake.connect(lake.root) as graph:
        assert graph.sql(f"{LISTED} FROM refs WHERE repo = $name", name="till").item() == "till"
        graph.sql("CREATE VIEW everything AS FROM snapshots")
        graph.sql("CREATE MACRO total() AS (SELECT count(DISTINCT repo) FROM everything)")
        for count in ("total()", "(SELECT count(DISTINCT repo) FROM everything)"):
            assert graph.sql(f"SELECT DISTINCT {count} FROM refs WHERE repo = 'shop'").item() == 2
        graph.sql("SET VARIABLE history_repo = 'till'")
        assert graph.sql("FROM refs WHERE repo = 'shop'").is_empty()


def test_a_failed_query_leaves_the_whole_history_visible(lake):
    with codelake.connect(lake.root) as graph:
        with pytest.raises(codelake.CodelakeError, match="no_such_column"):
            graph.sql("SELECT no_such_column FROM refs WHERE repo = 'shop'")
        assert set(graph.frame("refs")["repo"]) == {"shop", "till"}
        graph.sql("BEGIN")
        with pytest.raises(codelake.CodelakeError, match="stop here"):
            graph.sql("SELECT error('stop here') FROM refs WHERE repo = 'shop'")
        graph.sql("ROLLBACK")
        assert set(graph.frame("refs")["repo"]) == {"shop", "till"}


def test_guarded_queries_are_pruned_too(lake):
    assert run_guarded(lake, "SELECT DISTINCT repo FROM snapshots WHERE repo = 'till'", Limits()).rows == [("till",)]


CONDITIONS = st.sampled_from(["repo = 'shop'"] * 4 + ["repo = 'till'", "repo = 'shop' OR repo = 'till'", "true"])
SELECTS = st.builds("SELECT repo FROM {} WHERE {}".format, st.sampled_from([*SOURCES, "projects", "nodes"]), CONDITIONS)
SHAPES = st.sampled_from(["{} UNION ALL {}", "FROM ({}) a FULL JOIN ({}) b USING (repo)", "{} AND EXISTS ({})"])


@settings(max_examples=40)
@given(SHAPES, SELECTS, SELECTS)
def test_pruning_changes_no_result(lake, shape, first, second):
    query, connection = shape.format(first, second), Connection(lake)
    assert Counter(connection.query(query).rows) == Counter(connection.db.execute(query).fetchall())


def test_one_repositorys_log_opens_no_others_files(space):
    whole = fill(space).rows("log")
    for file in space.lake.glob("refs/till/days/*.json"):
        file.write_text("{")
    assert space.attempt("log").code
    for flags in (("--repo", "shop"), ("--at", "shop:current")):
        assert space.rows("log", *flags) == [row for row in whole if row["repo"] == "shop"]
