"""Rebuilds a compacted build's tables into the cache, each when it is first asked for.

A restored file is named by the version of this code and by its own checksum, so a damaged one is only a miss.
"""

import atexit
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.identity import code_version
from pipeline.lake.cache import ReadersCache
from pipeline.lake.folder import replace_file
from pipeline.lake.history import History
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.table import Table

if TYPE_CHECKING:
    import polars as pl

RESTORED = "restored"
_IDLE_SECONDS = 3600  # restoring a build drops those of its repository that nobody has opened for this long
_PIPELINE = Path(__file__).parents[2]
_scratch: ContextVar[Path | None] = ContextVar("scratch", default=None)


def restore_folders(lake: Lake) -> tuple[Path, Path]:
    return lake.cache / RESTORED, _scratch.get() or _private_folder()


@contextmanager
def restoring_into(folder: Path) -> Iterator[None]:
    """For one who reads many builds once each. What it restores goes to this folder, which is removed at the end."""
    before = _scratch.set(folder)
    try:
        yield
    finally:
        _scratch.reset(before)
        shutil.rmtree(folder, ignore_errors=True)


def restored_file(history: History, table: Table, part: str) -> str:
    """The path of a file with the rows that the part had in this table."""

    def rebuild() -> "dict[str, pl.DataFrame]":
        from pipeline.lake.frames import scan_file, schema_of  # these import Polars
        from pipeline.lake.past.rebuilding import rebuilt_tables
        from pipeline.lake.schema import TABLES

        def read(name: str) -> "pl.DataFrame":
            return scan_file(restored_file(history, TABLES[name], part), schema_of(name)).collect()

        return rebuilt_tables(history, table, part, read)

    return computed_file(history.lake, table, history.repo, part, rebuild)


def computed_file(
    lake: Lake, table: Table, repo: str, part: str, compute: Callable[[], "dict[str, pl.DataFrame]"]
) -> str:
    """The path of a table in the cache. If it is not there, all tables that `compute` gives are put there."""
    own = f"repo={valid_name(repo)}/build={valid_name(part, 'build')}"
    for top in restore_folders(lake):
        if file := _intact(top / own, table.name):
            return str(file)
    return str({name: _store(lake, own, name, rows) for name, rows in compute().items()}[table.name])


def _intact(folder: Path, table: str) -> Path | None:
    with suppress(OSError):
        for file in (folder / table).glob(f"{_version()}*"):
            if file.name == _name(file.read_bytes()):
                with suppress(OSError):
                    os.utime(file)
                    os.utime(folder)
                return file
    return None


def _store(lake: Lake, own: str, table: str, rows: "pl.DataFrame") -> Path:
    from pipeline.lake.frames import encode_table

    content, shared = encode_table(table, rows), ReadersCache(lake, RESTORED)
    relative = f"{own}/{table}/{_name(content)}"
    if not _scratch.get() and shared.may_write(shared.folder / relative):
        with suppress(OSError):
            lake.make_cache()
            _drop_idle((shared.folder / own).parent)
            replace_file(shared.folder / relative, content, durable=False)
            return shared.folder / relative
    folder = restore_folders(lake)[1]
    folder.mkdir(0o700, exist_ok=True)
    replace_file(folder / relative, content, durable=False)
    return folder / relative


def _drop_idle(folder: Path) -> None:
    for build in folder.glob("build=*"):
        with suppress(FileNotFoundError):
            if build.lstat().st_mtime < time.time() - _IDLE_SECONDS:
                shutil.rmtree(build, ignore_errors=True)


def _name(content: bytes) -> str:
    return f"{_version()}{zlib.crc32(content):08x}"


@cache
def _version() -> str:
    modules = ("bm25.py", "words.py", "search_index.py", "merkle.py", "lake/past/rebuilding.py")
    packages = (file for name in ("schema", "commit_log") for file in (_PIPELINE / "lake" / name).glob("*.py"))
    return code_version([*(_PIPELINE / name for name in modules), *packages])


@cache
def _private_folder() -> Path:
    """For a reader who may not write to the lake. It is made when it is first needed, and removed at the exit."""
    folder = Path(tempfile.gettempdir(), f"codelake-{os.urandom(16).hex()}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
