import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import codelake
from pipeline.lake.schema import TABLES
from tests.workspace import Workspace


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("api"))
    space.commit({"tax.py": "def rate(): ...\n"})
    space.index()
    space.commit({"cart.py": "from tax import rate\n\ndef total():\n    rate()\n"}, "2024-01-02T12:00:00+00:00")
    space.index()
    space.run("report")
    return space


def test_sql_and_frames(shop, monkeypatch):
    monkeypatch.setenv("CODELAKE_LAKE", str(shop.lake))
    with codelake.connect() as graph:
        assert graph.sql("SELECT caller FROM calls WHERE callee = $name", name="rate").rows() == [("total",)]
        assert graph.sql("SELECT $text AS text", text="'; --").item() == "'; --"
        graph.sql("CREATE TEMP TABLE mine AS FROM calls")
        assert graph.sql("FROM mine").height == 1
        assert graph.frame("calls").select("caller", "callee").rows() == [("total", "rate")]
        assert graph.duckdb().sql("SELECT symbol FROM search('total', max_rows := 1)").fetchall() == [("total",)]
        assert graph.builds == dict(shop.sql("SELECT repo, build FROM refs WHERE kind = 'current'"))


def test_a_scan_has_the_rows_of_its_view(shop):
    with codelake.connect(shop.lake) as graph:
        for view in {table.view for table in TABLES.values()} - {"edge_events", "violations", "rule_status"}:
            assert_frame_equal(graph.scan(view).collect(), graph.frame(view), check_row_order=False)
        assert graph.scan("nodes").filter(pl.col("kind") == "author").collect()["name"].to_list() == ["dev"]


def test_an_earlier_build(shop):
    with codelake.connect(shop.lake, at="HEAD~1") as graph:
        assert graph.frame("files")["path"].to_list() == ["tax.py"]


def test_mistakes_share_one_base_class(shop):
    with pytest.raises(codelake.CodelakeError, match="no lake at"):
        codelake.connect(shop.folder / "nowhere")
    with codelake.connect(shop.lake) as graph:
        for ask, text in ((graph.sql, "SELEC 1"), (graph.frame, "nodes; SELECT 1"), (graph.scan, "calls")):
            with pytest.raises(codelake.CodelakeError):
                ask(text)


@pytest.mark.parametrize("imports", ["pipeline, codelake", "codelake, pipeline"])
def test_a_pipeline_of_the_users_own_stays_theirs(shop, imports):
    notebook = shop.write({"pipeline.py": "OWNER = 'analyst'\n"}, "notebook")
    script = f"import {imports}; print(pipeline.OWNER, codelake.connect('../lake', at='HEAD~1').frame('files').height)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=notebook, text=True) == "analyst 1\n"
