"""Lists the files of a watched folder, with the reason for each one that is skipped."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pipeline.documents.reading import byte_limit, name_reason
from pipeline.errors import InputError
from pipeline.sources.repository import find_repository
from pipeline.sources.tree import Folder
from pipeline.sources.walk import Rules, Walk

INDEXED, SKIPPED, FAILED = "indexed", "skipped", "failed"


class Entry(NamedTuple):
    """A row of `documents`."""

    path: str
    folder: str
    status: str
    reason: str | None = None
    size_bytes: int | None = None
    modified_at: datetime | None = None
    content_hash: str | None = None

    @property
    def is_problem(self) -> bool:
        """Whether the file should have been indexed, but could not be."""
        return self.status == FAILED or (self.status == SKIPPED and self.content_hash is not None)


def is_present(folder: str) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)


def list_folder(folder: str, tree: Folder) -> Iterator[tuple[Entry, bool]]:
    """Yields each file's entry, and whether a `!` rule asks for it. Files to read are `indexed`, with no hash yet."""
    with closing(Walk(tree, _rules(Path(folder)))) as walk:
        for path, reason, requested, error in walk.start():
            entry = Entry(os.path.join(folder, path), folder, INDEXED)
            if error:
                yield unreadable(entry, error), False
            elif reason := reason or name_reason(path, requested=requested):
                yield entry._replace(status=SKIPPED, reason=reason), False
            else:
                yield _measured(entry), requested


def _rules(folder: Path) -> Rules:
    """Documents have no commits or authors, so a repository that git refuses is read as a plain folder."""
    with suppress(InputError):
        if git := find_repository(folder.resolve()):
            subfolder = "/".join(folder.resolve().relative_to(git.folder).parts)
            return Rules(folder, subfolder, in_repository=True, is_code=False)
    return Rules(folder, is_code=False)


def unreadable(entry: Entry, error: OSError) -> Entry:
    return entry._replace(status=FAILED, reason=f"unreadable: {error.strerror}", content_hash=None)


def _measured(entry: Entry) -> Entry:
    try:
        found = os.lstat(entry.path)
    except OSError as error:
        return unreadable(entry, error)
    modified_at = datetime.fromtimestamp(found.st_mtime, UTC).replace(tzinfo=None)
    entry, limit = entry._replace(size_bytes=found.st_size, modified_at=modified_at), byte_limit(entry.path)
    return (
        entry._replace(status=FAILED, reason=f"oversized: over {limit >> 20} MiB") if found.st_size > limit else entry
    )
