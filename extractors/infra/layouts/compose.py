"""Lets the Compose files that `include` joins into one project use each other's names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from extractors.facts import Facts
from extractors.infra.layouts.settled import Settled, Target
from extractors.paths import joined
from extractors.traversal import levels, reachable


def settle(outlines: Mapping[str, Facts]) -> Settled:
    files = {path: facts for path, facts in outlines.items() if facts.format == "compose"}
    includes: dict[str, list[str]] = defaultdict(list)
    includers: dict[str, list[str]] = defaultdict(list)
    beside: dict[str, list[str]] = defaultdict(list)
    overrides = set()  # the files after the first in one entry of `include`
    offers: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for path, facts in files.items():
        beside[folder := posixpath.dirname(path)].append(path)
        for entry in facts.manifest or ():
            included = [other for written in entry if (other := joined(folder, written)) in files]
            includes[path] += included
            overrides.update(included[1:])
            for other in included:
                includers[other].append(path)
        for offer in facts.offers:
            offers[offer.key.space, offer.key.name][path] = offer.definition

    if not includers:
        return {}

    def groups(path: str) -> Iterator[list[str]]:
        """Where to look for a name: the file, what it includes, what includes it, and then the files beside it."""
        yield from levels([path], includes.__getitem__)
        if includers[path]:
            yield from levels(reachable([path], includers.__getitem__), includes.__getitem__)
        yield from levels(beside[posixpath.dirname(path)], includes.__getitem__)

    scopes = cache(lambda path: [set(group) for group in groups(path)])

    def targets(path: str, offered: Mapping[str, int]) -> list[Target]:
        found = next(filter(None, (offered.keys() & scope for scope in scopes(path))), set[str]())
        return [(other, offered[other]) for other in sorted(found - overrides or found)]

    return {
        (path, index): targets(path, offers[link.keys[0].space, link.keys[0].name])
        for path, facts in files.items()
        for index, link in enumerate(facts.links)
        if link.keys and link.keys[0].space.startswith("compose ") and link.keys[0].place == "."
    }
