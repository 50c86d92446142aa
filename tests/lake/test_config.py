import pytest

from pipeline.errors import InputError
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake
from pipeline.lake.layout import CONFIG


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[sources.a]\nlocation = "C:\\Users\\me"', "single quotes"),
        ('[sources.a]\nlocation = "D:\\shop"', "single quotes"),
        ("[sources.a]\nlocation = “shop”", "curly quotes"),
        ("[retention]\ndays =\xa01", "no-break space"),
        ("[retention]\n\ufeff[schedule]", "byte order mark"),
        ("[retention]\ndays = " + "9" * 5000, "digits"),
        ("a = " + "[" * 20_000, "too deeply"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, text, cause):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / CONFIG).write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        read_config(lake)


def test_a_folder_in_place_of_the_file(tmp_path):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / CONFIG).unlink(missing_ok=True)
    (lake.root / CONFIG).mkdir()
    with pytest.raises(InputError, match="Is a directory"):
        read_config(lake)


@pytest.mark.parametrize("ignored", [None, "notes.txt"])
def test_a_checkout_that_holds_the_settings_is_a_lake(space, ignored):
    space.commit({"a.py": "def pay(): ...\n"})
    files = {"codelake.toml": '[sources.shop]\nlocation = "../shop"\n', "README.md": ""}
    space.commit(files | ({".gitignore": ignored} if ignored else {}), repo="lake")
    assert [row["repo"] for row in space.rows("source", "list")] == ["shop"]
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
    space.index()
    space.write({"new.md": "", "notes.txt": ""}, "lake")
    seen = {line.split()[-1] for line in space.git("status", "--short", repo="lake").splitlines()}
    assert seen == {".gitignore", "new.md", "notes.txt"} - {ignored}


def test_a_checkout_with_a_folder_that_gc_would_sweep_is_refused(space):
    space.write({"codelake.toml": "", "work/plans/2026/q1.md": "ours"}, "lake")
    outcome = space.attempt("gc")
    assert outcome.code == 3 and "`work`" in outcome.err
    assert (space.lake / "work/plans/2026/q1.md").read_text() == "ours"
