"""The route for the rules of codelake.toml and their violations."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.lake.connection import Connection
from pipeline.rules.definitions import Tables, lake_rules
from pipeline.rules.unseen import unseen
from pipeline.web.latest import Latest
from pipeline.web.reader import Offset, Text, Viewed, Viewpoint, require_build, rows, total_of

if TYPE_CHECKING:
    import polars as pl

router = APIRouter(tags=["rules"])

_PAGE = 100
_evaluation: "Latest[dict[str, pl.DataFrame]]" = Latest()


class Rule(BaseModel):
    rule: str
    reason: str | None
    status: str = Field(description="Its worst in the view `rule_status`.")
    message: str | None
    violations: int


class Violation(BaseModel):
    repo: str | None
    rule: str
    path: str | None
    line: int | None
    message: str
    target_repo: str | None
    target_path: str | None


class Standing(BaseModel):
    rules: list[Rule] = []
    total: int = 0
    violations: list[Violation] = []
    notes: list[str] = Field(default=[], description="If there is no violation, what may hide one.")


@router.get("/rules")
def standing(view: Viewed, repo: Text = "", rule: Text = "", containing: Text = "", offset: Offset = 0) -> Standing:
    """Each rule, and 100 violations at a time. Rules without a stored result, as on a past day, are evaluated now."""
    if not (tables := lake_rules(view.reader.lake)):
        return Standing()
    with _with_results(view, tables) as connection:
        if repo:
            require_build(connection, repo)
        page = {"rule": rule, "containing": containing.lower(), "offset": offset, "limit": _PAGE}
        found = rows(connection, "violations", repo=repo, **page)
        repos = [repo] if repo else [ref.repo for ref in connection.catalog.refs]
        return Standing(
            rules=[Rule(**row) for row in rows(connection, "rules", repo=repo)],
            total=total_of(found),
            violations=[Violation(**row) for row in found],
            notes=[] if found or containing else unseen(connection, repos),
        )


@contextmanager
def _with_results(view: Viewpoint, tables: Tables) -> Iterator[Connection]:
    with view.connection() as connection:
        if not rows(connection, "pending_rules"):
            yield connection
            return
    from pipeline.rules.layer import outcome_tables  # imports Polars

    catalog = connection.catalog
    key = repr((catalog.lake.location, json.dumps(tables), catalog.refs, catalog.layers))
    frames = _evaluation.get(key, lambda: outcome_tables(catalog.lake, tables, catalog))
    yield Connection(catalog.lake, None if catalog.is_current else catalog.refs, frames)
