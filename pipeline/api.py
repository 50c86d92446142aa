"""The Python interface behind `import codelake`: opens a lake, and returns query results as Polars frames."""

import logging
import os
from functools import partial
from typing import Any, Self, cast

import polars as pl
from duckdb import DuckDBPyConnection

from pipeline.display import printable
from pipeline.errors import UsageError
from pipeline.lake.cache import ReadersCache
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.connection import Connection, user_errors
from pipeline.lake.frames import scan_file, schema_of
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.lake.reading import scan
from pipeline.lake.schema import TABLES
from pipeline.lake.table import Table
from pipeline.query.freshness.notes import TrackingConnection, concerned, stale_builds, stale_note
from pipeline.query.history.connecting import connect_to
from pipeline.query.history.moments import refs_at
from pipeline.sources.recorded import refs_seen_from
from pipeline.sources.worktrees import working_folder


class CodeGraph:
    """The builds that were published when it was opened. Connect again to see newer ones."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @property
    def builds(self) -> dict[str, str]:
        """The id of each repository's build."""
        return {ref.repo: ref.build for ref in self._connection.catalog.refs}

    def sql(self, query: str, /, **parameters: Any) -> pl.DataFrame:
        """Run SQL on the catalog's views and macros. `$name` in it takes the value of the keyword `name`."""
        with self._connection.ready_for(query, is_typed=True):
            relation = self._connection.db.sql(query, params=parameters or None)
            return pl.DataFrame(None if relation is None else relation.pl())

    def frame(self, view: str) -> pl.DataFrame:
        """All rows of a view."""
        if view not in self._connection.catalog.names():
            raise UsageError(f"the catalog has no view {view!r}: `codelake schema` lists them")
        return self.sql(f"FROM {view}")

    def scan(self, table: str) -> pl.LazyFrame:
        """The rows of a stored table's view, straight from Parquet, so that Polars reads only what a query needs."""
        catalog, computed = self._connection.catalog, self._connection.in_memory
        stored = [candidate for candidate in TABLES.values() if candidate.view == table]
        if not stored or (SQL_FOLDER / "views" / f"{table}.sql").exists():
            raise UsageError(f"{table!r} is not a stored table: read it with frame(), or see `codelake schema`")
        if catalog.lake.url:  # DuckDB reads through the store, and Polars hands it the filters and columns
            with self._connection.ready_for(table):
                return cast(pl.LazyFrame, self._connection.db.table(table).pl(lazy=True))

        def rows(own: Table, repo: str, part: str) -> pl.LazyFrame:
            cut = catalog.cut_log(own, repo)
            return scan_file(cut, schema_of(own.name)) if cut else scan(catalog.lake, own.name, repo, part)

        parts = [
            rows(own, repo, part).select(pl.lit(repo).alias("repo"), pl.all())
            for own in stored
            if own.name not in computed
            for repo, part in dict.fromkeys(catalog.parts(own))
        ]
        parts += [computed[own.name].lazy().select("repo", *schema_of(table)) for own in stored if own.name in computed]
        return pl.concat(parts) if parts else pl.LazyFrame(schema={"repo": pl.String, **schema_of(table)})

    def duckdb(self) -> DuckDBPyConnection:
        """The DuckDB connection underneath, with every view and macro defined."""
        with user_errors():
            self._connection.define()
        return self._connection.db

    def close(self) -> None:
        self._connection.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def default_lake() -> Lake:
    """The lake that a command uses when `--lake` is not given."""
    return Lake.open(os.environ.get("CODELAKE_LAKE") or DEFAULT_FOLDER)


def connect(lake: str | os.PathLike[str] | None = None, *, at: str | None = None) -> CodeGraph:
    """Open a lake, by default CODELAKE_LAKE or `.codelake`; `at` is a commit or a day, as for `--at`.

    If a current build is stale, a warning goes to the logger `codelake`.
    """
    opened = default_lake() if lake is None else Lake.open(lake)
    if at is not None:
        return CodeGraph(connect_to(opened, refs_at(opened, at, here=working_folder())))
    here = working_folder()
    connection = TrackingConnection(opened, refs_seen_from(opened, here))
    if note := stale_note(stale_builds(connection, concerned(connection, here), partial(ReadersCache, opened), here)):
        logging.getLogger("codelake").warning("codelake: %s", printable(note))
    return CodeGraph(connection)
