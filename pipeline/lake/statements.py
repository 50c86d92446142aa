"""Loads SQL statements from `sql/` by name, such as `questions/chain`."""

from functools import cache

from pipeline.lake.catalog import SQL_FOLDER


@cache
def statement(name: str) -> str:
    return (SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8")
