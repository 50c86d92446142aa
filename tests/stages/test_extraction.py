import sys

import pytest

from extractors import registry
from extractors.extract import extract
from pipeline.sources.tree import Folder
from pipeline.stages import pool
from tests.workspace import DIGEST

CAFE = '"""Crêpes à la maison."""\n\n\ndef préparer():\n    """Mélanger."""\n\n\ndef servir():\n    préparer()\n'
DYING_WORKER = """
import os
from pipeline.stages import worker
real = worker.extract
worker.extract = lambda name, *rest: os._exit(1) if name == "poison.py" else real(name, *rest)
worker.serve()
"""


def statuses(space):
    return {path: (status, reason) for path, status, reason in space.sql("SELECT path, status, reason FROM files")}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_how_a_file_is_saved_changes_no_row(space, encoding):
    space.index({"cafe.py": CAFE})
    clean = space.sql(DIGEST)
    space.index({"cafe.py": CAFE.replace("\n", "\r\n").encode(encoding)})
    assert space.sql(DIGEST) == clean
    assert ("cafe.py::servir", "cafe.py::préparer") in space.edges("calls")


def test_bad_files_cost_only_themselves(space):
    space.index(
        {
            "broken.py": "def good(): ...\n\ndef bad(:\n    pass\n",
            "binary.py": bytes(range(256)) * 4,
            "minified.py": "x = 1;" * 2000,
            "deep.py": "x = " + "[" * 10_000 + "\n" * 100 + "]" * 10_000,
            "empty.py": "",
        }
    )
    found = statuses(space)
    assert found["broken.py"] == ("partial", "syntax error at line 3")
    assert found["deep.py"] == ("failed", "nested too deeply")
    assert found["empty.py"] == ("indexed", None)
    assert [found[f"{kind}.py"][1].startswith(kind) for kind in ("binary", "minified")] == [True, True]
    assert space.sql("SELECT symbol FROM nodes WHERE name = 'good'") == [("good",)]


def test_the_watchdog_cancels_a_stalled_parse():
    stalling = b"def f():\n" + b"    # comment\n" * 30_000 + b"    pass\n"
    facts = extract("a.py", stalling, registry.matching("a.py"), seconds=0.2)
    assert (facts.status, facts.reason) == ("failed", "timeout: not parsed within 0.2 s")


def test_a_dead_worker_costs_one_file_until_the_next_run(space, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_COMMAND", (sys.executable, "-c", DYING_WORKER))
        space.index({"a.py": "a = 11111", "poison.py": "b = 222", "z.py": "c = 3"}, "--workers", 1)
    assert statuses(space) == {
        "a.py": ("indexed", None),
        "poison.py": ("failed", "the worker died on this file"),
        "z.py": ("indexed", None),
    }
    assert "(1 parsed" in space.index().err
    assert statuses(space)["poison.py"] == ("indexed", None)


def test_a_file_that_vanishes_is_accounted_for(space, monkeypatch):
    real = Folder.read

    def read_once(self, path):
        data = real(self, path)
        if path == "gone.py":
            (space.repo / path).unlink()
        return data

    monkeypatch.setattr(Folder, "read", read_once)
    space.index({"a.py": "a = 1", "gone.py": "b = 2"})
    assert statuses(space)["gone.py"] == ("failed", "unreadable: No such file or directory")


def test_unchanged_content_is_not_parsed_again(space):
    assert "(2 parsed" in space.index({"a.py": "a = 1", "b.py": "b = 2"}).err
    assert "unchanged" in space.index().err
    assert "(0 parsed" in space.index({"b.py": None, "moved/b.py": "b = 2"}).err
    for entry in (space.lake / "cache/facts").rglob("*"):
        if entry.is_file():
            entry.write_bytes(b"damaged")
    assert "(2 parsed" in space.index({"a.py": "a = 3"}, "--files", "a.py").err
