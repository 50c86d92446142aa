"""Turns the commits and changes that git reported into the rows of `commits` and `file_changes`."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl
from msgspec.structs import astuple

from pipeline.graph import from_rows
from pipeline.lake.commit_log.renames import ancestors_first
from pipeline.lake.commit_log.tables import log_tables
from pipeline.lake.schema.commit_log import ADDED, DELETED, RESTORED
from pipeline.sources.commit_log import Change, Commit

_COMMIT_COLUMNS = {
    **dict.fromkeys(("commit", "parents", "author", "author_email"), pl.String),
    **dict.fromkeys(("authored_at", "committed_at"), pl.Int64),
    "subject": pl.String,
}
_CHANGE_COLUMNS = {
    **dict.fromkeys(("commit", "change", "path_in_commit", "renamed_from"), pl.String),
    **dict.fromkeys(("added", "removed"), pl.Int32),
}


def commit_tables(
    commits: Mapping[str, Commit], changes: Mapping[str, list[Change]], tip: str
) -> dict[str, pl.DataFrame]:
    ordered = ancestors_first({name: commit.parents for name, commit in commits.items()}, tip)
    rows = [(name, " ".join(commits[name].parents), *astuple(commits[name])[1:]) for name in ordered]
    headers = from_rows(rows, _COMMIT_COLUMNS).with_columns(
        (pl.col("authored_at", "committed_at") * 10**6).cast(pl.Datetime("us")),
        parents=pl.col("parents").str.extract_all(r"\w+"),
        is_merge=pl.col("parents").str.contains(" ", literal=True),
    )
    return log_tables(headers, from_rows(list(_change_rows(ordered, changes)), _CHANGE_COLUMNS), tip)


def _change_rows(ordered: list[str], changes: Mapping[str, list[Change]]) -> Iterator[tuple[Any, ...]]:
    """A file that comes back with the content that it was deleted with, as in a revert, is the same file."""
    deleted: dict[str, str] = {}  # the content by path
    for commit in ordered:
        for change in changes.get(commit, ()):
            kind = change.kind
            if kind == DELETED:
                deleted[change.path] = change.blob
            elif kind == ADDED and deleted.get(change.path) == change.blob:
                kind = RESTORED
            yield commit, kind, change.path, change.old_path, change.added, change.removed
