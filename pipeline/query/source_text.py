"""Finds a file's source as it was indexed, on disk or in git. The lake itself stores no source."""

import hashlib
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from extractors.text import NotSourceError, decode
from pipeline.credentials import without_credentials
from pipeline.errors import CodelakeError
from pipeline.lake.config import Source, read_config
from pipeline.lake.connection import Connection
from pipeline.lake.refs import Ref
from pipeline.lake.store import Lake
from pipeline.query.symbols import ask
from pipeline.sources.mirror import mirror_folder
from pipeline.sources.origin import Origin, is_remote, locate


def origin_of(lake: Lake, ref: Ref) -> Origin | None:
    """Where a repository's files are on this machine, if they are. A query never fetches."""
    source = read_config(lake).sources.get(ref.repo) or _source_of(ref)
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
    """The file's lines, or None if no copy with exactly the indexed bytes is available."""
    ref = next(ref for ref in connection.catalog.refs if ref.repo == repo)
    hashes = ask(connection, "file_contents", repo=repo, path=path).rows
    for data in _copies(connection.lake, ref, path):
        if (hashlib.sha256(data).hexdigest(),) in hashes:
            with suppress(NotSourceError):
                return decode(data).split("\n")
    return None


def _copies(lake: Lake, ref: Ref, path: str) -> Iterator[bytes]:
    yield from _on_disk(Path(ref.location) / path)
    origin = origin_of(lake, ref)
    if origin and origin.folder:
        yield from _on_disk(origin.folder / path)
    if origin and origin.git:
        with suppress(CodelakeError):
            blob = f"{ref.commit or origin.tip}:{posixpath.join(origin.subfolder, path)}"
            yield origin.git.run("cat-file", "blob", "--end-of-options", blob)


def _on_disk(file: Path) -> list[bytes]:
    try:
        return [file.read_bytes()] if file.is_file() else []
    except OSError:
        return []
