"""The parts of an OSV record that codelake uses, and what they say about each package."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

MAX_SUMMARY = 300

# OSV's names for ecosystems, in lower case, and their purl types.
_ECOSYSTEMS = {
    "pypi": "pypi", "npm": "npm", "go": "golang", "crates.io": "cargo", "maven": "maven", "nuget": "nuget",
    "rubygems": "gem", "packagist": "composer",
}  # fmt: skip


class Event(Struct, omit_defaults=True):
    introduced: str | None = None
    fixed: str | None = None
    last_affected: str | None = None
    limit: str | None = None


class Range(Struct):
    type: str
    events: list[Event]


class Severity(Struct):
    score: str


class _Package(Struct):
    ecosystem: str = ""
    name: str = ""
    purl: str = ""


class _Import(Struct):
    """Go's database gives a `path` with `symbols`, and PyPA's an `attribute` of some `modules`."""

    path: str = ""
    symbols: list[str] | None = None
    attribute: str = ""
    modules: list[str] | None = None


class _Affects(Struct):
    functions: list[str] | None = None


class _Code(Struct):
    imports: list[_Import] | None = None
    affects: _Affects | None = None  # RustSec's
    affected_functions: list[str] | None = None  # GitHub's


class Affected(Struct):
    package: _Package | None = None
    ranges: list[Range] | None = None
    versions: list[str] | None = None
    severity: list[Severity] | None = None
    ecosystem_specific: dict[str, Any] | None = None

    @property
    def ecosystem(self) -> str | None:
        """The purl type, if it is one that `dependencies` knows. After a colon, OSV may name a registry."""
        return _ECOSYSTEMS.get(self.package.ecosystem.partition(":")[0].strip().lower()) if self.package else None

    @property
    def name(self) -> str:
        name = self.package.name.strip() if self.package else ""
        return re.sub(r"[-_.]+", "-", name).lower() if self.ecosystem == "pypi" else name

    def code(self) -> tuple[list[str], list[str]]:
        """The affected modules and functions. Each database has its own form for them, and may have another."""
        try:
            code = msgspec.convert(self.ecosystem_specific or {}, _Code)
        except msgspec.ValidationError:
            return [], []
        imports = code.imports or []
        named = [*((code.affects or _Affects()).functions or ()), *(code.affected_functions or ())]
        functions = [*(name for each in imports for name in _functions(each)), *named]
        modules = {each.path for each in imports if each.path}
        return sorted(modules), sorted({re.sub(r"::?", ".", name) for name in functions if name})


def _functions(imported: _Import) -> Iterator[str]:
    """A Go package without symbols is affected as a whole, and so stands for all of its functions."""
    if imported.path:
        yield from [f"{imported.path}.{symbol}" for symbol in imported.symbols or ()] or [imported.path]
    elif imported.attribute:
        yield from (f"{module}.{imported.attribute}" for module in imported.modules or ())


class Record(Struct):
    id: Annotated[str, Meta(min_length=1)]
    modified: datetime | None = None
    published: datetime | None = None
    withdrawn: str | None = None
    aliases: list[str] | None = None
    summary: str | None = None
    details: str | None = None
    severity: list[Severity] | None = None
    affected: list[Affected] | None = None
    database_specific: dict[str, Any] | None = None

    @property
    def title(self) -> str | None:
        return " ".join((self.summary or self.details or "").split())[:MAX_SUMMARY] or None

    @property
    def rating(self) -> str | None:
        if isinstance(word := (self.database_specific or {}).get("severity"), str) and word:
            return word.lower()
        scores = [*(self.severity or ()), *(score for each in self.affected or () for score in each.severity or ())]
        return scores[0].score if scores else None


def in_utc(moment: datetime | None) -> datetime | None:
    """Without a zone, as the lake stores times. Go's database writes the year 1 for a time that it does not know."""
    if moment is None or not 1 < moment.year < 9999:
        return None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
