"""Runs the questions of sql/examples as an analyst would: in plain DuckDB, on the lake's `catalog.sql`."""

import contextlib
from pathlib import Path

import duckdb

ROOT = Path(__file__).parents[1]
QUESTIONS = {file.stem: file.read_text() for file in sorted((ROOT / "sql/examples").glob("*.sql"))}


@contextlib.contextmanager
def plain_duckdb(lake):
    with duckdb.connect(config={"autoinstall_known_extensions": False, "file_search_path": str(lake)}) as db:
        with contextlib.chdir(lake):
            db.execute(Path("catalog.sql").read_text())
        yield db
