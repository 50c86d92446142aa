import os
from collections import Counter
from datetime import date, datetime, timedelta

import polars as pl
import pytest
from msgspec.structs import replace

from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.identity import key
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import Source, read_config
from pipeline.lake.gc.collect import collect
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer
from pipeline.lake.marks import change_marks
from pipeline.lake.parts import put_tables
from pipeline.lake.records import Layer
from pipeline.lake.refs import read_ref
from pipeline.stages import STAGES
from tests.workspace import DIGEST

HOUR, DAY = 3600, 86_400


def version(number):
    return {"a.py": f"def f{number}(): f{number}()"}


def build(space, number):
    space.index(version(number))
    return read_ref(Lake.open(space.lake), "shop").build


def stored(space, table="nodes"):
    return {folder.name.removeprefix("build=") for folder in space.lake.glob(f"tables/{table}/repo=shop/*")}


@pytest.fixture
def opening(space):
    """The day's first build, which its ref keeps."""
    return build(space, 100)


def retain(space, settings):
    (space.lake / "codelake.toml").write_text(f"[retention]\n{settings}\n")


def let_pass(space, seconds):
    """Age everything in the lake."""

    def aged(marks):
        marks.unused_since = {item: since - seconds for item, since in marks.unused_since.items()}
        marks.collected_at, marks.compacted_at = marks.collected_at - seconds, marks.compacted_at - seconds

    def earlier(ref):
        return replace(ref, published_at=(datetime.fromisoformat(ref.published_at) - timedelta(0, seconds)).isoformat())

    lake = Lake.open(space.lake)
    for repo in lake.store.names("gc"):
        change_marks(lake, repo, aged)
    history = read_history(lake, "shop")
    history.publish({name: earlier(ref) for name, ref in history.refs.items()})
    write_catalog(lake)
    for path in [space.lake, *space.lake.rglob("*")]:
        moment = path.stat().st_mtime - seconds
        os.utime(path, (moment, moment))


def days(space):
    return list(read_history(Lake.open(space.lake), "shop").days)


def removed(space, *flags):
    return sum((Counter({row["kind"]: row["count"]}) for row in space.rows("gc", *flags)), Counter())


def test_a_replaced_build_is_removed_after_the_grace_period(space, opening):
    first = build(space, 1)
    let_pass(space, 30 * 60)
    second = build(space, 2)
    assert removed(space) == {} and stored(space) == {opening, first, second}
    before = space.sql(DIGEST)
    let_pass(space, 16 * 60)
    assert removed(space, "--dry-run")["builds"] == 2 and stored(space) == {opening, first, second}
    assert removed(space)["builds"] == 2 and stored(space) == {second}  # the day's first build is compacted
    assert not list(space.lake.rglob(f"*{first}*")) and space.sql(DIGEST) == before
    assert build(space, 1) == first


def test_the_wait_starts_again_for_a_build_that_was_published_again(space, opening):
    first, _ = build(space, 1), build(space, 2)
    space.run("gc")
    let_pass(space, 20 * 60)
    build(space, 1), build(space, 2)
    space.run("gc")
    assert first in stored(space)


def test_days_are_kept_for_ever_or_else_from_when_they_were_built(space):
    space.commit(version(1), "2020-01-01T12:00:00+00:00")
    space.commit(version(2), "2020-02-01T12:00:00+00:00")
    current, lake = build(space, 2), Lake.open(space.lake)
    indexing.index(lake, indexing.plan_day(lake, "shop", Source(str(space.repo)), date(2020, 1, 2)))
    let_pass(space, 4000 * DAY)
    assert "refs" not in removed(space) and len(days(space)) == 2
    retain(space, "days = 4001")
    assert "refs" not in removed(space)
    let_pass(space, 2 * DAY)
    assert removed(space)["refs"] == 2  # the old day and its commit; the day of `current` stays
    assert space.sql("SELECT DISTINCT symbol FROM nodes_history WHERE kind = 'function'") == [("f2",)]
    let_pass(space, HOUR)
    space.run("gc")
    names = pl.concat(pl.read_parquet(file.read_bytes()) for file in space.lake.glob("past/nodes/*/*"))["name"]
    assert "f2" in names and "f1" not in names
    assert stored(space) == {current} and len(stored(space, "author_edges")) == 1
    assert space.sql("SELECT count(*) FROM edges WHERE edge_type = 'authored_by'") != [(0,)]


def test_old_run_records_go_but_for_the_last(space):
    build(space, 1)
    (latest,) = space.lake.glob("runs/shop/*")
    for name in ("2020-01-06.json", "2020-01-13T120000.000-abcdef.json"):
        latest.with_name(name).write_bytes(latest.read_bytes())
    build(space, 2)
    assert removed(space)["run records"] == 2
    assert space.sql("SELECT count(*) FROM timings WHERE stage = 'discovery'") == [(2,)]


def test_layers_and_drafts_keep_the_builds_they_refer_to(space, opening):
    member, reused, _, current = (build(space, number) for number in range(4))
    lake = Lake.open(space.lake)
    publish_layer(lake, Layer("project", "all", {}, {"shop": member}, outlives_members=True), dict)
    space.write(version(1))
    draft = Draft.start(lake, "night", indexing.plan_now(lake, "shop", Source(str(space.repo))))
    indexing.run_stage(draft, "discovery")
    draft.save()
    retain(space, "grace_minutes = 0")
    space.run("gc")
    assert stored(space) == {member, reused, current}
    let_pass(space, 25 * HOUR)
    assert removed(space)["abandoned drafts"] == 1 and stored(space) == {member, current}


