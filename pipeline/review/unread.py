"""Lists the changed files that are not, or only partly, in the graph."""

import polars as pl

from extractors.paths import folders_above
from extractors.registry import LOCK_FILE, MANIFEST
from pipeline.review.comparison import Comparison
from pipeline.review.findings import Unread

_NOT_SOURCE = (None, "json", "yaml", "xml")


def unread(comparison: Comparison, changed: list[str]) -> list[Unread]:
    """Source code comes first. A deleted file has the reason that it had in the base."""
    latest = [
        pl.when(pl.col("status").is_null()).then(f"{name}_base").otherwise(name)
        for name in ("status", "reason", "language")
    ]
    wanted = {*changed, *(f"{folder}/" for path in changed for folder in folders_above(path))}
    rows = comparison.files.filter(pl.col("path").is_in(wanted)).select("path", *latest).rows()
    listed = {path: rest for path, *rest in rows}
    found = []
    for path in changed:
        folders = (f"{folder}/" for folder in folders_above(path))
        entry = next((entry for entry in (path, f"{path}/", *folders) if entry in listed), None)
        status, reason, language = listed[entry] if entry else ("skipped", "not listed", None)
        if status != "indexed":
            is_source = language not in (LOCK_FILE, MANIFEST) and (status != "skipped" or language not in _NOT_SOURCE)
            found.append(Unread(path, f"read in part: {reason}" if status == "partial" else reason, is_source))
    return sorted(found, key=lambda one: (not one.is_source, one.path))
