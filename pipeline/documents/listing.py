"""A watched folder in; each of its files out, with the reason if its name or an ignore file rules it out."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from extractors.text import NotSourceError, decode
from pipeline.documents.reading import byte_limit, name_reason
from pipeline.errors import InputError
from pipeline.sources.tree import Folder, Kind
from pipeline.stages.ignoring import IGNORE_FILES, Patterns, folder_reason, ignore_reason

INDEXED, SKIPPED, FAILED = "indexed", "skipped", "failed"

_KIND_REASONS = {"symlink": "symbolic link", "special": "not a regular file"}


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
        """It was meant to be indexed, and could not be."""
        return self.status == FAILED or (self.status == SKIPPED and self.content_hash is not None)


def is_present(folder: str) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)


def list_folder(folder: str, tree: Folder) -> Iterator[Entry]:
    """What is to be read comes as `indexed`, without a hash yet."""
    pending: list[tuple[str, list[Patterns]]] = [("", [])]
    while pending:
        prefix, rules = pending.pop()
        try:
            names = dict(tree.entries(prefix))
        except OSError as error:
            yield unreadable(Entry(os.path.join(folder, prefix), folder, FAILED), error)
            continue
        rules = [_patterns(folder, prefix, name) for name in IGNORE_FILES[::-1] if names.get(name) == "file"] + rules
        for name, kind in names.items():
            if kind == "lake" or name == ".git":
                continue
            path = prefix + name + "/" * (kind == "folder")
            if reason := _reason(name, kind, names) or ignore_reason(path, rules):
                printable = path.encode(errors="backslashreplace").decode()
                yield Entry(os.path.join(folder, printable), folder, SKIPPED, reason)
            elif kind == "folder":
                pending.append((path, rules))
            else:
                yield _measured(Entry(os.path.join(folder, path), folder, INDEXED))


def unreadable(entry: Entry, error: OSError) -> Entry:
    return entry._replace(status=FAILED, reason=f"unreadable: {error.strerror}", content_hash=None)


def _reason(name: str, kind: Kind, siblings: dict[str, Kind]) -> str | None:
    if name.encode(errors="replace").decode() != name:
        return "its name is not UTF-8"
    if kind == "folder":  # among notes, `build` and `staging` are ordinary names, at the root too
        return folder_reason(name, siblings, at_root=False)
    return _KIND_REASONS.get(kind) or name_reason(name)


def _patterns(folder: str, prefix: str, name: str) -> Patterns:
    file = Path(folder, prefix, name)
    try:
        return Patterns.of(prefix + name, prefix, decode(file.read_bytes()).split("\n"))
    except (OSError, NotSourceError) as error:
        raise InputError(f"cannot read the ignore file {file} ({error}): mend or remove it") from error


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
