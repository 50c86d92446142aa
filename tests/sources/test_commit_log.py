import os
import shutil
import subprocess
from datetime import datetime

import pytest

import codelake
from pipeline.sources.commit_log import Log

TEXT = "".join(f"line {number}\n" for number in range(20))
CHANGES = "SELECT commit, change, path_in_commit, path, added, removed FROM file_changes"


@pytest.fixture
def compared(monkeypatch):
    """The commits that git was asked to compare with their parents."""
    asked, diffs = [], Log._diffs
    monkeypatch.setattr(Log, "_diffs", lambda log, commits, *more: asked.extend(commits) or diffs(log, commits, *more))
    return asked


def log_of(space, *flags):
    return [space.sql(f"FROM {table} ORDER BY ALL", *flags) for table in ("commits", "file_changes")]


def cold_log(space):
    lake, space.lake = space.lake, space.folder / "cold"
    space.index()
    rows = log_of(space)
    shutil.rmtree(space.lake)
    space.lake = lake
    return rows


def raw_commit(space, header, message):
    """Commit the same tree again, with a header that `git commit` would not write."""
    start = f"tree {space.git('rev-parse', 'HEAD^{tree}')}\nparent {space.git('rev-parse', 'HEAD')}\n"
    words = ["git", "-C", space.repo, "hash-object", "-t", "commit", "-w", "--literally", "--stdin"]
    made = subprocess.check_output(words, input=start.encode() + header + b"\n\n" + message).decode().strip()
    space.git("update-ref", "HEAD", made)
    return made


def test_changes_follow_their_file_through_renames_and_branches(space):
    first = space.commit({"a.py": "", "old.txt": TEXT, "gone.txt": "x\n", "back.txt": "y\n", "logo.png": b"\0"})
    space.git("branch", "side")
    moved = space.commit({"old.txt": None, "new.txt": TEXT + "z\n", "gone.txt": None, "back.txt": None})
    reused = space.commit({"old.txt": "other\n", "gone.txt": "w\n", "back.txt": "y\n"})
    space.git("checkout", "-q", "side")
    late = space.commit({"old.txt": "top\n" + TEXT}, "2024-02-01T00:00:00Z")
    space.git("checkout", "-q", "main")
    space.git("-c", "user.name=m", "-c", "user.email=m@example.test", "merge", "-q", "-s", "ours", "side")
    space.index()
    assert set(space.sql(CHANGES)) == {
        (first, "added", "a.py", "a.py", 0, 0),
        (first, "added", "logo.png", "logo.png", None, None),
        (first, "added", "old.txt", "new.txt", 20, 0),
        (moved, "renamed", "new.txt", "new.txt", 1, 0),
        (late, "modified", "old.txt", "new.txt", 1, 0),
        (reused, "added", "old.txt", "old.txt", 1, 0),
        (first, "added", "gone.txt", None, 1, 0),
        (moved, "deleted", "gone.txt", None, 0, 1),
        (reused, "added", "gone.txt", "gone.txt", 1, 0),
        (first, "added", "back.txt", "back.txt", 1, 0),
        (moved, "deleted", "back.txt", "back.txt", 0, 1),
        (reused, "restored", "back.txt", "back.txt", 1, 0),
    }
    assert space.sql("SELECT renamed_from FROM file_changes WHERE change = 'renamed'") == [("old.txt",)]
    assert space.sql("SELECT count(*), max(parents) FILTER (is_merge) FROM commits") == [(5, [reused, late])]
    space.index({}, "--skip-blame")
    assert log_of(space) == [[], []]


def test_only_new_commits_are_read_and_the_rows_are_a_cold_runs(space, compared):
    first = space.commit({"a.py": "a = 1\n"}, author="ann")
    dropped = space.commit({"b.txt": TEXT}, author="bob")
    space.index()
    space.git("reset", "-q", "--hard", first)
    space.git("reflog", "expire", "--expire=now", "--all")
    space.git("prune")
    pushed = space.commit({"c.txt": TEXT}, author="bob")
    space.index()
    mapped = space.commit({".mailmap": "Bob Lee <Lee@example.test> <bob@example.test>\n"}, author="ann")
    space.index({".mailmap": "Ann Ray <ann@example.test>\n"})
    assert sorted(compared) == sorted([first, dropped, pushed, mapped])
    authors = set(space.sql("SELECT author, author_email FROM commits"))
    assert authors == {("Ann Ray", "ann@example.test"), ("Bob Lee", "lee@example.test")}
    assert log_of(space) == cold_log(space)
    space.git("checkout", "-qf", pushed)
    compared.clear()
    space.index()
    assert compared == []
    assert set(space.sql("SELECT commit, author FROM commits")) == {(first, "ann"), (pushed, "bob")}


