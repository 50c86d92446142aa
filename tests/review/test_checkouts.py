"""Ranges, working trees, and the clones that CI jobs make."""

import re
import subprocess

import pytest

from pipeline.lake.lake import Lake
from pipeline.lake.refs import all_refs
from tests.workspace import Workspace

PRICING = "def total(xs):\n    return sum(xs)\n"
CART = "from pricing import total\ndef checkout(xs):\n    return total(xs)\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """`main` has moved on since `change` left it."""
    space = Workspace(tmp_path_factory.mktemp("checkouts"))
    space.commit({"pricing.py": PRICING, "cart.py": CART})
    space.git("branch", "change")
    space.commit({"later.py": "def later(): ...\n"})
    space.git("switch", "-q", "change")
    space.commit({"pricing.py": PRICING.replace("total", "amount")})
    return space


def review(space, *words, folder=None):
    return space.rows("review", *words, "--path", folder or space.repo)


@pytest.mark.parametrize(
    ("revisions", "files"),
    [("main...HEAD", ["pricing.py"]), ("main..HEAD", ["later.py", "pricing.py"]), ("HEAD^!", ["pricing.py"])],
)
def test_ranges_are_read_as_git_reads_them(shop, revisions, files):
    assert review(shop, revisions)["files"] == files


def test_the_working_tree_as_windows_saves_it(shop):
    mended = CART.replace("total", "amount").replace("\n", "\r\n").encode("utf-16")
    shop.write({"cart.py": mended, "new.py": "from pricing import total\n"})
    try:
        found = review(shop)
        assert (found["head"], found["files"]) == (None, ["cart.py", "new.py", "pricing.py"])
        assert [use["path"] for one in found["broken"] for use in one["uses"]] == ["new.py"]
        assert "uncommitted changes are not reviewed (cart.py, new.py)" in review(shop, "main...HEAD")["notes"][0]
    finally:
        shop.write({"cart.py": CART, "new.py": None})


@pytest.mark.parametrize("flags", [(), ("--no-single-branch",)])
def test_a_shallow_clone_is_told_a_fetch_that_works(shop, tmp_path, flags):
    clone = tmp_path / "shop"
    shop.git("clone", "-q", "--depth=1", *flags, shop.repo.as_uri(), clone)
    job = Workspace(tmp_path)
    refused = job.attempt("review", "main...HEAD", "--path", clone)
    assert refused.code == 3
    subprocess.run(re.search("`(git fetch .*)`", refused.err)[1].split(), cwd=clone, check=True, capture_output=True)
    assert job.git("merge-base", "origin/main", "HEAD") == shop.git("rev-parse", "HEAD~")


def test_a_clone_under_any_name_is_the_repository_of_the_lake(shop, tmp_path):
    team = Workspace(tmp_path)
    team.run("index", shop.repo.as_uri(), "--repo", "store", "--exclude", "later.py")
    refs = all_refs(Lake.open(team.lake), "store")
    shop.git("clone", "-q", shop.repo.as_uri(), tmp_path / "build")
    found = review(team, "main...HEAD", folder=tmp_path / "build")
    assert (found["repo"], [one["symbol"] for one in found["broken"]]) == ("store", ["total"])
    assert all_refs(Lake.open(team.lake), "store").items() > refs.items()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("nope...HEAD",), "has no revision 'nope'"),
        (("main...--output=x",), "has no revision '--output=x'"),
        (("--fail-on", "style,broken"), "--fail-on takes broken, rules or untested, not 'style'"),
    ],
)
def test_mistakes(shop, words, message):
    outcome = shop.attempt("review", "--path", shop.repo, *words)
    assert outcome.code == 2
    assert message in outcome.err


def test_a_folder_outside_git_is_refused_before_a_lake_is_made(space):
    outcome = space.attempt("review", "--path", space.write({"a.py": ""}))
    assert (outcome.code, space.lake.exists()) == (2, False)
    assert "not in a git repository" in outcome.err


def test_the_first_code_of_a_repository(space):
    space.commit({"README.md": "Soon.\n"})
    space.write({"pricing.py": PRICING})
    assert [one["symbol"] for one in review(space)["untested"]] == ["total"]
    assert "no file could be indexed" in space.attempt("index", space.repo, "--commit", "HEAD").err
