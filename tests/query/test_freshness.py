"""A command says when the source has moved on since its build, and only then."""

import logging
import os
import random
import shutil
import time

import pytest

import codelake
from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from pipeline.query.freshness import changes, notes
from pipeline.sources import tree
from tests.workspace import Workspace

ICE = "def melt(): ...\ndef first(): melt()\n"
FILES = {
    "ice.py": ICE,
    "lib/snow.py": "def fall(): ...\n",
    "data.json": "[1]",
    "notes.txt": "",
    "run": "echo",
    "a,b.py": "",
    "vendor/flake.py": "def flake(): ...\n",
    "vendor/caf\udce9/a.txt": "",
    ".gitignore": "out/\n",
    "out/made.py": "",
}


def said(space, *flags):
    return space.run("sql", "SELECT 1", *flags).err


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("fresh"))
    space.lake = space.repo / "lake"
    space.commit(FILES)
    space.index({}, "--skip-blame", "--exclude", "a,b.py")
    return space


@pytest.fixture
def shop(indexed):
    """Every test ends by undoing its changes, which must make the build fresh again."""
    commit = indexed.git("rev-parse", "HEAD")
    yield indexed
    indexed.git("checkout", "-qf", "-B", "main", commit)
    indexed.git("clean", "-qfd")
    assert said(indexed) == ""


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"ice.py": ICE.replace("first", "other")}, "edited: ice.py"),
        ({"new/deep/hail.py": "", "lib/snow.py": None}, "new: new/deep/hail.py; deleted: lib/snow.py"),
        ({".gitignore": ""}, "new: out/made.py"),
        ({".codelakeignore": "lib/"}, "deleted: lib/snow.py"),
        ({"run": "#!/usr/bin/env python\ndef main(): ..."}, "new: run"),
        ({"data.json": '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'}, "new: data.json"),
        ({"ice.py": "import vendor.flake", "hail.py": ""}, "edited: ice.py; new: hail.py, vendor/flake.py"),
    ],
)
def test_a_change_is_named_in_one_line_with_the_remedy(shop, files, named):
    shop.write(files)
    remedy = f"codelake index {shop.repo} --exclude 'a\\,b.py' --lake {shop.lake}"
    assert said(shop) == f"note: the index of shop is stale ({named}): run `{remedy}`\n"


def test_what_changes_no_row_is_not_stale(shop):
    shop.write({"ice.py": ICE, "notes.txt": "x", "out/made.py": "x = 1", "a,b.py": "x = 1", "__pycache__/a.pyc": ""})
    shop.write({"data.json": "[2]", "more.json": "[3]"})
    assert said(shop) == ""
    shop.git("switch", "-qc", "other")
    shop.commit({})
    shutil.rmtree(shop.lake / "cache")
    assert said(shop) == ""


def test_every_way_of_asking_says_it(shop, caplog):
    first = shop.git("rev-parse", "HEAD")
    shop.commit({"ice.py": ICE + "def second(): melt()\n"})
    for words in ("callers melt", "affected melt", "diff HEAD~", "export"):
        assert "is stale (edited: ice.py)" in shop.run(*words.split()).err
    note, error = shop.attempt("explain", "second").err.splitlines()
    assert "is stale" in note and error.startswith("codelake: ")
    assert [row["stale"] for row in shop.rows("status")] == ["1 edited"]
    assert said(shop, "--at", first) == ""
    with caplog.at_level(logging.WARNING, "codelake"):
        codelake.connect(shop.lake).close()
    assert "is stale (edited: ice.py)" in caplog.text


def test_timestamps_give_what_a_listing_gives(shop, monkeypatch):
    monkeypatch.setattr(tree, "_SETTLE_NANOSECONDS", 0)
    relisted, relist = [], changes.Comparison._relisted
    monkeypatch.setattr(changes.Comparison, "_relisted", lambda *given: relisted.append(1) or relist(*given))
    choose, differing, steps = random.Random(1), set(), 12
    for _ in range(steps):
        path = choose.choice(["ice.py", "lib/snow.py"])
        content = choose.choice([FILES[path], FILES[path], FILES[path].replace("def", "DEF"), None])
        before = (shop.repo / path).stat() if (shop.repo / path).exists() else None
        shop.write({path: content} if content or before else {})
        if content and before:  # as `cp -p` and `rsync` do
            os.utime(shop.repo / path, ns=(before.st_atime_ns, before.st_mtime_ns))
        differing = differing - {path} if content == FILES[path] else differing | {path}
        time.sleep(0.02)  # a tick of the file system's clock
        note = said(shop)
        assert {path for path in FILES if path in note.partition("): run")[0]} == differing
    assert 0 < len(relisted) < steps - 2


def test_a_source_that_cannot_be_compared_is_not_taken_for_fresh(shop, monkeypatch):
    shop.write({"hail.py": ""})
    with monkeypatch.context() as patch:
        patch.setattr(changes, "LISTING_SECONDS", -1)
        assert "may be stale" in said(shop) and "takes too long" in said(shop)


def test_in_a_large_lake_only_what_the_answer_concerns_is_checked(shop, monkeypatch):
    monkeypatch.setattr(notes, "MAX_CHECKED", 1)
    lake, ref = Lake.open(shop.lake), read_ref(Lake.open(shop.lake), "shop")
    other = lake.root / "refs/other/current.json"
    other.parent.mkdir()
    other.write_text((lake.root / "refs/shop/current.json").read_text().replace(ref.location, "https://example.test/a"))
    other.write_text(other.read_text().replace('"repo":"shop"', '"repo":"other"'))
    try:
        shop.write({"ice.py": ""})
        assert said(shop) == ""
        assert "is stale" in shop.run("sql", "SELECT 'shop' AS repo").err
        monkeypatch.chdir(shop.repo / "lib")
        assert "is stale" in said(shop)
    finally:
        shutil.rmtree(other.parent)


def test_a_branch_is_compared_by_its_commits(space):
    space.commit({"api/ice.py": ICE, "web/a.py": ""})
    space.index({}, "--skip-blame", "--branch", "main", "--subfolder", "api")
    space.commit({"web/a.py": "x = 1", "api/notes.txt": ""})
    space.write({"api/ice.py": ""})
    assert said(space) == ""
    space.commit({})
    assert f"(edited: ice.py on main): run `codelake index {space.repo} --subfolder api --branch main" in said(space)
    space.git("branch", "-m", "trunk")
    assert "git finds no branch main" in said(space)


def test_a_plain_folder_is_compared_until_it_is_gone(space):
    space.index(
        {"api/ice.py": ICE, ".gitignore": "made.py"}, "--subfolder", "api", "--repo", "cold", "--url", "a.test/b"
    )
    space.write({"web.py": "", "api/made.py": ""})
    assert said(space) == ""
    space.write({".gitignore": ""})
    assert f"(new: made.py): run `codelake index {space.repo} --subfolder api --repo cold --url a.test/b " in said(
        space
    )
    shutil.rmtree(space.repo)
    assert f"may be stale, since {space.repo}/api is gone" in said(space)
