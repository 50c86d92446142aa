"""Routes for the console: runs a visitor's SQL or Cypher within limits, and lists the schema and the cookbook."""

import time
from functools import cache, partial
from itertools import groupby, takewhile
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import AfterValidator, BaseModel, Field

from pipeline.display import as_text, is_beyond_json, plain
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.query.dictionary import dictionary
from pipeline.query.guard import download
from pipeline.query.guard.limits import Limits
from pipeline.query.guard.process import run_apart, run_guarded
from pipeline.query.guard.slots import query_slot
from pipeline.query.reader import Reader
from pipeline.web.plots import Plot, plot_of, rows_on
from pipeline.web.reader import Reading, without_nul

router = APIRouter(tags=["console"])

Language = Literal["sql", "cypher"]

_ROWS, _CELLS, _LONGEST_CELL = 1_000, 20_000, 2_000
_EXACT_IN_JAVASCRIPT = 2**53
_MEDIA_TYPES = {"csv": "text/csv", "tsv": "text/tab-separated-values", "parquet": "application/vnd.apache.parquet"}


class Statement(BaseModel):
    language: Language = "sql"
    text: str = Field(min_length=1, max_length=20_000)
    at: Annotated[str, AfterValidator(without_nul)] = Field("", max_length=500, description="As `--at` takes it.")


class Question(Statement):
    cut: bool = Field(False, description="Past 10,000 rows, give the first ones and `is_cut` instead of an error.")
    on: str = Field("", max_length=50, description="Give only the rows of this one of the plot's `days`.")


class Download(Statement):
    format: download.Format


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Any]] = Field(description="Up to 1,000 rows and 20,000 cells, each of up to 2,000 characters.")
    total: int
    seconds: float
    notes: list[str]
    is_cut: bool = Field(description="Whether it has more rows than `total`.")
    plot: Plot | None = Field(description="Of all rows, if one column has dates and another has numbers.")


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
    started, limits = time.monotonic(), Limits(cuts_rows=question.cut)
    with query_slot():
        if question.language == "cypher":
            result, notes = _cypher(reader, question, limits)
        else:
            result, notes = run_guarded(reader.lake, question.text, limits, reader.past_refs(question.at)), []
    is_cut, result = len(result.rows) > limits.rows, Result(result.columns, result.rows[: limits.rows])
    if (plot := plot_of(result)) and is_cut:
        plot = Plot(days=[], series=[], notes=[f"a chart takes {limits.rows:,} rows: group them"])
    result = rows_on(result, question.on) if question.on and plot else result
    shown = result.rows[: min(_ROWS, _CELLS // max(1, len(result.columns)))]
    cells = [[_cell(value) for value in row] for row in shown]
    seconds = round(time.monotonic() - started, 3)
    total = len(result.rows)
    return Table(
        columns=result.columns, rows=cells, total=total, seconds=seconds, notes=notes, is_cut=is_cut, plot=plot
    )


@router.post("/download", response_class=Response, responses={200: {"content": {t: {} for t in _MEDIA_TYPES.values()}}})
def download_result(reader: Reading, wanted: Download) -> Response:
    """The whole result of a query as a file, within 60 s, 1,000,000 rows and 512 MiB."""
    from pipeline.query.cypher.compiler import compile_query
    from pipeline.query.cypher.running import path_limits
    from pipeline.query.cypher.statement import PathLimits

    statement = compile_query(wanted.text, {}, PathLimits()) if wanted.language == "cypher" else wanted.text
    work = partial(download.encode_result, statement, wanted.format)
    with query_slot(), path_limits():
        content = run_apart(reader.lake, work, download.LIMITS, reader.past_refs(wanted.at))
    headers = {"Content-Disposition": f'attachment; filename="result.{wanted.format}"'}
    return Response(content, media_type=_MEDIA_TYPES[wanted.format], headers=headers)


@router.get("/reference")
def reference(reader: Reading) -> Reference:
    """Every view and macro, and the cookbook's queries."""
    return _reference(reader.lake)


def _cypher(reader: Reader, question: Question, limits: Limits) -> tuple[Result, list[str]]:
    from pipeline.query.cypher.compiler import compile_query  # its grammar is slow to load
    from pipeline.query.cypher.running import absent_names, run_cypher
    from pipeline.query.cypher.statement import PathLimits

    compiled = compile_query(question.text, {}, PathLimits())
    result = run_cypher(reader.lake, compiled, limits, reader.past_refs(question.at))
    with reader.at(question.at) as connection:
        return result, [*compiled.notes, *absent_names(connection, compiled)]


def _cell(value: Any) -> Any:
    if is_beyond_json(value) or (isinstance(value, int) and abs(value) > _EXACT_IN_JAVASCRIPT):
        return str(value)
    return plain(value) if len(text := as_text(value)) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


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
