"""Routes for the console: runs a visitor's SQL or Cypher within limits, and lists the schema and the cookbook."""

import time
from functools import cache
from itertools import groupby, takewhile
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.display import plain
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.query.dictionary import dictionary
from pipeline.query.guard.limits import Limits
from pipeline.query.guard.process import run_guarded
from pipeline.query.guard.slots import query_slot
from pipeline.query.reader import Reader
from pipeline.web.reader import Reading

router = APIRouter(tags=["console"])

Language = Literal["sql", "cypher"]

_ROWS, _CELLS, _LONGEST_CELL = 1_000, 20_000, 2_000
_EXACT_IN_JAVASCRIPT = 2**53


class Question(BaseModel):
    language: Language = "sql"
    text: str = Field(min_length=1, max_length=20_000)


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Any]] = Field(description="Up to 1,000 rows and 20,000 cells, each of up to 2,000 characters.")
    total: int
    seconds: float
    notes: list[str]


class Column(BaseModel):
    column: str
    type: str
    meaning: str | None


class Entry(BaseModel):
    kind: Literal["view", "macro"]
    name: str
    description: str | None
    columns: list[Column]


class Recipe(BaseModel):
    language: Language
    title: str
    text: str


class Reference(BaseModel):
    entries: list[Entry]
    recipes: list[Recipe]


@router.post("/query")
def query(reader: Reading, question: Question) -> Table:
    """One statement that only reads the lake, within 5 s, 10,000 rows and 256 MiB. Two may run at once."""
    started = time.monotonic()
    with query_slot():
        if question.language == "cypher":
            result, notes = _cypher(reader, question.text)
        else:
            result, notes = run_guarded(reader.lake, question.text, Limits()), []
    shown = result.rows[: min(_ROWS, _CELLS // max(1, len(result.columns)))]
    cells = [[_cell(value) for value in row] for row in shown]
    seconds = round(time.monotonic() - started, 3)
    return Table(columns=result.columns, rows=cells, total=len(result.rows), seconds=seconds, notes=notes)


@router.get("/reference")
def reference(reader: Reading) -> Reference:
    """Every view and macro, and the cookbook's queries."""
    return _reference(reader.lake)


def _cypher(reader: Reader, text: str) -> tuple[Result, list[str]]:
    from pipeline.query.cypher.compiler import compile_query  # its grammar is slow to load
    from pipeline.query.cypher.running import absent_names, run_cypher
    from pipeline.query.cypher.statement import PathLimits

    compiled = compile_query(text, {}, PathLimits())
    result = run_cypher(reader.lake, compiled, Limits())
    with reader.current() as connection:
        return result, [*compiled.notes, *absent_names(connection, compiled)]


def _cell(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, int) and abs(value) > _EXACT_IN_JAVASCRIPT:
        return str(value)
    return value if len(text := str(value)) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


@cache
def _reference(lake: Lake) -> Reference:
    """The schema is the same without any build, and quicker to make."""
    entries = []
    for _, group in groupby(dictionary(Connection(lake, [])).records(), lambda row: (row["kind"], row["name"])):
        own = list(group)
        entries.append(Entry(**own[0], columns=[Column(**row) for row in own if row["column"]]))
    recipes = []
    for file in [*sorted((SQL_FOLDER / "examples").glob("*.sql")), *sorted((SQL_FOLDER / "web").glob("*.cypher"))]:
        text = file.read_text(encoding="utf-8")
        comment = " ".join(line[3:] for line in takewhile(lambda line: line[:2] in ("--", "//"), text.splitlines()))
        title = "".join(comment.partition("?")[:2])
        recipes.append(Recipe(language="sql" if file.suffix == ".sql" else "cypher", title=title, text=text))
    return Reference(entries=entries, recipes=recipes)
