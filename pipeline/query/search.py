"""Finds the definitions that best match some words."""

from pipeline.lake.connection import Connection, Result


def search(connection: Connection, text: str, limit: int = 20) -> Result:
    return connection.query("FROM search($text, max_rows := $limit)", {"text": text, "limit": limit})
