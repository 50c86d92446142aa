"""The cache of extracted facts. It is keyed by content, so a file that is moved or reverted is not parsed again."""

import posixpath
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from extractors import registry
from extractors.bodies import needs_bodies
from extractors.name_hints import name_hints
from extractors.packed import Packed
from pipeline.build.fingerprint import extractor_version
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake

if TYPE_CHECKING:
    from pipeline.build.draft import ListedFile


def fact_cache(lake: Lake) -> Cache:
    return Cache(lake, f"facts/{extractor_version()}")


def fact_key(listed: "ListedFile") -> str:
    """A file's facts depend on its content and on its extractors, some of which also look at the file's name."""
    return key(listed.content_hash or "", str(listed.requested), _reading_of(listed.path, listed.language))


@lru_cache(maxsize=100_000)
def _reading_of(path: str, language: str | None) -> str:
    """All that a file's path decides about how it is read."""
    extractors, name = registry.for_file(path, language), posixpath.basename(path)
    if all(extractor.grammar for extractor in extractors):
        name = str([*name_hints(name)])
    return "\0".join((name, str(needs_bodies(path)), *(extractor.name for extractor in extractors)))


def stubs_of(lake: Lake, language: str) -> dict[str, Packed]:
    """The facts of the stubs that describe a language's standard library, by module name.

    They are cached because even loading the parser takes a noticeable part of a run that follows a small edit.
    """
    cached, name = fact_cache(lake), key("stubs", language)
    stubs = cached.get(name, dict[str, Packed])
    if stubs is None:
        cached.put(name, stubs := extract_stubs(language))
    return stubs


@cache
def extract_stubs(language: str) -> dict[str, Packed]:
    from extractors.extract import extract

    folder, stubs = registry.language(language).stubs, {}
    for file in sorted(folder.glob("*.stub")) if folder else ():
        facts = extract(file.stem, file.read_bytes(), registry.matching(file.stem)[:1])
        if facts.status != "indexed":
            raise AssertionError(f"{file}: {facts.reason}")
        module = file.stem.rpartition(".")[0].replace("+", "/")
        stubs["" if module == "_" else module] = Packed.of(facts)
    return stubs
