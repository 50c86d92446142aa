"""The names that builds provide and leave external in; which repositories may provide each external name out."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

SEPARATOR = re.compile(r"\.|::")


class Names(Struct):
    """A build's side of the links, as (language, name)."""

    provided: list[tuple[str, str]]
    external: list[tuple[str, str]]


class Claim(NamedTuple):
    """An external name that starts with a name which other repositories provide."""

    language: str
    name: str
    root: str
    providers: list[str]


def claims_by_repository(names: Mapping[str, Names]) -> dict[str, list[Claim]]:
    """Only the repositories that have any."""
    providers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for repo, own in names.items():
        for provided in own.provided:
            providers[provided].append(repo)
    return {
        repo: claims
        for repo, own in names.items()
        if (claims := [claim for external in own.external if (claim := _claim(repo, *external, providers))])
    }


def _claim(repo: str, language: str, name: str, providers: dict[tuple[str, str], list[str]]) -> Claim | None:
    """The longest provided name counts: `acme.billing` may come from another repository than `acme`."""
    for end in (len(name), *(found.start() for found in reversed(list(SEPARATOR.finditer(name))))):
        if found := providers.get((language, name[:end])):
            others = [provider for provider in found if provider != repo]
            return Claim(language, name, name[:end], others) if others else None
    return None
