"""Finds and parses the OSV records in a file, a zip or a folder of those."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec

from extractors.infra.data import Item, parse_yaml
from extractors.json_text import json_value
from extractors.text import MalformedError, NotSourceError, decode
from pipeline.advisories.osv import Record
from pipeline.errors import InputError, LimitError

MAX_FILE_BYTES = 32 * 2**20
MAX_TOTAL_BYTES = 32 * 2**30
MAX_DEPTH = 64

_SUFFIXES = (".json", ".yaml", ".yml")
_BAD_TEXT = (ValueError, msgspec.ValidationError, MalformedError, NotSourceError)
_BAD_FILE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError)  # the last for an encrypted zip


@dataclass
class Reading:
    """Yields the records. Afterwards it tells of the files that gave none."""

    broken: list[str] = field(default_factory=list)  # each with its reason
    others: int = 0  # JSON and YAML files that hold something else
    _bytes: int = 0

    def records(self, path: Path) -> Iterator[Record]:
        if not path.exists():
            raise InputError(f"{path} does not exist: give a folder or a zip of OSV records")
        for file in self._files_below(path) if path.is_dir() else [path]:
            if file.suffix.lower() == ".zip":
                yield from self._in_zip(file)
            else:
                yield from self._in_file(str(file), partial(_opened, file))

    def _files_below(self, top: Path) -> Iterator[Path]:
        def unlisted(error: OSError) -> None:
            self.broken.append(f"{error.filename}: {error.strerror}")

        for folder, folders, names in os.walk(top, onerror=unlisted):
            folders[:] = sorted(filter(_is_visible, folders))
            files = (Path(folder, name) for name in sorted(names) if _is_wanted(name, ".zip"))
            yield from (file for file in files if file.is_file() or file.is_symlink())

    def _in_zip(self, file: Path) -> Iterator[Record]:
        try:
            archive = zipfile.ZipFile(file)
        except (OSError, zipfile.BadZipFile):
            self.broken.append(f"{file}: not a whole zip: download it again")
            return
        with archive:
            for member in archive.infolist():
                if _is_wanted(member.filename):
                    yield from self._in_file(f"{file}:{member.filename}", partial(archive.open, member))

    def _in_file(self, name: str, opened: Callable[[], IO[bytes]]) -> list[Record]:
        try:
            with opened() as file:
                data = file.read(MAX_FILE_BYTES + 1)
            self._count(len(data))
            values = _records_in(_parse(name, data))
            self.others += not values
            return [msgspec.convert(value, Record) for value in values]
        except (*_BAD_TEXT, *_BAD_FILE) as error:
            self.broken.append(f"{name}: {getattr(error, 'strerror', None) or error}")
            return []

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_TOTAL_BYTES:
            raise LimitError(f"the records hold over {MAX_TOTAL_BYTES >> 30} GiB: load one ecosystem's at a time")
        if size > MAX_FILE_BYTES:
            raise ValueError(f"over {MAX_FILE_BYTES >> 20} MiB")


def _opened(file: Path) -> IO[bytes]:
    return file.open("rb")


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _is_wanted(path: str, *more_suffixes: str) -> bool:
    parts = [part for part in path.split("/") if part not in (".", "..")]
    return path.lower().endswith((*_SUFFIXES, *more_suffixes)) and all(map(_is_visible, parts))


def _parse(name: str, data: bytes) -> Any:
    text = decode(data)
    if name.lower().endswith((".yaml", ".yml")):
        return [_plain(document) for document in parse_yaml(text)]
    return json_value(text, MAX_DEPTH)


def _plain(item: Item) -> Any:
    """Scalars stay text, so the version 1.10 is not read as 1.1."""
    if item.fields:
        return {key: _plain(value) for key, value in item.fields.items() if value}
    return [_plain(each) for each in item.items] or item.text


def _records_in(value: Any) -> list[Any]:
    """A file holds one record, a list of them, or an answer of OSV's API, which has them under `vulns`."""
    if isinstance(value, dict) and isinstance(value.get("vulns"), list):
        value = value["vulns"]
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, dict) and _is_record(each)]


def _is_record(value: dict[str, Any]) -> bool:
    """Databases also publish indexes, whose entries have only an `id` and a time."""
    return "affected" in value or "withdrawn" in value or ("id" in value and "details" in value)
