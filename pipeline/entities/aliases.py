"""Decides which spellings name the same entity, from stated aliases, abbreviations and people's full names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pipeline.entities.phrases import Parse, name_key

_ALSO_CALLED = re.compile(r"#(\d+) [,(] (?:aka|also known as|also called|known as) (?:the )?#(\d+) ")
_IN_BRACKETS = re.compile(r"#(\d+) \( #(\d+) \) ")
_APPOSITION = re.compile(r"(.+) (?:library|framework|tool|database)")


def declared_aliases(parse: Parse) -> Iterator[tuple[str, str]]:
    """(alias, name) from "X, also known as Y", "Key Management Service (KMS)" and "Ana Silva (@ana)"."""
    for pattern in (_ALSO_CALLED, _IN_BRACKETS):
        for numbers in pattern.findall(parse.shape):
            name, alias = (parse.phrases[int(number)].name for number in numbers)
            if pattern is _ALSO_CALLED or _abbreviates(alias, name) or (alias[:1] == "@" and name.istitle()):
                yield alias, name
            elif _abbreviates(name, alias):
                yield name, alias


def _abbreviates(short: str, name: str) -> bool:
    return len(short) > 1 and short.lower() == "".join(word[:1] for word in re.split("[ -]", name.lower()))


def merged(
    names: set[str], people: set[str], declared: Iterable[tuple[str, str]], authors: Mapping[str, set[str]]
) -> dict[str, str]:
    """Maps the key of each name to its entity's key. An alias that could mean two entities is merged with neither."""
    keys, meanings = set(map(name_key, names)), defaultdict[str, set[str]](set)
    for alias, name in declared:
        meanings[name_key(alias)].add(name_key(name))
    for name in names:
        if (shorter := _APPOSITION.fullmatch(name)) and not name.islower() and name_key(shorter[1]) in keys:
            meanings[name_key(name)].add(name_key(shorter[1]))
    person_keys = set(map(name_key, people))
    for name in people.union(*authors.values()):
        if len(parts := name.split()) > 1 and name.istitle() and parts[-1] != "Team":
            for part in {name_key(parts[0]), name_key(parts[-1])} & person_keys:
                meanings[part].add(name_key(name))
    for key in person_keys & authors.keys():
        meanings[key] |= set(map(name_key, authors[key])) - {key}

    def follow(key: str) -> str:
        path = [key]
        while len(meanings.get(path[-1], ())) == 1:
            (step,) = meanings[path[-1]]
            if step in path:
                return min(path[path.index(step) :])
            path.append(step)
        return path[-1]

    return {key: follow(key) for key in keys}
