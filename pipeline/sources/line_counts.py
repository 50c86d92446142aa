"""Counts the lines of text files as git does, and remembers the counts of the files that no extractor reads."""

import codecs
import hashlib
from collections.abc import Mapping

from msgspec import Struct

from pipeline.sources.commit_tree import MissingBlobError
from pipeline.sources.tree import Tree

MAX_BYTES = 64 * 2**20  # a larger file is data, and is not read
_PROBE_BYTES = 8000  # git takes a file for binary if it has a NUL among these
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_WIDE_ENCODINGS = {  # UTF-32's little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}


def count_lines(data: bytes) -> int | None:
    """The line feeds, and one more for a last line without one. None if the bytes are binary, or an LFS pointer."""
    data = _narrowed(data)
    if b"\0" in data[:_PROBE_BYTES] or data.startswith(_LFS_POINTER):
        return None
    return data.count(b"\n") + (data[-1:] not in (b"", b"\n"))


def _narrowed(data: bytes) -> bytes:
    for marks, encoding in _WIDE_ENCODINGS.items():
        if data.startswith(marks):
            return data.decode(encoding, errors="replace").encode()
    return data


def blob_id(data: bytes, object_format: str) -> str:
    """The id that git gives to this content."""
    digest = hashlib.new(object_format, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


class Count(Struct, array_like=True, frozen=True, gc=False):
    lines: int | None = None
    blob: str = ""  # git's id of the content, if it is text


class LineCounter:
    """A file is read again only if its signature has changed. `used` is what the next run should know."""

    def __init__(self, known: Mapping[str, Count], object_format: str) -> None:
        self._known, self._object_format = known, object_format
        self.used: dict[str, Count] = {}

    def count(self, tree: Tree, path: str) -> Count:
        """A file that cannot be read has no count."""
        try:
            size, signature = tree.stat(path)
            if signature and (known := self.recall(path, signature)):
                return known
            count = self._read(tree, path, size)
        except (OSError, MissingBlobError):
            return Count()
        if signature:
            self.used[f"{signature} {path}"] = count
        return count

    def recall(self, path: str, signature: str) -> Count | None:
        if known := self._known.get(name := f"{signature} {path}"):
            self.used[name] = known
        return known

    def _read(self, tree: Tree, path: str, size: int) -> Count:
        if size > MAX_BYTES:
            return Count()
        if size > _PROBE_BYTES and count_lines(tree.head(path, _PROBE_BYTES)) is None:
            return Count()
        lines = count_lines(data := tree.head(path, size))
        return Count() if lines is None else Count(lines, blob_id(data, self._object_format))
