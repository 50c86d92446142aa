"""A language in; the facts of its outlines of its standard library out, by module name."""

from functools import cache

from extractors import registry
from extractors.packed import Packed
from pipeline.identity import key
from pipeline.lake.store import Lake
from pipeline.stages.extraction import facts_cache


def stubs_of(lake: Lake, language: str) -> dict[str, Packed]:
    """Cached, since even loading the parser takes a noticeable part of a run that follows a small edit."""
    cached, name = facts_cache(lake), key("stubs", language)
    stubs = cached.get(name, dict[str, Packed])
    if stubs is None:
        cached.put(name, stubs := _extracted(language))
    return stubs


@cache
def _extracted(language: str) -> dict[str, Packed]:
    from extractors.extract import extract

    folder, stubs = registry.language(language).stubs, {}
    for file in sorted(folder.glob("*.stub")) if folder else ():
        facts = extract(file.stem, file.read_bytes(), registry.matching(file.stem)[:1])
        if facts.status != "indexed":
            raise AssertionError(f"{file}: {facts.reason}")
        module = file.stem.rpartition(".")[0].replace("+", "/")
        stubs["" if module == "_" else module] = Packed.of(facts)
    return stubs
