"""Compaction changes no row, whatever is built, killed or read meanwhile."""

import contextlib
import os
import shutil
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import count, pairwise
from random import Random

import duckdb
import polars as pl
import pytest
from msgspec.structs import replace

import codelake
from pipeline import indexing
from pipeline.lake.config import Source
from pipeline.lake.folder import FolderStore
from pipeline.lake.history import SIDE, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.past import compaction
from pipeline.lake.schema import tables_of
from tests.compatibility.make_lake import FIRST_DAY, LAKES, LAST_DAY
from tests.compatibility.surface import open_copy
from tests.workspace import Workspace

DAYS = [f"2024-01-0{number}" for number in range(1, 7)]
TODAY = str(datetime.now(UTC).date())
HISTORY_VIEWS = ("nodes", "edges", "sites", "files")
NO_GRACE = "[retention]\ngrace_minutes = 0\n"


def version(number):
    """Lines move, a class comes and goes, and `super` gives `adjacency` a mark."""
    shapes = "class Shape:\n    def area(self): ...\nclass Box(Shape):\n    def area(self): super().area()\n"
    return {
        "lib.py": "\n" * (number % 2) + "".join(f'def f{n}(): "Gives {n}."\n' for n in range(2 + number % 3)),
        "app.py": f"import lib\ndef run(thing):\n    lib.f{number % 2}()\n    thing.go()\n",
        "shapes.py": shapes if number % 3 else "",
    }


def tables(lake, at, names):
    with codelake.connect(lake, at=at) as graph:
        return {name: sorted(map(repr, graph.scan(name).collect().rows())) for name in names}


@contextlib.contextmanager
def stock(lake):
    with contextlib.chdir(lake), duckdb.connect() as db:
        db.execute((lake / "catalog.sql").read_text())
        yield db


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    """A repository with a commit a day, and for each commit a lake that holds only its whole build."""
    space = Workspace(tmp_path_factory.mktemp("truth"))
    commits = [
        space.commit(version(number), f"{day}T12:00:00+00:00", author=f"dev{number % 2}")
        for number, day in zip((0, 1, 2, 2, 3, 1), DAYS, strict=True)
    ]
    for commit in commits:
        space.lake = space.folder / commit
        space.index({}, "--commit", commit)
    return space, commits


class Operator:
    """Does things to a lake, and remembers which commit each day must show."""

    def __init__(self, space, repo, commits, random):
        self.space, self.commits, self.random = space, commits, random
        self.lake, self.source = Lake.open(space.lake, create=True), Source(str(repo))
        self.days, self.built = {}, set()
        (space.lake / "codelake.toml").write_text(f'{NO_GRACE}[sources.shop]\nlocation = "{repo}"\n')

    def backfill(self):
        first, last = sorted(self.random.choices(range(len(DAYS)), k=2))
        self.space.run("backfill", "--from", DAYS[first], "--to", DAYS[last])
        self.days |= dict(zip(DAYS[first : last + 1], self.commits[first : last + 1], strict=True))

    def rebuild(self):
        """A day gets another commit, as after rewritten history; whole, or straight into the past."""
        day, commit = self.random.choice([*DAYS, TODAY]), self.random.choice(self.commits)
        self._publish(day, commit, self.random.choice([("day",), ("day", "whole")]))

    def rebuild_whole(self):
        """No compaction follows, since the day is not new."""
        day = self.random.choice(sorted(self.days))
        self._publish(day, self.commits[0 if self.days[day] != self.commits[0] else 1], ("day", "whole"))

    def _publish(self, day, commit, past_refs):
        job = indexing.plan_now(self.lake, "shop", self.source, commit)
        refs = ("current", "day") if day == TODAY else past_refs
        indexing.index(self.lake, replace(job, day=day, refs=refs))
        self.days[day] = commit

    def build_commit(self):
        self.built.add(commit := self.random.choice(self.commits))
        self.space.run("index", self.source.location, "--commit", commit)

    def gc(self):
        self.space.run("gc")


