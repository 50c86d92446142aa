"""A name passes to other code only when the user says so."""

import shutil

import pytest


def functions(space, repo):
    return [name for (name,) in space.sql(f"SELECT name FROM nodes WHERE kind = 'function' AND repo = '{repo}'")]


def assert_refused(space, *words):
    outcome = space.attempt(*words)
    assert outcome.code == 2 and "is taken by" in outcome.err, outcome.err


@pytest.mark.parametrize("is_source", [True, False])
def test_a_side_branch_does_not_replace_the_main_one(space, is_source):
    space.commit({"a.py": "def on_main(): ..."})
    space.git("switch", "-qc", "side")
    space.commit({"a.py": "def on_side(): ..."})
    space.git("switch", "-q", "main")
    if is_source:
        space.run("source", "add", space.repo, "--branch", "side", "--repo", "side")
        space.run("source", "add", space.repo)
    space.index()
    space.index({}, "--branch", "main")
    if not is_source:
        assert_refused(space, "index", space.repo, "--branch", "side")
        assert_refused(space, "index", space.repo, "--branch", "side", "--url", space.repo)
    space.index({}, "--branch", "side", "--repo", "side")
    assert (functions(space, "shop"), functions(space, "side")) == (["on_main"], ["on_side"])


@pytest.mark.parametrize("spell", ["{}", "file://{}"])
def test_a_second_subfolder_of_the_same_name_is_refused(space, spell):
    space.commit({"a/src/x.py": "def first(): ...", "b/src/x.py": "def second(): ..."})
    for subfolder in ("a/src", "./a/src/"):
        space.run("index", spell.format(space.repo), "--subfolder", subfolder)
    assert_refused(space, "index", spell.format(space.repo), "--subfolder", "b/src")
    assert functions(space, "src") == ["first"]


@pytest.mark.parametrize("command", [("index",), ("source", "add"), ("watch",)])
def test_a_source_with_only_past_days_keeps_its_name(space, command):
    space.commit({"a.py": "def ours(): ..."}, repo="north/api")
    space.commit({"a.py": "def theirs(): ..."}, repo="south/api")
    space.run("source", "add", space.folder / "north/api")
    assert_refused(space, *command, space.folder / "south/api")
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    space.run("source", "remove", "api")
    assert_refused(space, *command, space.folder / "south/api")


@pytest.mark.parametrize("has_remote", [True, False])
def test_two_go_modules_of_one_name_are_told_apart(space, has_remote):
    for team in ("North", "South"):
        space.commit({"go.mod": "module backend", "a.go": f"package a\nfunc {team}() {{}}"}, repo=f"{team}/backend")
        if has_remote:
            space.git("remote", "add", "origin", f"https://example.test/{team}/backend", repo=f"{team}/backend")
    space.index(repo="North/backend")
    assert_refused(space, "index", space.folder / "South/backend")
    assert functions(space, "backend") == ["North"]
    assert "belonged to" in space.index({}, "--repo", "backend", repo="South/backend").err
    assert functions(space, "backend") == ["South"]


def test_another_clone_and_a_renamed_remote_keep_the_name(space):
    space.commit({"a.py": "def ours(): ..."})
    space.index()
    space.git("remote", "add", "origin", "git@example.test:team/shop.git")
    space.index()
    space.git("remote", "set-url", "origin", "https://example.test/renamed/shop")
    space.index()
    shutil.copytree(space.repo, space.folder / "elsewhere/shop")
    space.index({"a.py": "def newer(): ..."}, repo="elsewhere/shop")
    assert functions(space, "shop") == ["newer"]


def test_another_repository_in_the_same_folder_is_refused(space):
    for team in ("north", "south"):
        shutil.rmtree(space.repo, ignore_errors=True)
        space.commit({"a.py": f"def {team}(): ..."})
        space.git("remote", "add", "origin", f"https://example.test/{team}/shop")
        outcome = space.attempt("index", space.repo)
    assert outcome.code == 2 and functions(space, "shop") == ["north"]
