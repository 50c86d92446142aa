"""Gives the log's rows their `path`, and cuts a stored log down to an earlier commit."""

import polars as pl

from pipeline.lake.commit_log.renames import Step, ancestors_first, last_names
from pipeline.lake.frames import declared


def log_tables(commits: pl.DataFrame, changes: pl.DataFrame, tip: str) -> dict[str, pl.DataFrame]:
    """The tables of a commit, from rows that cover at least its ancestors. `changes` needs no `path`."""
    parents = dict(zip(commits["commit"].to_list(), commits["parents"].to_list(), strict=True))
    ordered = ancestors_first(parents, tip)
    places = pl.DataFrame({"commit": ordered}).with_row_index("place")
    changes = changes.join(places, on="commit").sort("place", "path_in_commit")
    steps: dict[str, list[Step]] = {}
    for commit, kind, path, old_path in changes.select("commit", "change", "path_in_commit", "renamed_from").rows():
        steps.setdefault(commit, []).append((kind, path, old_path))
    paths = pl.Series(last_names(ordered, parents, steps), dtype=pl.String)
    return {
        "commits": declared("commits", commits.join(places, on="commit").sort("place")),
        "file_changes": declared("file_changes", changes.with_columns(path=paths)),
    }
