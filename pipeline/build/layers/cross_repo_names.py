"""Matches each repository's external names, such as `acme.billing.Invoice`, with the repositories that provide them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec import Struct

SEPARATOR = re.compile(r"\.|::")
_MAJOR_VERSION = re.compile(r"v\d+\b")


class Names(Struct):
    """The top-level names that a build provides, and the external names that it uses, each as (language, name)."""

    provided: list[tuple[str, str]]
    external: list[tuple[str, str]]
    homes: list[tuple[str, str]]  # its Go modules and npm packages, which own every import path below theirs


class Match(NamedTuple):
    """An external name that starts with a name which other repositories provide."""

    language: str
    name: str
    root: str
    providers: list[str]
    is_subpath: bool = False  # if so, `root` is the provider's home, and none of its modules has this path


def home_of(language: str, name: str, module: str | None, go_modules: Collection[str]) -> str | None:
    """The Go module or npm package that a provided name belongs to. `go_modules` has the folders with a `go.mod`."""
    if language == "typescript":
        return "/".join(name.split("/")[: 1 + name.startswith("@")])
    if language != "go" or module is None:
        return None
    folder = module.rpartition(":")[0]
    while folder and folder not in go_modules:
        folder, name = posixpath.dirname(folder), posixpath.dirname(name)
    return name


def matches_by_repository(names: Mapping[str, Names]) -> dict[str, list[Match]]:
    """Repositories without a match are left out."""
    providers: dict[tuple[str, str], list[str]] = defaultdict(list)
    homes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for repo, own in names.items():
        for provided in own.provided:
            providers[provided].append(repo)
        for home in own.homes:
            homes[home].append(repo)

    def matched(repo: str, language: str, name: str) -> Match | None:
        match = _match(language, name, providers) or _match_subpath(language, name, homes)
        others = [provider for provider in match.providers if provider != repo] if match else []
        return match._replace(providers=others) if match and others else None

    return {
        repo: matches
        for repo, own in names.items()
        if (matches := [match for external in own.external if (match := matched(repo, *external))])
    }


def _match(language: str, name: str, providers: dict[tuple[str, str], list[str]]) -> Match | None:
    """Find the longest provided prefix, because `acme.billing` may come from another repository than `acme`."""
    for end in (len(name), *(found.start() for found in reversed(list(SEPARATOR.finditer(name))))):
        if found := providers.get((language, name[:end])):
            return Match(language, name, name[:end], found)
    return None


def _match_subpath(language: str, name: str, homes: dict[tuple[str, str], list[str]]) -> Match | None:
    """Find the one repository that should have an import path. A Go module's next major version is another module."""
    home = name
    while "/" in home:
        home, _, below = home.rpartition("/")
        if found := homes.get((language, home)):
            is_owned = len(found) == 1 and not _MAJOR_VERSION.match(below)
            return Match(language, name, home, found, is_subpath=True) if is_owned else None
    return None
