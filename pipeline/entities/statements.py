"""The SQL of `sql/entities`, by name."""

from functools import cache

from pipeline.lake.catalog import SQL_FOLDER

PRECOMPUTED_DEPTH = 3


@cache
def statement(name: str) -> str:
    return (SQL_FOLDER / "entities" / f"{name}.sql").read_text(encoding="utf-8")