def test_odd_commits_and_settings_change_no_count_and_run_nothing(space):
    odd = ["tab\t:é\n.txt", os.fsdecode(b"\xff.txt")]
    space.commit({"a.py": "", ".gitattributes": "*.txt -diff\n", **dict.fromkeys(odd, "a\n"), "b.txt": TEXT})
    space.commit({"b.txt": None, "c.txt": TEXT})
    people = b"author Ren\xe9 <> %s +0000\ncommitter c <c@example.test> 86400 +0000"
    raw_commit(space, people % b"99999999999999999" + b"\nencoding latin1", b"Caf\xe9\n\nThe body.")
    raw_commit(space, people % b"never" + b"\ngpgsig x", b"Set DB_PASSWORD=hunter2hunter2")
    space.git("replace", "--graft", "HEAD~1")
    (space.repo / ".git/info/attributes").write_text("* diff=x\n")
    script = space.write({"run": f"#!/bin/sh\ntouch {space.folder}/ran\n"}, "tools") / "run"
    script.chmod(0o755)
    for name in ("diff.x.textconv", "diff.x.command", "diff.external", "gpg.program"):
        space.git("config", name, str(script))
    for name, value in {
        "diff.x.binary": "1",
        "diff.renames": "0",
        "log.showRoot": "0",
        "log.showSignature": "1",
    }.items():
        space.git("config", name, value)
    space.index()
    assert not (space.folder / "ran").exists()
    counts = space.sql("SELECT path, sum(added) FROM file_changes JOIN files USING (path) GROUP BY ALL")
    assert dict(counts) == {"a.py": 0, ".gitattributes": 1, odd[0]: 1, "\\udcff.txt": 1, "c.txt": 20}
    with codelake.connect(space.lake) as graph:
        rows = graph.sql("SELECT subject, author, authored_at, committed_at FROM commits ORDER BY subject").rows()
    noon, epoch = datetime(2024, 1, 1, 12), datetime(1970, 1, 2)
    assert rows == [
        ("Café", "René", None, epoch),
        *[("Change", "dev", noon, noon)] * 2,
        ("Set DB_PASSWORD=***", "Ren\ufffd", None, epoch),
    ]
    assert not any(b"hunter2" in file.read_bytes() for file in space.lake.rglob("*") if file.is_file())


def test_a_subfolder_has_every_commit_and_its_own_changes(space):
    space.write({})
    space.git("init", "-q", "-b", "main", "--object-format=sha256")
    first = space.commit({"app/a.py": "a = 1\n", "app2/b.txt": TEXT})
    space.commit({"app2/c.txt": "c\n"})
    third = space.commit({"app2/b.txt": None, "app/b.txt": TEXT})
    space.run("index", space.repo / "app")
    assert space.sql("SELECT count(*) FROM commits") == [(3,)]
    assert set(space.sql(CHANGES)) == {
        (first, "added", "a.py", "a.py", 1, 0),
        (third, "added", "b.txt", "b.txt", 20, 0),
    }


def test_missing_history_gives_a_note_and_no_false_count(space):
    first = space.commit({"a.py": "", "b.txt": "b\n"})
    second = space.commit({"b.txt": None})
    third = space.commit({"a.py": "a = 1\n"})
    blob = space.git("rev-parse", f"{first}:b.txt")
    file = space.repo / ".git/objects" / blob[:2] / blob[2:]
    file.rename(space.folder / "lost")
    assert "no line counts for 2 of the commits" in space.index().err
    added = "SELECT commit, sum(added) FROM file_changes GROUP BY ALL"
    assert dict(space.sql(added)) == {first: None, second: None, third: 1}
    (space.folder / "lost").rename(file)
    space.index()
    assert dict(space.sql(added)) == {first: 1, second: 0, third: 1}
    space.git("clone", "-q", "--depth=1", space.repo.as_uri(), space.folder / "thin")
    assert "no commit log: this is a shallow clone" in space.index({}, "--url", "thin", repo="thin").err
    assert space.sql("FROM commits WHERE repo = 'thin'") == []


def test_past_days_share_one_log_and_each_shows_its_own_part(space, compared):
    first = space.commit({"a.py": "", "old.txt": TEXT}, "2024-01-01T12:00:00Z")
    then = cold_log(space)
    space.commit({"old.txt": None, "new.txt": TEXT}, "2024-01-02T12:00:00Z")
    space.commit({"new.txt": TEXT + "z\n"}, "2024-01-03T12:00:00Z")
    compared.clear()
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-03")
    assert len(compared) == 3
    (stored,) = (space.lake / "past/file_changes").rglob("*.parquet")
    assert space.sql(f"SELECT count(*) FROM '{stored}'") == [(4,)]
    assert log_of(space, "--at", "2024-01-01") == then
    with codelake.connect(space.lake, at=first) as graph:
        assert graph.scan("file_changes").collect()["path"].sort().to_list() == ["a.py", "old.txt"]
    space.git("checkout", "-q", "--orphan", "fresh")
    space.commit({})
    space.index()
    space.run("gc")
    space.run("verify")
    paths = "SELECT path, count(*) FROM file_changes WHERE path LIKE '%.txt' GROUP BY ALL"
    moments = ("2024-01-02", "2024-01-03", "current")
    assert [space.sql(paths, "--at", at) for at in moments] == [[("new.txt", count)] for count in (2, 3, 1)]
