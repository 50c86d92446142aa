"""Finds the symbols that had a name on any built day."""

from typing import Any

from pipeline.lake.connection import Connection
from pipeline.lake.statements import statement


def once_named(connection: Connection, name: str) -> list[dict[str, Any]]:
    """Each with the last `day` that has it, the latest first. `name` may also be a hash, or `path::symbol`."""
    return connection.query(connection.catalog.expand(statement("questions/once_named")), {"name": name}).records()
