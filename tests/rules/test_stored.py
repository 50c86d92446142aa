"""The view `violations` is never falsely empty or stale, for codelake, stock DuckDB and Dagster."""

import os
import shutil
import subprocess
import sys

import dagster as dg
import pytest

from assets.definitions import definitions
from assets.partitions import partition_key
from pipeline.indexing import today
from pipeline.lake.lake import Lake
from pipeline.rules import layer
from tests.cookbook import QUESTIONS, ROOT, plain_duckdb

PURE = """
[rules.pure]
repos = "shop"
from = "shop/domain"
forbid = "shop/web/views.py"
type_imports = false
reason = "It's pure; DROP TABLE nodes; --"
"""
SMALL = {"low/a.py": "def a(): ...\n", "high/b.py": "from low.a import a\n"}
ORDERED = '[rules.in-order]\nlayers = ["high", "low"]\n'
STANDING = "SELECT repo, rule, status, count(*) FROM violations GROUP BY ALL ORDER BY ALL"


@pytest.fixture
def copied(indexed, space):
    shutil.copytree(indexed.lake, space.lake)
    return space


def configure(space, text):
    Lake.open(space.lake, create=True).store.put("codelake.toml", text.encode())


def stock(space, query=STANDING):
    with plain_duckdb(space.lake) as db:
        return db.execute(query).fetchall()


def test_an_edit_of_the_rules_shows_until_they_are_checked(copied):
    with plain_duckdb(copied.lake) as db:
        assert db.execute(STANDING).fetchall() == []
        configure(copied, PURE)
        assert db.execute(STANDING).fetchall() == [("billing", None, "pending", 1), ("shop", None, "pending", 1)]
    assert copied.sql(STANDING) == [("shop", "pure", "pending", 1)]

    assert copied.attempt("check").code == 1
    with plain_duckdb(copied.lake) as db:
        assert db.execute(STANDING).fetchall() == copied.sql(STANDING) == [("shop", "pure", "violated", 3)]
        assert db.execute(QUESTIONS["violations_by_team"]).fetchall() == [("pure", "violated", "@acme/core", 3, 1)]
        assert db.execute(QUESTIONS["misplaced_code"]).fetchall() == [
            ("shop", "shop/web/views.py", name, 1, ["pure"]) for name in ("cached", "render")
        ]
        configure(copied, PURE.replace("views", "forms"))
        assert db.execute(STANDING).fetchall() == copied.sql(STANDING) == [("shop", "pure", "pending", 1)]

    configure(copied, "[rules")
    assert {status for _, _, status, _ in copied.sql(STANDING)} == {"error"}
    configure(copied, "")
    assert copied.attempt("check").code == 2 and copied.sql(STANDING) == []
    assert not list((copied.lake / "layers").glob("rules/*.json"))


def test_errors_and_rows_without_a_repository_are_stored_for_the_oldest_duckdb_too(copied):
    configure(copied, PURE + '[rules.typo]\nrepos = "shop"\nforbid = "wbe"\n[rules.query]\nsql = "SELECT 1 AS n"')
    assert copied.attempt("check").code == 2
    expected = [("shop", "pure", "violated", 3), ("shop", "typo", "error", 1), (None, "query", "violated", 1)]
    assert copied.sql(STANDING) == expected
    assert copied.sql("SELECT repo, violation_count FROM rule_status WHERE rule = 'query' ORDER BY repo") == [
        ("billing", 1),
        ("shop", 1),
    ]
    if not (ROOT / ".tools/duckdb-1.4").is_dir():
        pytest.skip("scripts/test installs DuckDB 1.4")
    script = "import sys, duckdb; duckdb.execute(open('catalog.sql').read()); print(duckdb.sql(sys.argv[1]).fetchall())"
    env = os.environ | {"PYTHONPATH": str(ROOT / ".tools/duckdb-1.4")}
    said = subprocess.check_output([sys.executable, "-c", script, STANDING], cwd=copied.lake, env=env, text=True)
    assert said.strip() == repr(expected)


def test_index_keeps_the_view_up_to_date_and_leaves_a_wide_query_pending(space, monkeypatch):
    configure(space, ORDERED)
    assert "lake's rules" not in space.index(SMALL).err
    assert space.sql("SELECT status FROM rule_status") == [("kept",)]
    assert "of the lake's rules, 1 violated" in space.index({"low/c.py": "import high.b\n"}).err
    assert stock(space, "SELECT path, line, target FROM violations") == [("low/c.py", 1, "high/b.py")]

    monkeypatch.setattr(layer, "_QUICK_IN_FOLDER", 0)
    configure(space, ORDERED + '[rules.wide]\nsql = "FROM quarantine"\n[rules.typo]\nlayer = 1')
    assert "1 with an error, 1 not evaluated yet" in space.index({"low/c.py": None}).err
    assert space.sql(STANDING) == [("shop", "typo", "error", 1), ("shop", "wide", "pending", 1)]


def test_a_build_without_the_edges_does_not_pass(space):
    configure(space, ORDERED)
    space.index(SMALL, "--edge-types", "calls")
    outcome = space.attempt("check")
    assert outcome.code == 2 and "shop was built without" in outcome.err


def test_dagster_has_a_check_for_each_rule(space):
    configure(space, ORDERED + '[rules.in_order]\nlayers = ["low", "high"]\n[rules.typo]\nforbid = "wbe"\n')
    space.commit(SMALL)
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    assert not (space.lake / "layers/rules").exists()

    lake = Lake.open(space.lake)
    loaded, instance = definitions(lake), dg.DagsterInstance.ephemeral()
    day = partition_key("shop", today(lake))
    loaded.resolve_job_def("build_day").execute_in_process(partition_key=day, instance=instance)
    assert space.sql(STANDING) == [("shop", "in_order", "violated", 1), ("shop", "typo", "error", 1)]

    sensor, tick = loaded.resolve_sensor_def("recheck"), dg.build_sensor_context(instance=instance)
    assert [type(sensor(tick)), type(sensor(tick))] == [dg.RunRequest, dg.SkipReason]
    run = loaded.resolve_job_def("check_rules").execute_in_process(instance=instance)
    results = {result.check_name: result for result in run.get_asset_check_evaluations()}
    assert {name: one.passed for name, one in results.items()} == {"in_order": True, "in_order_": False, "typo": False}
    assert "shop/high/b.py:1" in results["in_order_"].metadata
    assert results["typo"].severity.value == "ERROR" and "matches no indexed file" in results["typo"].description
