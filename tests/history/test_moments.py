from msgspec.structs import replace

from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.past.compaction import compact

CALLEE = "SELECT name FROM edges JOIN nodes ON node_hash = target_hash WHERE edge_type = 'calls'"


def test_a_moment_is_a_day_a_commit_or_a_revision(space, story):
    story.backfill()
    second = story.commits["2024-01-03"]
    space.git("tag", "v1", second)
    for moment in ("2024-01-03", "2024-01-08", second, second[:5], second[:9].upper(), "HEAD~2", "v1", "shop:v1"):
        assert space.sql(CALLEE, "--at", moment) == [("b",)], moment
    history = read_history(Lake.open(space.lake), "shop")
    compact(history, {name: ref for name, ref in history.refs.items() if name != f"commits/{second}"}, 0)
    assert space.sql(CALLEE, "--at", "v1") == [("b",)]


def test_a_moment_without_a_build_says_why(space, story):
    story.backfill("2024-01-09")
    history = read_history(Lake.open(space.lake), "shop")
    ref = history.days["2024-01-09"]
    history.publish({f"commits/{twin}": replace(ref, commit=twin) for twin in ("abcdef01", "abcdef02")})
    reasons = {
        "2024-01-08": "its first day is 2024-01-09",
        "2024-02-30": "is not a date",
        "HEAD~3": f"--commit {story.commits['2024-01-01'][:12]}",
        "abcdef0": "several commits",
        "../../format": "no build for",
        "": "no build for",
    }
    for moment, reason in reasons.items():
        outcome = space.attempt("status", "--at", moment)
        assert (outcome.code, reason in outcome.err) == (2, True), outcome.err


def test_head_means_the_sources_branch(space, story):
    space.git("branch", "side", "HEAD~1")
    space.index({}, "--branch", "side")
    assert space.sql(CALLEE, "--at", "HEAD") == [("c",)]


def test_log_lists_days_and_other_commits(space, story):
    story.backfill("2024-01-01", "2024-01-03")
    space.index({}, "--commit", "HEAD~1")
    space.index()
    rows = space.rows("log")
    assert [row["commit"] for row in rows] == list(story.commits.values())[::-1]
    assert [(row["is_current"], row["added"]) for row in rows] == [(True, 1), (False, None), (False, 1), (False, 0)]
    assert [row["day"] for row in space.rows("log", "--at", "2024-01-05")] == ["2024-01-03", "2024-01-01"]
    assert space.attempt("log", "--repo", "other").code == 2


def test_diff_names_symbols_and_edges(space):
    space.commit({"a.py": "def keep(): ...\ndef old(): ...\ndef edit():\n    old()\n"})
    space.commit({"a.py": "\ndef keep(): ...\ndef new(): ...\ndef edit():\n    new()\n"})
    space.index()
    space.index({}, "--commit", "HEAD~1")
    rows = space.rows("diff", "HEAD~1", "HEAD")
    assert {(row["change"], row["name"], row["target"]) for row in rows if row["kind"] in ("function", "calls")} == {
        ("added", "a.new", None),
        ("removed", "a.old", None),
        ("changed", "a.edit", None),
        ("added", "a.edit", "a.new"),
        ("removed", "a.edit", "a.old"),
    }
    assert space.rows("diff", "HEAD") == []
    space.index({}, "--edge-types", "calls")
    outcome = space.attempt("diff", "HEAD~1")
    assert (outcome.code, "edge_types is '', then 'calls'" in outcome.err) == (3, True)
