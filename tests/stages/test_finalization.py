import polars as pl

from pipeline import derive
from pipeline.graph import Addition, as_edges
from tests.workspace import DIGEST

CALLING = "def a():\n    b()\n\ndef b(): ...\n"


def test_an_empty_build_never_replaces_a_good_one(space):
    space.index({"a.py": CALLING})
    good = space.sql(DIGEST)
    outcome = space.attempt("index", space.write({"a.py": None, "notes.bin": ""}))
    assert (outcome.code, "no file could be indexed" in outcome.err) == (3, True)
    assert space.sql(DIGEST) == good


def dangling(count):
    def faulty(graph):
        rows = pl.DataFrame({"target": range(count), "path": "a.py", "line": 1})
        return Addition(as_edges(rows.with_columns(source=graph.nodes["id"].first()), "calls", "ast_inferred"))

    return faulty


def test_a_few_bad_rows_are_quarantined_and_many_stop_the_build(space, monkeypatch):
    many = "".join(f"def f{number}(): ...\n" for number in range(30))
    monkeypatch.setattr(derive, "PASSES", (*derive.PASSES, dangling(1)))
    assert "1 invalid rows" in space.index({"a.py": many}).err
    assert space.sql("SELECT table_name, reason FROM quarantine") == [("edges", "edge_hash is null")]
    assert space.sql("SELECT edge_count FROM merkle WHERE level = 'root'") == space.sql("SELECT count(*) FROM edges")
    good = space.sql(DIGEST)
    monkeypatch.setattr(derive, "PASSES", (dangling(100),))
    assert space.attempt("index", space.write({"b.py": ""})).code == 3
    assert space.sql(DIGEST) == good


def test_edge_events_compare_with_the_build_before(space):
    space.index({"a.py": CALLING})
    space.index({"a.py": "def a(): ...\n\ndef b():\n    a()\n"})
    events = "SELECT event, source, target FROM edge_events WHERE edge_type = 'calls' ORDER BY ALL"
    assert space.sql(events) == [("added", "a.b", "a.a"), ("removed", "a.a", "a.b")]


def test_edge_types_can_be_limited(space):
    space.index({"a.py": CALLING + "import os\n"}, "--edge-types", "calls")
    assert space.sql("SELECT DISTINCT edge_type FROM edges") == [("calls",)]
    assert space.sql("SELECT count(*) FROM sites") == [(1,)]


def test_timings_reach_stderr_and_a_table(space):
    err = space.index({"a.py": CALLING}).err
    stages = [stage for (stage,) in space.sql("SELECT stage FROM timings WHERE step IS NULL")]
    assert stages == ["discovery", "extraction", "postprocessing", "snapshot", "fts", "finalization"]
    assert all(stage in err for stage in stages)


def test_a_fault_in_the_quarantine_is_reported_and_the_build_is_published(space, monkeypatch):
    fault = pl.DataFrame({"table_name": ["find_nothing"], "reason": "KeyError: 'odd'", "row": "{}"})

    def faulty(graph):
        return Addition(tables={"quarantine": fault})

    monkeypatch.setattr(derive, "PASSES", (*derive.PASSES, faulty))
    assert "find_nothing stopped early: KeyError: 'odd'" in space.index({"a.py": CALLING}).err
    assert space.sql("SELECT table_name FROM quarantine") == [("find_nothing",)]
    assert space.edges("calls") == {("a.py::a", "a.py::b")}


def test_a_ruby_index_method_is_not_a_lookup_of_the_environment(space):
    space.index({"a.rb": "class A\n  def [](key); end\n  alias get []\n  def b; method(:[]); ENV['HOME']; end\nend\n"})
    assert space.sql("FROM quarantine") == []
    assert space.edges("reads_env") == {("a.rb::A.b", "HOME")}
