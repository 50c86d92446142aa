"""What each repository's current build is, and how complete."""

from pipeline.lake.connection import Connection, Result


def status(connection: Connection) -> Result:
    counts = connection.query("FROM coverage").records()
    by_repo = {row.pop("repo"): row for row in counts}
    rows = [
        {
            "repo": ref.repo,
            "day": ref.day,
            "commit": ref.commit,
            "nodes": ref.node_count,
            "edges": ref.edge_count,
            **by_repo[ref.repo],
            "snapshot_hash": ref.snapshot_hash,
            "url": ref.url,
        }
        for ref in connection.catalog.refs
    ]
    return Result(list(rows[0]) if rows else ["repo"], [tuple(row.values()) for row in rows])
