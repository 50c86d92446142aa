"""How a table is declared. Writers, validation, the catalog and the schema page all read this."""

from dataclasses import dataclass
from typing import NamedTuple

BUILD = "build"


class Column(NamedTuple):
    name: str
    type: str  # as DuckDB spells it
    description: str
    nullable: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()  # unique, if given
    scope: str = BUILD  # part of every build, or else of the layers of this name
    joins_view: str | None = None  # its rows appear in that table's view, which has the same columns
    has_history: bool = False  # there is a view `<name>_history`

    @property
    def view(self) -> str:
        return self.joins_view or self.name

    def extension(self, name: str, description: str, scope: str) -> "Table":
        """A table of a layer that adds rows to this table's view."""
        return Table(name, description, self.columns, self.key, scope, self.name)
