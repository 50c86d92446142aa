"""Matches each repository's external names, such as `acme.billing.Invoice`, with the repositories that provide them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

SEPARATOR = re.compile(r"\.|::")


class Names(Struct):
    """The top-level names that a build provides, and the external names that it uses, each as (language, name)."""

    provided: list[tuple[str, str]]
    external: list[tuple[str, str]]


class Match(NamedTuple):
    """An external name that starts with a name which other repositories provide."""

    language: str
    name: str
    root: str
    providers: list[str]


def matches_by_repository(names: Mapping[str, Names]) -> dict[str, list[Match]]:
    """Repositories without a match are left out."""
    providers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for repo, own in names.items():
        for provided in own.provided:
            providers[provided].append(repo)
    return {
        repo: matches
        for repo, own in names.items()
        if (matches := [match for external in own.external if (match := _match(repo, *external, providers))])
    }


def _match(repo: str, language: str, name: str, providers: dict[tuple[str, str], list[str]]) -> Match | None:
    """Find the longest provided prefix, because `acme.billing` may come from another repository than `acme`."""
    for end in (len(name), *(found.start() for found in reversed(list(SEPARATOR.finditer(name))))):
        if found := providers.get((language, name[:end])):
            others = [provider for provider in found if provider != repo]
            return Match(language, name, name[:end], others) if others else None
    return None