def test_every_day_keeps_its_rows(space, truth, monkeypatch):
    """Set CODELAKE_TEST_SEED to try another order."""
    (origin, commits), random, seen = truth, Random(int(os.environ.get("CODELAKE_TEST_SEED", "1"))), Counter()
    monkeypatch.setattr(compaction, "SETTLE_ROWS", 3)
    operator = Operator(space, origin.repo, commits, random)
    steps = [operator.backfill, operator.gc, operator.build_commit, operator.rebuild, operator.rebuild] * 2
    last = [operator.backfill, operator.rebuild_whole, operator.gc]
    for step in [operator.build_commit, *random.sample(steps, len(steps)), *last]:
        step()
        history = read_history(operator.lake, "shop")
        seen["whole days beside a pack"] += bool(history.head.pack and history.head.whole)
        seen["settled files"] += bool(history.pack.settled)
        seen["side builds"] += max(history.pack.chains.get("build", [0])) >= SIDE
        assert_views_show(space, origin, operator.days)
    names = [table.name for table in tables_of()]
    for commit in {*operator.days.values(), *operator.built}:
        assert tables(space.lake, commit, names) == tables(origin.folder / commit, commit, names)
    assert "sound" in space.run("verify").err
    assert len(list(space.lake.glob("tables/nodes/*/*"))) == (TODAY in operator.days)
    assert len(+seen) == 3, f"the rows are right, but this order does not reach every state: {seen}"


@cache
def whole_rows(lake, view):
    with codelake.connect(lake, at=lake.name) as graph:
        return Counter(graph.frame(view).drop("node_id", strict=False).rows())


def assert_views_show(space, origin, days):
    with codelake.connect(space.lake) as graph:
        for view in HISTORY_VIEWS:
            rows = graph.frame(f"{view}_history").rows()
            for day, commit in days.items():
                held = Counter(row[:-2] for row in rows if row[-2] <= date.fromisoformat(day) < (row[-1] or date.max))
                assert held == whole_rows(origin.folder / commit, view), (view, day)
            assert not {row[:-1] for row in rows} & {(*row[:-2], row[-1]) for row in rows}  # no two intervals touch
        log = graph.sql("SELECT edge_count, added - removed FROM snapshot_log() WHERE day NOTNULL ORDER BY day").rows()
        assert all(then + change == now for (then, _), (now, change) in pairwise(log))


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(monkeypatch, limit):
    """From the write of this number on, nothing reaches the store. Yields a list that says whether that happened."""
    writes, died = count(), []

    def dying(write):
        def counted(*arguments, **options):
            if died or next(writes) >= limit:
                died.append(True)
                raise Killed
            return write(*arguments, **options)

        return counted

    with monkeypatch.context() as patch, contextlib.suppress(Killed):
        for name in ("put", "delete"):
            patch.setattr(FolderStore, name, dying(getattr(FolderStore, name)))
        yield died


def past(db):
    views = [*(f"{view}_history" for view in HISTORY_VIEWS), "edge_events", "snapshots"]
    return {view: pl.DataFrame(db.sql(f"FROM {view} ORDER BY ALL")).rows() for view in views}


def past_of(space):
    return past(codelake.connect(space.lake))


def test_the_conversion_of_format_1_can_be_killed_at_any_write_and_resumed(tmp_path, monkeypatch):
    space = open_copy(LAKES / "0.1.0", tmp_path)
    settings = space.lake / "codelake.toml"
    settings.write_text(settings.read_text().replace("[retention]\n", NO_GRACE))
    names = [table.name for table in tables_of() if table.name not in ("postings", "file_postings", "terms")]
    before, first = past_of(space), tables(space.lake, FIRST_DAY, names)
    assert (space.lake / "format").read_text() == "1\n" and all(before.values())
    for limit in (2, 9, 16, 19, 30):
        with killed_at(monkeypatch, limit):
            space.run("gc")
        assert past_of(space) == before
    space.run("gc")
    assert past_of(space) == before and tables(space.lake, FIRST_DAY, names) == first
    assert (space.lake / "format").read_text() == "2\n" and not list(space.lake.glob("refs/*/days"))
    assert len(list(space.lake.glob("tables/edges/repo=api/*"))) == 1
    assert "sound: 3 builds" in space.run("verify").err
    assert space.rows("search", "total", "--at", FIRST_DAY)[0]["symbol"] == "total"
    assert set(space.sql(f"SELECT release FROM snapshots WHERE day = '{LAST_DAY}'")) == {("0.1.0",)}


