import io
import subprocess
import sys
from importlib.metadata import version
from unittest import mock

import pytest

from tests.workspace import COMMAND


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["index", "/no/such/folder"], 3, "does not exist"),
        (["index", "{repo}", "--repo", "../x"], 2, "cannot be a repository name"),
        (["index", "{repo}", "--repo", "twin"], 2, "already has the URL"),
        (["index", "{repo}", "--edge-types", "cals"], 2, "unknown edge type"),
        (["index", "{repo}", "--files", "../x.py"], 2, "outside"),
        (["index", "{repo}", "--commit", "HEAD"], 2, "no commit"),
        (["sql", "SELEC 1"], 2, "syntax error"),
        (["sql", "SELECT nope FROM nodes"], 2, "nope"),
    ],
)
def test_a_mistake_gets_one_line_and_its_exit_code(space, words, code, cause):
    space.index({"a.py": "a = 1"})
    outcome = space.attempt(*(word.format(repo=space.repo) for word in words))
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1)
    assert cause in outcome.err


def test_reading_creates_no_lake(space):
    assert space.attempt("status").code == 3
    assert not space.lake.exists()


def test_a_folder_with_other_files_is_not_taken_for_a_lake(space):
    space.lake = space.write({"a.py": "a = 1"})
    assert space.attempt("index", space.repo).code == 3
    assert [file.name for file in space.repo.iterdir()] == ["a.py"]


def test_formats_keep_text_as_text(space):
    space.index({"a.py": "a = 1"})
    query = "SELECT '=cmd()' AS text, -1 AS number, chr(27) || '[2J' AS escape, [1] AS list, 'nan'::DOUBLE AS nan"
    assert space.rows("sql", query) == [{"text": "=cmd()", "number": -1, "escape": "\x1b[2J", "list": [1], "nan": None}]
    assert space.run("sql", query, "--format", "csv").out.splitlines()[1].startswith("'=cmd(),-1,")
    assert "\x1b" not in space.run("sql", query).out
    assert len(space.rows("sql", "FROM range(20000)")) == 20_000


def imported_by(*words):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *words]
    return {line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()}


def test_the_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "pipeline.cli.app" in imported
    assert not imported & {"polars", "duckdb", "dagster", "numpy"}


def test_an_unchanged_run_imports_nothing_heavy(space):
    space.commit({"a.py": "a = 1"})
    space.index()
    imported = imported_by("index", space.repo, "--lake", space.lake)
    assert "pipeline.indexing" in imported
    assert not imported & {"polars", "duckdb", "dagster", "numpy"}


def test_an_error_that_quotes_its_input_stays_one_line(space):
    (proof := space.folder / "proof.json").write_text('{"a\\nb": 1}')
    outcome = space.attempt("verify", "--proof", proof, "--snapshot", "0" * 64)
    assert (outcome.code, outcome.err.count("\n")) == (3, 1)


def test_the_release_is_named():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"codelake {version('codelake')}\n"


def test_sql_from_stdin_is_text_within_a_limit(space):
    space.index({"a.py": "a = 1"})
    for given, code, said in (
        ("SELECT 'å' AS letter".encode("utf-16"), 0, "å"),
        (b"SELECT\0", 3, "cannot read stdin: binary"),
        (b" " * (8 * 2**20 + 1), 4, "stdin is larger than 8 MiB"),
    ):
        with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(given))):
            outcome = space.attempt("sql", "-")
        assert outcome.code == code and said in outcome.out + outcome.err
