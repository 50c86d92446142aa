"""The `Workspace` that an enricher is given, and the `Evidence` that it returns.

A place is where a name starts. Lines and columns count from 1, and columns in UTF-8 bytes of the text that
`Workspace.text` gives, as in the table `sites`.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from extractors.text import decode
from pipeline.build.draft import Draft, ListedFile
from pipeline.errors import InputError
from pipeline.graph import from_rows

PLACE = ("path", "line", "col")
# The edge types whose site is the name of their target, so that a definition can be asked for.
NAMING_TYPES = (
    "calls", "references", "accesses_field", "extends", "implements", "type_hint_of", "decorates", "throws", "renders",
)  # fmt: skip
_NAME = re.compile(r"#?[\w$]+")


class Resolution(NamedTuple):
    """Says that the name at one place is defined at another. A place may have several resolutions.

    Without a `role`, it only confirms or corrects our own sites at that place. With one, it also adds an edge where we
    have no site: `calls` or `references` from the definition around the place, or `implements` from the type or method
    whose own name is at the place.
    """

    path: str
    line: int
    col: int
    target_path: str | None  # None means outside the repository. A target in a file that is not indexed is ignored.
    target_line: int | None = None
    target_col: int | None = None
    role: str | None = None
    target_name: str | None = None  # of a target outside, if it may differ from the name at the place


RESOLUTIONS = pl.Schema(
    {name: pl.Int32() if name.endswith(("line", "col")) else pl.String() for name in Resolution._fields},
)


@dataclass(frozen=True)
class Evidence:
    provenance: str
    resolutions: pl.DataFrame  # `RESOLUTIONS`

    @classmethod
    def of(cls, provenance: str, resolutions: Sequence[Resolution]) -> "Evidence":
        return cls(provenance, from_rows(resolutions, RESOLUTIONS))


@dataclass(frozen=True)
class Workspace:
    draft: Draft  # for `job.source`, `lake` and `state.notes`
    folder: Path  # the working tree itself, or a temporary copy of the commit
    files: dict[str, ListedFile]  # those that are in the graph, by path
    sites: pl.DataFrame  # `PLACE` and `resolved`: each place once, the unresolved ones first
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def read(self, path: str) -> bytes:
        """One of `files`, byte for byte as it was indexed."""
        try:
            data = (self.folder / path).read_bytes()
        except OSError:
            data = None
        if data is None or hashlib.sha256(data).hexdigest() != self.files[path].content_hash:
            raise InputError(f"{path} changed while it was being enriched, so nothing was published: index again")
        return data

    def text(self, path: str) -> str:
        """With `\\n` line ends and no byte order mark, whatever the file's encoding."""
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = decode(self.read(path)).split("\n")
        return self._lines[path]

    def line(self, path: str, line: int) -> str:
        lines = self.lines(path)
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def name_at(self, path: str, line: int, col: int) -> str | None:
        return leading_name(self.line(path, line).encode()[col - 1 :].decode(errors="replace"))


def leading_name(text: str) -> str | None:
    found = _NAME.match(text)
    return found.group() if found else None


def utf16_offset(line: str, col: int) -> int:
    """The number of UTF-16 units before one of our columns."""
    return len(line.encode()[: col - 1].decode(errors="replace").encode("utf-16-le")) // 2


def column_of(line: str, utf16_units: int) -> int:
    """Our column after so many UTF-16 units."""
    return len(line.encode("utf-16-le")[: 2 * utf16_units].decode("utf-16-le", errors="replace").encode()) + 1
