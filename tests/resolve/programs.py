"""Resolves one language of a repository in this process, with or without the results of an earlier version."""

import posixpath
from functools import lru_cache
from typing import NamedTuple

from msgspec.msgpack import decode, encode

from extractors import registry
from extractors.extract import extract
from extractors.packed import Packed
from pipeline.build.fact_cache import extract_stubs
from pipeline.resolve.columns import Columns, to_columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Program
from pipeline.resolve.resolution import Previous, ProgramResolution, resolve_program
from pipeline.resolve.rows import Rows


class Resolved(NamedTuple):
    sources: dict[str, Packed]
    cached: bytes  # the `ProgramResolution`, as the cache stores it
    columns: Columns
    reused: set[str]  # the files that were not resolved again


def resolve(language, files, earlier=None):
    sources, manifests, joined = {}, {}, {}
    language = registry.program_of(language)
    for path, text in sorted(files.items()):
        if (extractors := registry.matching(path)) and registry.program_of(extractors[0].language) == language:
            packed = _facts(posixpath.basename(path), text, extractors)
            if packed.is_program:
                sources[path] = packed
                if (own := packed.format or extractors[0].language) in registry.LANGUAGES - {language}:
                    joined[path] = registry.language(own)
            elif (manifest := packed.unpack().manifest) is not None:
                manifests[path] = manifest
    previous = earlier and Previous(
        decode(earlier.cached, type=ProgramResolution),
        {path: packed.unpack() for path, packed in earlier.sources.items() if packed != sources.get(path)},
    )
    stubs = extract_stubs(language)
    for other in sorted(own for own in registry.LANGUAGES if registry.program_of(own) == language):
        added = {name: stub for name, stub in extract_stubs(other).items() if name not in stubs}
        stubs, joined = stubs | added, joined | dict.fromkeys(added, registry.language(other))
    evaluator = Evaluator(Program(registry.language(language), sources, manifests, stubs, joined))
    rows = Rows(evaluator)
    resolution = resolve_program(evaluator, rows, 1, previous)
    before = previous.resolution.files if previous else {}
    reused = {path for path, one in resolution.files.items() if one is before.get(path)}
    return Resolved(sources, encode(resolution), to_columns(evaluator, rows, resolution), reused)


@lru_cache(maxsize=2000)
def _facts(name, text, extractors):
    return Packed.of(extract(name, text.encode(), extractors))
