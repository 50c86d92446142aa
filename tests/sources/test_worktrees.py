"""Each git worktree has its own graph, and they share the cache."""

import shutil

from pipeline.lake.lake import Lake
from pipeline.lake.refs import tips

FUNCTIONS = "SELECT repo, name FROM nodes WHERE kind = 'function' ORDER BY ALL"
FILES = {"a.py": "def on_main(): ...", "b.py": "x = 1", "c.py": "y = 1"}


def add_worktree(space, name):
    space.git("worktree", "add", "-q", "-b", name, str(space.folder / name))
    return space.write({"a.py": f"def on_{name}(): ..."}, name)


def test_in_one_lake_each_worktree_sees_its_own_build(space, monkeypatch):
    space.commit(FILES)
    space.index({}, "--skip-blame")
    monkeypatch.chdir(fix := add_worktree(space, "fix"))
    assert f"(edited: a.py in this working tree): run `codelake index {fix} --lake" in space.run("search", "on").err
    assert "(1 parsed;" in space.run("index", "--skip-blame").err
    assert space.sql(FUNCTIONS) == [("shop", "on_fix")]
    assert {row["name"] for row in space.rows("diff", "HEAD") if row["kind"] == "function"} == {"a.on_main", "a.on_fix"}
    changed = space.run("affected", "--diff", "HEAD")
    assert "on_fix" in changed.out and "stale" not in changed.err

    monkeypatch.chdir(space.repo)
    (space.lake / "codelake.toml").write_text("[retention]\ngrace_minutes = 0")
    space.run("gc")
    space.run("verify")
    assert space.sql(FUNCTIONS) == [("shop", "on_main")]
    assert len(list(space.lake.glob("builds/*/*"))) == 2
    space.git("worktree", "remove", "--force", str(fix))
    space.run("gc")
    assert list(tips(Lake.open(space.lake), "shop")) == ["current"]
    assert len(list(space.lake.glob("builds/*/*"))) == 1


def test_a_worktrees_own_lake_borrows_from_the_others_unless_git_tracks_them(space, monkeypatch):
    space.commit(FILES)
    space.git("remote", "add", "origin", "https://example.test/shop")
    space.lake = space.repo / ".codelake"
    space.index()
    space.lake = (fix := add_worktree(space, "fix")) / ".codelake"
    log = space.run("index", fix, "--verbose").err
    assert "(1 parsed;" in log and "1 of 3 python files changed" in log and "blaming 1 files" in log
    assert space.sql(FUNCTIONS) == [("fix", "on_fix")]

    shutil.rmtree(space.lake)
    space.git("add", "-f", ".codelake/cache")
    assert "(3 parsed;" in space.run("index", fix, "--skip-blame").err

    monkeypatch.chdir(shutil.copytree(space.repo, space.folder / "copy"))
    space.lake = space.write({"b.py": ""}, "copy") / ".codelake"
    assert "is stale (edited: b.py in this working tree)" in space.run("search", "on").err
