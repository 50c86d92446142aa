"""Reading OSV records from folders and zips, and merging them with those of earlier loads."""

import json
import zipfile

import pytest

from pipeline.advisories import files
from tests.advisories.records import record

FLASK = record("PY-1", "PyPI", "flask", "1.10", summary="Café")
AS_YAML = """\
id: PY-1
modified: 2024-01-01T00:00:00Z
summary: Café
affected:
- package: {ecosystem: PyPI, name: flask}
  ranges:
  - type: ECOSYSTEM
    events: [introduced: 0, fixed: 1.10]
"""
FIXES = "SELECT advisory, ranges ->> '$[0].events[1].fixed' FROM advisory_packages ORDER BY ALL"


@pytest.fixture
def load(space):
    space.run("source", "add", space.write({"a.py": ""}))

    def load(folder, records, *flags):
        return space.attempt("advisories", "load", space.write(records, folder), *flags)

    return load


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", FLASK.replace("\n", "\r\n").encode("utf-8-sig")),
        ("A.JSON", FLASK.encode("utf-16")),
        ("a.json", f"// saved\n[{FLASK},]".encode()),
        ("a.json", f'{{"vulns": [{FLASK}]}}'.encode()),
        ("a.yaml", AS_YAML.encode()),
    ],
)
def test_a_record_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / "clean.json").write_text(FLASK)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr(f"osv/{name}", content)
        archive.writestr(f"__MACOSX/osv/._{name}", b"\0\5")
    reading = files.Reading()
    saved, clean = reading.records(tmp_path)
    assert (saved, reading.broken) == (clean, [])


def test_loads_add_up_and_the_later_version_of_a_record_stays(space, load):
    newer = record("PY-1", "PyPI", "flask", "2.0", modified="2024-06-01T00:00:00+02:00")
    assert load("first", {"a.json": newer, "b.json": record("PY-2", "PyPI", "click", "8")}).code == 0
    assert load("second", {"a.json": FLASK, "c.json": record("JS-1", "npm", "ms", "2.0.0")}).code == 0
    assert space.sql(FIXES) == [("JS-1", "2.0.0"), ("PY-1", "2.0"), ("PY-2", "8")]
    assert (
        load(
            "third", {"b.json": json.dumps({"id": "PY-2", "modified": "2025-01-01T00:00:00Z", "withdrawn": "2025"})}
        ).code
        == 0
    )
    assert space.sql(FIXES) == [("JS-1", "2.0.0"), ("PY-1", "2.0")]
    assert load("second", {}, "--replace").code == 0
    assert space.sql(FIXES) == [("JS-1", "2.0.0"), ("PY-1", "1.10")]


def test_a_broken_file_is_named_and_costs_only_itself(space, load, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    broken = {
        "cut.json": FLASK[:60],
        "odd.json": '{"id": "X", "affected": 3}',
        "deep.json": "[" * 5000,
        "huge.json": b" " * 2**21,
        "all.zip": "<html>",
    }
    outcome = load("osv", {"a.json": FLASK, "index.json": '[{"id": "PY-1"}]', **broken})
    assert (outcome.code, [name for name in broken if name not in outcome.err]) == (3, [])
    assert "hold no OSV record: 1" in outcome.err
    assert space.sql(FIXES) == [("PY-1", "1.10")]
    for refused in (
        load("osv", {"a.json": FLASK.replace("PY-1", "PY-2")}, "--replace"),
        load("empty", {}, "--replace"),
    ):
        assert refused.code == 3
    assert space.sql(FIXES) == [("PY-1", "1.10")]