def test_what_a_killed_run_leaves_is_removed(space):
    current = build(space, 1)
    left = ["work/shop/index/nodes/data.parquet", "past/nodes/repo=shop/.x.parquet.1.tmp", ".catalog.sql.1.tmp"]
    left += ["refs/shop/.x.json.1.tmp", "tables/nodes/repo=never/build=half/data.parquet", "cache/facts/.a.1.tmp"]
    space.write(dict.fromkeys([*left, "cache/mirrors/abc.part/HEAD"], "x"), repo="lake")
    let_pass(space, 2 * HOUR)
    assert removed(space) == {"temporary files": 5, "abandoned drafts": 1}
    let_pass(space, HOUR)
    assert removed(space) == {"builds": 1}
    assert not any((space.lake / path).exists() for path in left) and stored(space) == {current}


def test_cache_and_mirrors_are_removed_unless_they_are_used(space):
    space.commit({"b.py": "def b(): b()"}, repo="remote")
    url = f"file://{space.folder}/remote"
    space.index({"a.py": "def a(): a()", "kept.py": "def kept(): pass"})
    space.run("index", url)
    space.write({f"cache/mirrors/{key(name)}/HEAD": "x" for name in ("file:///listed", "file:///gone")}, repo="lake")
    (space.lake / "codelake.toml").write_text('[sources.listed]\nlocation = "file:///listed"')
    let_pass(space, 31 * DAY)
    space.index({"a.py": None, "a2.py": "def a2(): a2()"})
    space.run("gc")
    assert len(list(space.lake.glob("cache/facts/*/*"))) == 4  # two files', the removed file's, and the stubs'
    assert {folder.name for folder in space.lake.glob("cache/mirrors/*")} == {key(url), key("file:///listed")}


def test_a_writer_runs_gc_once_an_hour(space, opening):
    first, second, lake = build(space, 1), build(space, 2), Lake.open(space.lake)
    retain(space, "grace_minutes = 0")
    collect(lake, "shop")
    assert stored(space) == {opening, first, second}
    let_pass(space, 2 * HOUR)
    collect(lake, "shop")
    assert stored(space) == {second}


def test_a_damaged_ref_keeps_every_build_of_its_repository(space, opening):
    builds = {opening, build(space, 1), build(space, 2)}
    retain(space, "grace_minutes = 0")
    (space.lake / "refs/shop/history.json").write_text("{")
    outcome = space.attempt("gc")
    assert outcome.code == 3 and "is damaged" in outcome.err and stored(space) == builds


def test_a_finalization_that_died_while_storing_tables_can_be_resumed(space):
    lake = Lake.open(space.lake, create=True)
    draft = Draft.start(lake, "night", indexing.plan_now(lake, "shop", Source(str(space.write(version(1))))))
    for stage in STAGES[:-1]:
        indexing.run_stage(draft, stage)
    draft.save()
    put_tables(lake, "shop", draft.state.build_id, {name: draft.tables.file(name) for name in ("files", "nodes")})
    resumed = Draft.resume(lake, "shop", "night")
    indexing.run_stage(resumed, "finalization")
    assert resumed.stored_build().rows["files"] == 1 and space.edges("calls") == {("a.py::f1", "a.py::f1")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_settings_as_editors_save_them(space, encoding, newline):
    lake = Lake.open(space.lake, create=True)
    text = '# för ever\n[retention]\ndays = inf\ngrace_minutes = "2"\n[schedule]\nfirst_day = 2024-03-01\n'
    (space.lake / "codelake.toml").write_bytes(text.replace("\n", newline).encode(encoding))
    config = read_config(lake)
    assert (config.retention.days, config.retention.grace_minutes) == (float("inf"), 2)
    assert config.schedule.first_day == "2024-03-01"


@pytest.mark.parametrize("setting", ["days = -1", "days = nan", 'days = "a year"', "dayz = 3"])
def test_a_mistaken_retention_is_refused_by_name(space, setting):
    Lake.open(space.lake, create=True)
    retain(space, setting)
    outcome = space.attempt("gc")
    assert outcome.code == 3 and setting.split()[0] in outcome.err and outcome.err.count("\n") == 1


def test_no_day_expires_from_between_two_that_stay(space):
    space.commit(version(1), "2020-01-01T12:00:00+00:00")
    lake = Lake.open(space.lake, create=True)
    for day, pause in ((2, 300), (1, 0), (3, 101)):
        indexing.index(lake, indexing.plan_day(lake, "shop", Source(str(space.repo)), date(2020, 1, day)))
        let_pass(space, pause * DAY)
    retain(space, "days = 400")
    space.run("gc")
    assert read_ref(lake, "shop", "days/2020-01-02")


def test_a_writer_runs_gc_only_on_the_repositories_that_are_longest_idle(space):
    build(space, 1)
    lake = Lake.open(space.lake)
    retain(space, "grace_minutes = 0")
    space.write({f"tables/nodes/repo=idle{number}/build=half/data.parquet": "x" for number in range(3)}, repo="lake")
    for left in (1, 0):
        let_pass(space, 25 * HOUR)
        collect(lake, "shop")
        assert len(list(space.lake.glob("tables/nodes/*/build=half"))) == left
