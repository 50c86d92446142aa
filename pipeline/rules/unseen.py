"""Writes the note that says what may hide a violation."""

from collections.abc import Collection

from pipeline.lake.connection import Connection
from pipeline.lake.statements import statement


def unseen(connection: Connection, repos: Collection[str]) -> list[str]:
    rows = connection.query(statement("rules/unseen"), {"repos": list(repos)}).rows
    listing = ", ".join(f"{what} ({count:,}, such as {example})" for what, count, example in rows)
    return [f"these may hide violations: {listing}; see the views `files` and `unresolved`"] if rows else []
