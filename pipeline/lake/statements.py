"""A name such as `questions/chain` in; the text of that file under `sql/` out."""

from functools import cache

from pipeline.lake.catalog import SQL_FOLDER


@cache
def statement(name: str) -> str:
    return (SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8")
