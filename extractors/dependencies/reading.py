"""Runs the reader of one format: gives it the file, reports what it could not read, and packs its record."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from extractors.credentials import without_url_secrets
from extractors.dependencies.records import Record
from extractors.expressions import Expression, Literal
from extractors.facts import Facts
from extractors.languages.settings import value_at
from extractors.masking import Style, mask
from extractors.registry import LOCK_FILE, Extractor
from extractors.source import Source
from extractors.text import MalformedError, NotSourceError

_CONFLICT = re.compile(r"\n(?:<{7}|>{7})(?:[ \n]|$)")
_MAX_QUOTED = 80


class File:
    """The file that is being read. Its lookups note a value of the wrong type, and go on without it."""

    def __init__(self, source: Source, manifest: Any) -> None:
        self.source = source
        self.name, self.text = source.name, source.text
        self.manifest = manifest  # what the language's own reader made of it, if it has one
        self.problems: list[str] = []

    def skip(self, entry: object, problem: str) -> None:
        """Note that an entry was left out."""
        self.problems.append(f"{_public(str(entry))[:_MAX_QUOTED]} {problem}")

    def table(self, value: Any, *keys: str) -> dict[str, Any]:
        found = value_at(value, *keys)
        if isinstance(found, dict):
            return found
        if found:
            self.skip(f"`{'.'.join(keys)}`", "is not a table")
        return {}

    def array(self, value: Any, *keys: str) -> list[Any]:
        found = value_at(value, *keys)
        if isinstance(found, list):
            return found
        if found:
            self.skip(f"`{'.'.join(keys)}`", "is not a list")
        return []

    def texts(self, value: Any, *keys: str) -> Iterator[tuple[str, str]]:
        """The names and values of a table of strings."""
        for name, item in self.table(value, *keys).items():
            if isinstance(item, str) and name.strip():
                yield name, item.strip()
            else:
                self.skip(f"`{name}`", f"in `{'.'.join(keys)}` is not a name with a string")

    def tables(self, value: Any, *keys: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """The names and values of a table of tables."""
        for name, item in self.table(value, *keys).items():
            if isinstance(item, dict):
                yield name, item
            else:
                self.skip(f"`{name}`", "is not a table")

    def named(self, value: Any, *keys: str) -> list[dict[str, Any]]:
        """A list of tables that each have a `name`."""
        found = []
        for number, item in enumerate(self.array(value, *keys), 1):
            if isinstance(name := value_at(item, "name"), str) and name.strip():
                found.append(item)
            else:
                self.skip(f"entry {number} of `{'.'.join(keys)}`", "has no name")
        return found

    def lacks(self, package: str) -> None:
        """Note that a lock file refers to a package which it does not list."""
        self.skip(f"`{package}`", "is needed but not listed, so the file may be truncated")


def reader(read: Callable[[File], Record]) -> Callable[[Extractor, Source, Facts], None]:
    """Make an extractor of a function that raises `ValueError` for a file that it cannot read at all."""

    @wraps(read)
    def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
        if facts.status == "failed":
            return
        facts.expressions = list(map(_public_literal, facts.expressions))  # `setup.py` is a program too
        facts.references = [replace(one, name=_public(one.name)) for one in facts.references]
        file, is_lock = File(source, facts.manifest), extractor.language == LOCK_FILE
        try:
            _refuse_broken(source.text, is_lock=is_lock)
            facts.dependencies = _packed(read(file))
        except (ValueError, NotSourceError) as error:
            if facts.definitions or facts.manifest is not None:  # what the other extractors read stays
                file.problems = [_public(str(error))]
            elif isinstance(error, NotSourceError):
                raise
            else:
                kind = "lock file" if is_lock else "manifest"
                raise MalformedError(f"not a valid {kind}: {_public(str(error))}") from error
        if file.problems and facts.status == "indexed":
            facts.status, facts.reason = "partial", partial_reason(file.problems)

    return extract


def partial_reason(problems: list[str]) -> str:
    first, *others = dict.fromkeys(problems)
    return f"not all dependencies were read: {first[:200]}" + (f" (and {len(others)} more)" if others else "")


def known_version(version: object, *majors: int) -> int:
    """The major version of a lock file's format. Raises `ValueError` if it is not among those given."""
    if version is None:
        raise ValueError("it states no lockfile version, so it may be truncated")
    major = str(version).partition(".")[0]
    if major not in map(str, majors):
        raise ValueError(f"unknown lockfile version {_public(str(version))[:20]}")
    return int(major)


def _refuse_broken(text: str, *, is_lock: bool) -> None:
    if marker := _CONFLICT.search(f"\n{text}"):
        line = text.count("\n", 0, marker.start()) + 1
        raise ValueError(f"it has merge conflict markers at line {line}")
    if is_lock and not text.strip():
        raise ValueError("it is empty")


def _packed(record: Record) -> bytes:
    """Every string of every record passes through here, so no reader can let a credential into the cache."""
    return msgpack.encode(_without_secrets(msgpack.decode(msgpack.encode(record))))


def _without_secrets(value: Any) -> Any:
    if isinstance(value, str):
        return _public(value)
    if isinstance(value, list):
        return [item if item is None or type(item) is int else _without_secrets(item) for item in value]
    if isinstance(value, dict):
        return {_public(key): _without_secrets(item) for key, item in value.items()}
    return value


def _public_literal(expression: Expression) -> Expression:
    if isinstance(expression, Literal) and expression.text:
        return replace(expression, text=_public(expression.text))
    return expression


def _public(text: str) -> str:
    return mask(without_url_secrets(text), Style.NAME) if ":" in text or "%" in text else text
