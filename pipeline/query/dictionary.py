"""Builds the data dictionary from the table registry and the catalog's comments, as rows or as docs/schema.md."""

import re
from collections.abc import Iterator
from itertools import groupby

from pipeline.lake.connection import Connection, Result
from pipeline.lake.schema import TABLES
from pipeline.lake.statements import statement
from pipeline.lake.table import BUILD
from pipeline.query.markdown import code, table

_SIGNATURE = re.compile(r"CREATE OR REPLACE MACRO ((\w+)\(.*?\))\s+AS\b", re.DOTALL)
_HEAD = """# Schema

`codelake schema > docs/schema.md` writes this page from the table registry and the catalog's comments.
[SQL and Python](sql.md) shows how to use it. A type with `?` may be null in a stored table.
[Compatibility](compatibility.md) says which macros are public; the others are their building blocks.
"""


def dictionary(connection: Connection) -> Result:
    """A row for each column of each view, and for each macro."""
    return connection.query(statement("questions/dictionary"))


def schema_page(connection: Connection) -> Iterator[str]:
    rows = dictionary(connection).records()
    views = {name: list(columns) for name, columns in groupby(rows, lambda row: row["name"])}
    yield _HEAD
    yield "## Views\n"
    listed = {name: columns for name, columns in views.items() if columns[0]["kind"] == "view"}
    yield from table(("view", "holds"), ((f"[{name}](#{name})", own[0]["description"]) for name, own in listed.items()))
    yield "## Macros\n"
    definitions = "\n".join(text for _, text in connection.catalog.statements(connection.catalog.names(), set()))
    signatures = {name: " ".join(text.split()) for text, name in _SIGNATURE.findall(definitions)}
    macros = (row for row in rows if row["kind"] == "macro")
    yield from table(("macro", "gives"), ((code(signatures[row["name"]]), row["description"]) for row in macros))
    yield "## Columns\n"
    for name, columns in listed.items():
        yield f"### {name}\n"
        yield f"{columns[0]['description']}{_storage(name)}\n"
        stored = TABLES[name].columns if name in TABLES else ()
        nullable = {column.name for column in stored if column.nullable}
        yield from table(("column", "type", "meaning"), (_column(row, nullable) for row in columns))


def _column(row: dict[str, str], nullable: set[str]) -> tuple[str, str, str]:
    return code(row["column"]), code(row["type"] + "?" * (row["column"] in nullable)), row["meaning"]


def _storage(view: str) -> str:
    folders = [
        code(f"tables/{stored.name}") + (" (each build)" if stored.scope == BUILD else f" (layer {code(stored.scope)})")
        for stored in sorted(TABLES.values(), key=lambda stored: stored.name != view)
        if stored.view == view
    ]
    if not folders:
        return ""
    key = ", ".join(map(code, TABLES[view].key))
    return f"\nStored in {', '.join(folders)}." + (f" Key: {key}." if key else "")
