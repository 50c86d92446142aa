"""Reads one Python requirement, such as `Django[argon2]>=4.2; python_version > "3.8"`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from extractors.dependencies.reading import File
from extractors.dependencies.records import Dependency, Origin, Scope

_MAX_LENGTH = 4000
_PIN = re.compile(r"===?\s*([^\s,*|]+)")
_DEV_GROUP = re.compile(
    r"(?<![a-z])(?:dev(?:el|elop|elopment)?|(?:unit)?test(?:s|ing)?|lint(?:ers?|ing)?|docs?|documentation|ci|qa|tox"
    r"|typing|types|mypy|coverage|bench(?:marks?)?|style|pre-commit|rtd|readthedocs)(?![a-z])"
)


def normal_name(name: str) -> str:
    return canonicalize_name(name.strip())


def pinned(specifier: str) -> str | None:
    """The version that a set of specifiers pins with `==`."""
    pins = {pin[1] for part in specifier.split(",") if (pin := _PIN.fullmatch(part.strip()))}
    return pins.pop() if len(pins) == 1 else None


def allows(specifier: str, version: str) -> bool:
    try:
        return SpecifierSet(specifier).contains(version, prereleases=True)
    except ValueError:  # such as Poetry's `^1.2`
        return False


def origin_of(location: str) -> Origin:
    if location.startswith(("git+", "git:", "git@")):
        return "git"
    return "url" if "://" in location and not location.startswith("file:") else "local"


def is_for_development(name: str) -> bool:
    """Whether the name of a file or an extra says that only developers install it."""
    return bool(_DEV_GROUP.search(name.lower()))


def extra_scope(extra: str) -> Scope:
    return "dev" if is_for_development(extra) else "optional"


def parse(text: str, scope: Scope | None) -> Dependency | None:
    try:
        found = Requirement(" ".join(text.split())) if len(text) <= _MAX_LENGTH else None
    except (InvalidRequirement, RecursionError):
        return None
    if found is None:
        return None
    if found.url:
        return Dependency(normal_name(found.name), found.url, None, scope, origin_of(found.url))
    specifier = str(found.specifier)
    return Dependency(normal_name(found.name), specifier or None, pinned(specifier), scope)


def parse_all(file: File, texts: Iterable[Any], scope: Scope) -> Iterator[Dependency]:
    for text in texts:
        if isinstance(text, str) and (found := parse(text.removeprefix("-e "), scope)):
            yield found
        else:
            file.skip(repr(text), "is not a PEP 508 requirement")