def test_a_killed_backfill_publishes_all_of_its_batch_or_nothing(space, story, monkeypatch):
    story.backfill("2024-01-01", "2024-01-10")
    days = "SELECT count(*), sum(added) FROM snapshot_log()"
    outcomes = []
    for limit in range(0, 100, 4):
        with killed_at(monkeypatch, limit) as died:
            story.backfill("2024-01-03")
        outcomes += space.sql(days)
        if not died:
            break
    assert outcomes == sorted(outcomes) and set(outcomes) == {(2, 0), (3, 2)}


def test_a_reader_keeps_its_past_until_the_grace_period_is_over(space, story):
    story.backfill("2024-01-01", "2024-01-10")
    with stock(space.lake) as db, contextlib.chdir(space.lake):
        before = past(db)
        story.backfill("2024-01-03")
        space.run("gc")
        assert past(db) == before != past_of(space)


def test_a_writer_that_missed_another_publishes_nothing(story):
    story.backfill("2024-01-01")
    stale = read_history(Lake.open(story.space.lake), "shop")
    story.backfill("2024-01-03")
    with pytest.raises(codelake.CodelakeError, match="another writer"):
        compaction.compact(stale, stale.refs, 0)
    assert story.space.sql("SELECT count(*) FROM snapshots") == [(2,)]


def test_the_number_of_files_does_not_grow_with_the_days(space, story):
    def files():
        space.run("gc")
        return sum(file.is_file() and "cache" not in file.parts for file in space.lake.rglob("*"))

    story.backfill("2024-01-01", "2024-01-03")
    (space.lake / "codelake.toml").write_text(NO_GRACE)
    few = files()
    story.backfill(*(str(date(2024, 1, 8) + timedelta(offset)) for offset in range(4)))
    assert files() == few


def test_a_lost_head_costs_nothing_that_was_compacted(space, story):
    story.backfill("2024-01-01", "2024-01-03")
    (space.lake / "codelake.toml").write_text(NO_GRACE)
    before = past_of(space)
    (space.lake / "refs/shop/history.json").unlink()
    assert "history.json" in space.attempt("verify").err
    space.run("gc")
    assert past_of(space) == before and "sound" in space.run("verify").err


def test_damage_to_the_past_is_named_and_never_copied(space, story):
    story.backfill("2024-01-01", "2024-01-03")
    (space.lake / "codelake.toml").write_text(NO_GRACE)
    space.run("gc")
    (file,) = space.lake.glob("past/edges/*/*")
    sound = file.read_bytes()
    file.write_bytes(sound[:-20] + bytes(20))
    for words in (["verify"], ["sql", "FROM edges", "--at", "2024-01-01"]):
        shutil.rmtree(space.lake / "cache", ignore_errors=True)
        outcome = space.attempt(*words)
        assert outcome.code == 3 and file.name in outcome.err
    with pytest.raises(codelake.CodelakeError, match=file.name):
        story.backfill("2024-01-09")
    space.attempt("gc")
    file.write_bytes(sound)
    assert "sound: 2 builds" in space.run("verify").err
    (record,) = space.lake.glob("past/packs/*/*")
    record.write_bytes(b"no")
    assert record.name in space.attempt("verify").err


def test_verify_recomputes_the_hashes_of_each_past_build(space, story, monkeypatch):
    join = compaction.joined
    story.backfill("2024-01-01")
    monkeypatch.setattr(compaction, "joined", lambda rows: join(rows)[1:] if "provenance" in rows else join(rows))
    story.backfill("2024-01-03")
    outcome = space.attempt("verify")
    assert outcome.code == 3 and "past/edges/" in outcome.out


def test_a_damaged_restored_table_is_made_again(space, story):
    story.backfill("2024-01-01")
    before = space.rows("search", "run", "--at", "2024-01-01")
    restored = [file for file in space.lake.glob("cache/restored/**/*") if file.is_file()]
    for file in restored:
        file.write_bytes(file.read_bytes()[:-1])
    assert restored and space.rows("search", "run", "--at", "2024-01-01") == before != []


def test_a_reader_who_may_not_write_restores_outside_the_lake(space, story):
    story.backfill("2024-01-01")
    (elsewhere := space.folder / "elsewhere").mkdir()
    (space.lake / "cache/restored").symlink_to(elsewhere)
    assert space.rows("callers", "a", "--at", "2024-01-01")[0]["symbol"] == "run"
    assert not list(elsewhere.iterdir())
