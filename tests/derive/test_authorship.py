import subprocess
import sys

import pytest

from pipeline.sources.blame import History

ANN, BOB = "ann@example.test", "bob@example.test"
FIRST = "def pay():\n    a = 1\n    return a\n"
SECOND = FIRST.replace("return a", "return -a") + "def ship():\n    return 2\n"


@pytest.fixture
def blamed(monkeypatch):
    """The paths that git was asked to blame."""
    paths, blame = [], History._blame
    monkeypatch.setattr(History, "_blame", lambda history, path: paths.append(path) or blame(history, path))
    return paths


def authors(space):
    return dict(space.edges("authored_by"))


def test_a_node_is_by_whoever_wrote_most_of_it(space, blamed):
    first = space.commit({"a.py": FIRST, "é [b].py": "b = 1\n"}, author="ann")
    space.index()
    space.commit({"a.py": SECOND}, author="bob")
    blamed.clear()
    space.index()
    assert blamed == ["a.py"]
    assert authors(space) == {"a.py::": BOB, "a.py::pay": ANN, "a.py::ship": BOB, "é [b].py::": ANN, "é [b].py::b": ANN}
    assert space.sql("SELECT name FROM nodes WHERE kind = 'author'", "--at", first) == [("ann",)]
    space.commit({".mailmap": f"Ann Lee <{ANN}> <{BOB}>\n"})
    space.index()
    assert set(authors(space).values()) == {ANN}
    space.index({}, "--skip-blame")
    assert authors(space) == {}


def test_uncommitted_lines_have_no_author_until_they_are_committed(space):
    space.commit({"a.py": FIRST}, author="ann")
    space.index({"a.py": "def new():\n    return 0\n" + FIRST, "untracked.py": "c = 1\n"})
    assert authors(space) == {"a.py::": ANN, "a.py::pay": ANN}
    space.commit({}, author="bob")
    space.index()
    assert authors(space)["a.py::new"] == authors(space)["untracked.py::c"] == BOB


def test_a_file_that_was_changed_and_changed_back_is_blamed_again(space):
    space.commit({"app/a.py": "a = 1\n"}, author="ann")
    space.run("index", space.repo / "app")
    assert authors(space)["a.py::a"] == ANN
    space.commit({"app/a.py": "a = 2\n"}, author="bob")
    space.commit({"app/a.py": "a = 1\n"}, author="bob")
    space.run("index", space.repo / "app")
    assert authors(space)["a.py::a"] == BOB


def test_missing_history_is_a_note(space):
    assert "no git history" in space.index({"a.py": FIRST}).err
    space.commit({})
    space.commit({"a.py": SECOND})
    space.git("clone", "-q", "--depth=1", space.repo.as_uri(), space.folder / "thin")
    assert "shallow clone" in space.index({}, "--url", "thin", repo="thin").err
    assert authors(space) == {}


def test_an_unchanged_run_with_both_layers_needs_no_polars(space):
    space.index({"lib/__init__.py": FIRST}, repo="lib")
    space.commit({"a.py": "import lib\n"})
    space.index()
    command = [sys.executable, "-P", "-X", "importtime", "-m", "pipeline.cli", "index", space.repo]
    done = subprocess.run([*command, "--lake", space.lake], capture_output=True, text=True, check=True)
    assert "unchanged" in done.stderr
    assert "polars" not in done.stderr.replace(str(space.folder), "")
    assert authors(space)
    assert ("a.py::", "lib/__init__.py::") in space.edges("imports")
