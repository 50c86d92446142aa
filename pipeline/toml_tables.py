"""Changes the tables of a TOML document, and keeps the comments that stand above the next table.

tomlkit counts those comments as the end of the table before. It would add keys after them, and delete them with it.
"""

from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import Comment, InlineTable, Table, Whitespace

Tables = MutableMapping[str, Any]


def section(document: Tables, name: str) -> Tables:
    """The table that holds the tables `[name.*]`. It is added if there is none."""
    if name not in document:
        document[name] = tomlkit.table(is_super_table=True)
    found: Tables = document[name]
    return found


def set_table(tables: Tables, name: str, values: Mapping[str, Any], before: Mapping[str, Any] | None) -> None:
    """Add a table. If it has the values `before`, write only the keys that differ, so that the rest stays as typed."""
    if before is None:
        table: Any = tomlkit.inline_table() if isinstance(tables, InlineTable) else tomlkit.table()
        table.update(values)
        tables[name] = table
        return
    table = tables[name]
    ending = _take_ending(table) if values.keys() - before.keys() else ""
    for key in before.keys() - values.keys():
        del table[key]
    for key, value in values.items():
        if before.get(key) != value:
            table[key] = value
    if ending:
        table.add(tomlkit.ws(ending))


def remove_table(tables: Tables, name: str) -> None:
    ending = _take_ending(tables.get(name))
    if "#" in ending:
        tables[name] = tomlkit.table(is_super_table=True).add(tomlkit.ws(ending))  # it has no header
    else:
        tables.pop(name, None)


def _take_ending(table: object) -> str:
    """Take the comments and blank lines after a table's last key out of it, and return their text."""
    body = table.value.body if isinstance(table, Table) else []
    ending = ""
    while body and isinstance(body[-1][1], Comment | Whitespace):
        ending = body.pop()[1].as_string() + ending
    return ending
