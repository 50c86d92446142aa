"""Damage to the cache costs only time, and `verify` sees damage to what readers need."""

import os
import shutil
from random import Random

import duckdb
import pytest

from pipeline.lake.lake import Lake
from tests.workspace import DIGEST

FILES = {
    "pay.py": "def charge(): ...\ndef refund(): ...\n",
    "cart.py": "from pay import charge\nTOKEN = 'constant'\ndef checkout():\n    charge()\n",
}
HISTORY = ("snapshots", "refs", "edge_events", "timings", "hotspots", "nodes_at('2024-01-02')", "nodes")


@pytest.fixture
def two_days(space):
    space.commit(FILES)
    space.commit({"more.py": "import pay\npay.refund()\n"}, "2024-01-02T12:00:00+00:00")
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
    return space


def problems(space):
    outcome = space.attempt("verify", "--format", "csv")
    return outcome.code, [line.split(",")[:2] for line in outcome.out.splitlines()[1:]]


def test_no_changed_byte_of_the_cache_changes_a_row(space):
    random, cache = Random(0), space.lake / "cache"
    space.commit(FILES)
    space.index()
    sound = space.sql(DIGEST)
    for _ in range(12):
        entries = [file for file in cache.rglob("*") if file.is_file()]
        assert {"answers", "facts", "blame"} <= {file.relative_to(cache).parts[0] for file in entries}
        for file in random.sample(sorted(entries), 4):
            data = bytearray(file.read_bytes())
            data[random.randrange(len(data))] ^= 1
            file.write_bytes(data)
        for stored in ("tables", "builds", "refs"):
            shutil.rmtree(space.lake / stored)
        space.index()
        assert space.sql(DIGEST) == sound


def test_the_cache_is_private_also_where_it_was_not(space, monkeypatch):
    for _ in range(2):
        space.index(FILES)
        assert (space.lake / "cache").stat().st_mode & 0o777 == 0o700
        (space.lake / "cache").chmod(0o755)
    another = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: another)
    assert Lake.open(space.lake).cache.name == f"cache-{another}"


@pytest.mark.parametrize(
    "damage", [lambda text: text[: len(text) // 2], lambda text: b"", lambda text: text.replace(b"<>", b"= ")]
)
def test_verify_sees_a_damaged_catalog(space, damage):
    space.index(FILES)
    catalog = space.lake / "catalog.sql"
    catalog.write_bytes(damage(catalog.read_bytes()))
    assert problems(space) == (3, [["catalog.sql", "damaged"]])
    space.run("gc")
    assert problems(space) == (0, [])


def test_verify_sees_a_catalog_that_shows_an_earlier_build(space):
    space.index(FILES)
    earlier = (space.lake / "catalog.sql").read_bytes()
    space.index({"new.py": "x = 1\n"})
    (space.lake / "catalog.sql").write_bytes(earlier)
    assert problems(space) == (3, [["catalog.sql", "damaged"]])


def test_verify_tells_a_lost_current_ref_from_none(two_days):
    assert problems(two_days) == (0, [])
    two_days.index()
    (two_days.lake / "refs/shop/current.json").unlink()
    for _ in ("the catalog still names it", "the catalog was written again"):
        assert problems(two_days) == (3, [["refs/shop/current.json", "missing"]])
        two_days.run("gc")


@pytest.mark.parametrize(("text", "words"), [("", "is damaged"), ("\0\0", "is damaged"), ("7\n", "upgrade codelake")])
def test_a_damaged_format_file_is_not_a_newer_format(space, text, words):
    space.index(FILES)
    (space.lake / "format").write_text(text)
    refused = space.attempt("status")
    assert refused.code == 3 and words in refused.err


@pytest.mark.parametrize("url", ["s3://", "s3:///lake", "gs://me:secret@bucket", "https://example.test/lake"])
def test_a_url_does_not_become_a_local_folder(space, monkeypatch, url):
    monkeypatch.chdir(space.write(FILES))
    space.lake = url
    refused = space.attempt("index")
    assert refused.code == 2 and "secret" not in refused.err
    assert sorted(os.listdir()) == sorted(FILES)


def test_folders_above_the_lake_are_not_partitions(two_days):
    two_days.index()
    queries = [f"FROM {view} ORDER BY ALL" for view in ("nodes", "edge_events", "nodes_at('2024-01-01')")]
    before = list(map(two_days.sql, queries))
    above = two_days.folder / "repo=other/build=other/path=other"
    above.mkdir(parents=True)
    two_days.lake = two_days.lake.rename(above / "lake")
    assert all(before) and list(map(two_days.sql, queries)) == before


def test_a_saved_catalog_fails_in_another_folder_and_is_never_empty(two_days, monkeypatch):
    two_days.index()
    monkeypatch.chdir(two_days.lake)
    with duckdb.connect(two_days.folder / "saved.duckdb") as db:
        db.execute((two_days.lake / "catalog.sql").read_text())
        assert all(db.sql(f"FROM {view}").fetchall() for view in HISTORY)
    monkeypatch.chdir(two_days.folder)
    for view in HISTORY:
        with duckdb.connect("saved.duckdb") as db, pytest.raises(duckdb.IOException):
            db.sql(f"SELECT count(*) FROM {view}").fetchall()
