"""Lists a lake's snapshots, the latest first."""

from dataclasses import replace

from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.query.history.moments import chosen_repositories, refs_at


def log(lake: Lake, repo: str | None = None, at: str | None = None) -> Result:
    """With `at`, each repository's rows start at its build of that moment."""
    starts = {} if at is None else {ref.repo: ref for ref in refs_at(lake, at, repo)}
    reached = set(chosen_repositories(lake, repo)) if at is None else set()
    connection = Connection(lake)
    if len(repos := [*starts, *reached]) == 1:
        connection.catalog = replace(connection.catalog, history_of=repos[0])
    result, rows = connection.query("FROM snapshot_log()"), []
    for row in result.records():
        start = starts.get(row["repo"])
        if start and start.build == row["build"] and (row["day"] is None or row["day"].isoformat() <= start.day):
            reached.add(start.repo)
        if row["repo"] in reached:
            rows.append(tuple(row.values()))
    return Result(result.columns, rows)
