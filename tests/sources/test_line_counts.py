import shutil

import pytest

from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from pipeline.sources import line_counts, tree

LINES = "SELECT path, lines FROM files"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


@pytest.fixture
def opened(monkeypatch):
    """The files that were opened on disk. Their timestamps count as settled at once."""
    paths, head = [], tree.Folder.head
    monkeypatch.setattr(tree, "_SETTLE_NANOSECONDS", 0)
    monkeypatch.setattr(tree.Folder, "head", lambda folder, path, size: paths.append(path) or head(folder, path, size))
    return paths


def test_every_text_file_has_its_lines_and_is_read_once(space, monkeypatch, opened):
    monkeypatch.setattr(line_counts, "MAX_BYTES", 5 * 2**20)
    files = {
        "a.py": (b"a = 1\r\nb = 2", 2),
        "empty.txt": (b"", 0),
        "old_mac.txt": (b"a\rb\r", 1),
        "wide.txt": ("\u010a\n\u0a0a\n".encode("utf-16"), 2),
        "Main.groovy": (b"def main() {}\n\n", 2),
        "oversized.py": (b"#" * 2**22 + b"\n\n", 2),
        "huge.csv": (b"\n" * 6 * 2**20, None),
        "logo.png": (b"\x89PNG\0\n" * 9000, None),
        "model.bin": (POINTER.encode(), None),
        "ignored.txt": (b"a\n", None),
    }
    space.index({path: content for path, (content, _) in files.items()}, "--exclude", "ignored.txt")
    assert dict(space.sql(LINES)) == {path: lines for path, (_, lines) in files.items()}
    assert space.sql("SELECT language FROM files WHERE path = 'Main.groovy'") == [("groovy",)]
    opened.clear()
    assert "unchanged" in space.index({}, "--exclude", "ignored.txt").err
    assert opened == []


def test_an_edited_readme_makes_another_build_but_no_answer_stale(space):
    head = space.commit({"a.py": "a = 1\n", "README.md": "a\n", "run.bat": "a\n", "data.csv": POINTER})
    space.index({"run.bat": b"a\r\n", "data.csv": "1\n"})  # as a checkout may write them
    assert read_ref(Lake.open(space.lake), "shop").commit == head
    space.write({"README.md": "a\nb\n"})
    assert space.run("sql", LINES).err == ""
    space.index()
    assert read_ref(Lake.open(space.lake), "shop").commit is None
    assert (dict(space.sql(LINES))["README.md"], dict(space.sql(LINES, "--at", head))["README.md"]) == (2, 1)


def test_a_partial_clone_may_lack_the_files_that_no_extractor_reads(space):
    space.commit({"a.csv": "1\n" * 5000, "b.py": "b = 1\n", "c.csv": "2\n" * 5000, "d.txt": "d\n"})
    space.git("config", "uploadpack.allowFilter", "true")
    space.git("clone", "-q", "--bare", "--filter=blob:limit=1k", space.repo.as_uri(), space.folder / "thin")
    shutil.rmtree(space.repo)
    assert "no commit log: this is a partial clone" in space.run("index", space.folder / "thin").err
    assert dict(space.sql(LINES)) == {"a.csv": None, "b.py": 1, "c.csv": None, "d.txt": 1}
