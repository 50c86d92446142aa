"""Stores each table file's SHA-256 beside it, in the format of `sha256sum -c`, so that later damage can be found."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pipeline.lake.schema import tables_of
from pipeline.lake.store import Lake, replace_file


def _checksum_file(file: Path) -> Path:
    return file.with_suffix(".sha256")


def _checksum_line(file: Path) -> bytes:
    with file.open("rb") as content:
        return f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {file.name}\n".encode()


def record_checksums(lake: Lake, scope: str, repo: str, part: str) -> None:
    """Write the checksums that are missing. An existing one is never rewritten, since that could hide damage."""
    files = (lake.table_file(table.name, repo, part) for table in tables_of(scope))
    lacking = [file for file in files if not _checksum_file(file).exists() and file.exists()]
    with ThreadPoolExecutor() as threads:
        for file, line in zip(lacking, threads.map(_checksum_line, lacking), strict=True):
            replace_file(_checksum_file(file), line, durable=False)


def matches_checksum(file: Path) -> bool | None:
    """Whether a file matches its checksum, or None if it has none, which can happen after a power cut."""
    recorded = _checksum_file(file).read_bytes() if _checksum_file(file).exists() else b""
    return recorded == _checksum_line(file) if recorded else None
