"""Finds a file's source as it was indexed, on disk or in git. The lake itself stores no source."""

import hashlib
import posixpath
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from extractors.credentials import without_credentials
from extractors.text import NotSourceError, decode
from pipeline.errors import CodelakeError
from pipeline.lake.config import Source, read_config
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.records import WORKTREES, Ref
from pipeline.lake.refs import tip_names, worktree_key
from pipeline.query.symbols import ask
from pipeline.sources.commit_tree import CommitTree
from pipeline.sources.mirror import mirror_folder
from pipeline.sources.origin import Origin, is_remote, locate


def origin_of(lake: Lake, ref: Ref) -> Origin | None:
    """Where a repository's files are on this machine, if they are. A query never fetches."""
    is_of_worktree = f"{WORKTREES}/{worktree_key(ref.location)}" in tip_names(lake, ref.repo)
    source = (None if is_of_worktree else read_config(lake).sources.get(ref.repo)) or _source_of(ref)
    if is_remote(source.location) and not mirror_folder(lake, without_credentials(source.location)).is_dir():
        return None
    try:
        return locate(lake, source, refresh=False)
    except CodelakeError:
        return None


def _source_of(ref: Ref) -> Source:
    """A URL does not say which subfolder was read, as a folder's path does."""
    subfolder = ref.place.subfolder if ref.place and is_remote(ref.location) else None
    return Source(ref.location, branch=ref.branch, subfolder=subfolder)


def indexed_lines(connection: Connection, repo: str, path: str) -> list[str] | None:
    with closing(IndexedFiles(connection, repo, only=path)) as files:
        return files.lines(path)


class IndexedFiles:
    """Reads the files of one repository's build, or `only` one of them."""

    def __init__(
        self, connection: Connection, repo: str, origin: Origin | None = None, *, only: str | None = None
    ) -> None:
        self._lake, self._known_origin = connection.lake, origin
        self._ref = next(ref for ref in connection.catalog.refs if ref.repo == repo)
        self._folder = posixpath.dirname(only) if only and not only.startswith("../") else ""  # git lists only this
        rows = ask(connection, "file_contents", repo=repo, path=only).rows
        self._hashes: dict[str, str] = {path: content for path, content, _ in rows}
        self.languages: dict[str, str | None] = {path: language for path, _, language in rows}

    def lines(self, path: str) -> list[str] | None:
        """The file's lines, or None if no copy with exactly the indexed bytes is available."""
        for data in self._copies(path) if path in self._hashes else ():
            if hashlib.sha256(data).hexdigest() == self._hashes[path]:
                with suppress(NotSourceError):
                    return decode(data).split("\n")
        return None

    def close(self) -> None:
        if tree := vars(self).get("_commit"):
            tree.close()

    def _copies(self, path: str) -> Iterator[bytes]:
        yield from _on_disk(Path(self._ref.location) / path)
        if self._origin and self._origin.folder:
            yield from _on_disk(self._origin.folder / path)
        with suppress(CodelakeError, OSError):
            yield from [self._commit.read(path.removeprefix(f"{self._folder}/"))] if self._commit else []

    @cached_property
    def _origin(self) -> Origin | None:
        return self._known_origin or origin_of(self._lake, self._ref)

    @cached_property
    def _commit(self) -> CommitTree | None:
        origin = self._origin
        commit = origin and origin.git and origin.git.commit(self._ref.commit or origin.tip)
        if not (origin and origin.git and commit):
            return None
        return CommitTree(origin.git, commit, posixpath.join(origin.subfolder, self._folder).rstrip("/"))


def _on_disk(file: Path) -> list[bytes]:
    try:
        return [file.read_bytes()] if file.is_file() else []
    except OSError:
        return []
