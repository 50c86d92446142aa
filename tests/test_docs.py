"""The manual stays true: its SQL runs, its links lead somewhere, and it names every command."""

import contextlib
import re
from pathlib import Path

import pytest
import typer.main

from pipeline.cli.app import build_app
from pipeline.cli.reference import reference_page
from tests.compatibility.surface import commands
from tests.workspace import Workspace

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))}
QUERIES = {
    f"{page.stem}-{number}": query
    for page, text in PAGES.items()
    for number, query in enumerate(re.findall(r"```sql\n(.*?)```", text, re.DOTALL))
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("docs"))
    space.commit({"a.py": "def a(): ...\n", "old.py": "def b(): ...\n"}, "2025-03-01T12:00:00+00:00")
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2025-03-01", "--to", "2025-03-01")
    space.commit({"old.py": None})
    space.index()
    space.index({"b.py": "from a import a\n\na()\n"})
    return space


@pytest.mark.parametrize("name", QUERIES)
def test_sql_runs(lake, name):
    outcome = lake.attempt("sql", "\n" + QUERIES[name])
    assert (outcome.code, outcome.err) == (0, "")


def test_the_python_of_the_sql_page_runs_and_both_ways_agree(lake, tmp_path):
    (tmp_path / ".codelake").symlink_to(lake.lake)
    names = {}
    with contextlib.chdir(tmp_path):
        for block in re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs/sql.md"], re.DOTALL):
            exec(block, names)
        past = names["then"].collect()
    assert names["calls"].rows() == lake.sql("SELECT repo, count(*) FROM calls GROUP BY ALL") == [("shop", 1)]
    then = lake.sql("SELECT edge_hash FROM edges WHERE edge_type <> 'authored_by' ORDER BY ALL", "--at", "2025-03-01")
    assert "valid_from" in past
    assert sorted(past.select("edge_hash").rows()) == then != []


def test_the_schema_page_is_what_the_registry_generates(space):
    assert PAGES[ROOT / "docs/schema.md"] == space.run("schema").out, "run: codelake schema > docs/schema.md"


def test_the_command_reference_is_what_the_commands_generate():
    assert PAGES[ROOT / "docs/cli.md"] == reference_page(), "run: python -m pipeline.cli.reference > docs/cli.md"


def test_every_view_column_and_macro_is_described(space):
    rows = space.rows("schema")
    assert {row["kind"] for row in rows} == {"view", "macro"}
    assert [row for row in rows if not row["description"] or (row["column"] and not row["meaning"])] == []


def test_every_command_has_help_and_is_in_the_manual():
    manual = "\n".join(text for page, text in PAGES.items() if page.name != "cli.md")
    for name, command in commands(typer.main.get_command(build_app())):
        assert command.help, name
        assert name in manual or f"`{name.removeprefix('codelake ')}`" in manual, name
        assert all(parameter.help for parameter in command.params), name


def test_links_lead_somewhere_and_the_readme_reaches_every_page():
    links = {
        page: {
            (page.parent / link).resolve()
            for link in re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text))
        }
        for page, text in PAGES.items()
    }
    assert [link for found in links.values() for link in found if not link.exists()] == []
    assert set(PAGES) - links[ROOT / "README.md"] == {ROOT / "README.md"}
