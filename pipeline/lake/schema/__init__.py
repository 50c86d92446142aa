"""The table registry: every `TABLES` tuple of the modules in this folder."""

import pkgutil
from importlib import import_module

from pipeline.identity import key
from pipeline.lake.table import BUILD, Table

TABLES: dict[str, Table] = {
    table.name: table
    for module in pkgutil.iter_modules(__path__)
    for table in import_module(f"{__name__}.{module.name}").TABLES
}


def tables_of(scope: str = BUILD) -> list[Table]:
    return [table for table in TABLES.values() if table.scope == scope]


def registry_key() -> str:
    """A hash of the tables' names. A part that was written under the same has them all, and no reader need ask."""
    return key(*sorted(TABLES))[:12]
