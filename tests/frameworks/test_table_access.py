"""Which code reads or writes which table. In `table_access.txt`, a comment lists all that its line does."""

import re
from pathlib import Path

import pytest

from tests.workspace import Workspace, files_in

FILES = files_in(Path(__file__).with_name("table_access.txt").read_text())
FOUND = """
SELECT path, line, access[1] || ':' || table_name FROM table_access
UNION ALL SELECT path, start_line, 'hook' FROM entry_points JOIN nodes USING (node_hash)
WHERE reason = 'hook' AND framework IN ('sqlalchemy', 'typeorm', 'jpa', 'entity_framework', 'gorm')
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("tables"))
    space.index({path: text.encode() for path, text in FILES.items()}, "--skip-blame")
    assert space.sql("FROM quarantine") == []
    return space


@pytest.fixture(scope="module")
def rows(shop):
    return shop.sql(FOUND)


@pytest.mark.parametrize("file", FILES)
def test_each_line_reads_and_writes_what_it_says(rows, file):
    notes = ((number, line.partition(" ==> ")[2]) for number, line in enumerate(FILES[file].split("\n"), 1))
    expected = {(number, use) for number, note in notes for use in note.removesuffix("-->").split()}
    assert {(line, use) for path, line, use in rows if path == file} == expected


def test_the_edges_to_tables_agree_with_the_view(shop):
    edges = "SELECT source_hash, target_hash FROM edges JOIN nodes ON node_hash = target_hash"
    edges = shop.sql(f"{edges} WHERE edge_type = 'depends_on' AND kind = 'table'")
    assert set(edges) == set(shop.sql("SELECT node_hash, target_hash FROM table_access"))
    assert shop.sql("FROM table_access ANTI JOIN nodes USING (node_hash, symbol)") == []


def test_a_table_of_unknown_name_is_unresolved(shop):
    assert shop.sql("SELECT path, reason FROM unresolved WHERE name = 'table'") == [("store.go", "dynamic_value")]


def test_the_manuals_query_lists_the_writers(shop):
    manual = (Path(__file__).parents[2] / "docs/tables.md").read_text()
    [query] = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert ("carts", ["Empty"], ["Cart"]) in [tuple(row) for row in shop.sql(query)]
