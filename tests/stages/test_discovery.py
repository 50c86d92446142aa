import os

import pytest

from extractors.registry import MAX_FILE_BYTES

CODE = "def run(): ...\n"


def reasons(space):
    return dict(space.sql("SELECT path, reason FROM files"))


def indexed(space):
    return {path for (path,) in space.sql("SELECT path FROM files WHERE status = 'indexed' AND path LIKE '%.py'")}


def test_pruned_folders_are_listed_with_their_reason(space):
    pruned = ["build", ".tox", "vendor", "app/third_party", "app/node_modules", "lib/dist"]
    kept = ["app/build", "staging", ".github", "lib"]
    files = {f"{folder}/copy/a.py": CODE for folder in pruned} | {f"{folder}/a.py": CODE for folder in kept}
    space.index(files | {"lib/setup.py": "", "notes.bin": "?"})
    assert indexed(space) == {f"{folder}/a.py" for folder in kept} | {"lib/setup.py"}
    assert all(reasons(space)[f"{folder}/"] for folder in pruned)
    assert "no extractor" in reasons(space)["notes.bin"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignore_files_apply_below_their_folder(space, encoding):
    files = dict.fromkeys(["a.auto.py", "x/a.auto.py", "x/out/a.py", "out/a.py", "own.py", "flag.py"], CODE)
    ignores = {".gitignore": "*.auto.py\r\n\\\r\n", "x/.gitignore": "!a.auto.py\nout/\n", ".codelakeignore": "own.py"}
    space.index(files | {path: text.encode(encoding) for path, text in ignores.items()}, "--exclude", "flag.py")
    assert indexed(space) == {"x/a.auto.py", "out/a.py"}
    assert reasons(space)["x/out/"] == "ignored by x/.gitignore"
    space.index({}, "--no-gitignore")
    assert indexed(space) == set(files) - {"own.py"}


def test_links_and_special_files_are_never_followed(space):
    outside = space.write({"secret.py": CODE}, "outside")
    space.write({"a.py": CODE, "huge.py": b"#" * (MAX_FILE_BYTES + 1)})
    (space.repo / "loop").symlink_to(space.repo)
    (space.repo / "out.py").symlink_to(outside / "secret.py")
    os.mkfifo(space.repo / "pipe.py")
    space.index()
    assert reasons(space) == {
        "a.py": None,
        "huge.py": "oversized: over 4 MiB",
        "loop": "symbolic link",
        "out.py": "symbolic link",
        "pipe.py": "not a regular file",
    }


def test_odd_paths_work(space):
    space.lake = space.folder / "it's a [lake], é=1"
    path = 'dossier d\'été/"a b".py'
    space.index({path: CODE, os.fsdecode(b"bad\xff.py"): CODE}, repo="my repo")
    assert space.sql("SELECT repo, path FROM nodes WHERE name = 'run'") == [("my-repo", path)]
    assert "its name is not UTF-8" in reasons(space).values()


def test_only_an_exact_commit_gets_a_commit_ref(space):
    commit = space.commit({"a.py": CODE, "b.py": CODE})
    for change in ({"a.py": "x = 1\n"}, {"a.py": CODE, "b.py": None}, {"b.py": CODE, "c.py": CODE}):
        space.index(change)
        assert space.rows("status")[0]["commit"] is None
    space.index({"c.py": None})
    assert space.rows("status")[0]["commit"] == commit


def test_url_has_no_credentials(space):
    space.commit({"a.py": CODE})
    space.git("remote", "add", "origin", "https://user:hunter2@example.test/team/shop.git")
    space.index()
    assert space.rows("status")[0]["url"] == "example.test/team/shop"
    assert not any(b"hunter2" in file.read_bytes() for file in space.lake.rglob("*") if file.is_file())
