"""The code that runs in the resolver's process: resolves each language's references, then applies the frameworks.

This process forks to spread the work over several cores. A fork of a process with running threads can hang, so nothing
that this module imports may load Polars, DuckDB or pyarrow. An import contract in pyproject.toml checks that.
"""

import gc
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.msgpack import encode

from extractors import registry
from extractors.packed import Packed
from pipeline.build.language_cache import LanguageCache
from pipeline.build.resolution_cache import ResolutionCache
from pipeline.frameworks import apply_frameworks
from pipeline.resolve.columns import to_columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Program
from pipeline.resolve.resolution import resolve_program
from pipeline.resolve.rows import Rows

MAX_FRAMES = 40_000  # about 5,000 steps of inference in a row
_STACK_BYTES = 256 * 2**20


class LanguageFiles(NamedTuple):
    """The files of one program. References never cross from one program to another."""

    name: str
    sources: dict[str, Packed]
    manifests: dict[str, Packed]
    stubs: dict[str, Packed]
    joined: dict[str, str]  # the language of each file and stub that has another than the program's
    cache: LanguageCache


class ResolverJob(NamedTuple):
    """What the parent sends. Facts stay packed as bytes, which are fast to pickle however deeply they nest."""

    languages: list[LanguageFiles]
    outlines: Mapping[str, Packed]  # the files that frameworks read besides programs, such as templates
    cache: ResolutionCache
    workers: int


def resolve_languages(job: ResolverJob) -> Iterator[bytes]:
    """Yield two results for each language, as MessagePack: its `Columns`, and then the frameworks' `Records`."""
    gc.disable()  # the resolver makes millions of objects, and this process exits without freeing them
    sys.setrecursionlimit(MAX_FRAMES)
    threading.stack_size(_STACK_BYTES)
    results = _results(job)
    with ThreadPoolExecutor(1) as deep_stack:  # only a new thread can be given a larger stack
        while (result := deep_stack.submit(next, results, None).result()) is not None:
            yield result


def _results(job: ResolverJob) -> Iterator[bytes]:
    outlines = {path: packed.unpack() for path, packed in job.outlines.items()}
    for name, sources, packed_manifests, stubs, joined, cache in job.languages:
        manifests = {path: packed.unpack().manifest for path, packed in packed_manifests.items()}
        languages = {path: registry.language(own) for path, own in joined.items()}
        evaluator = Evaluator(Program(registry.language(name), sources, manifests, stubs, languages))
        entry = "+".join([name, *sorted(set(joined.values()))])  # a language that joins brings more stubs
        rows = Rows(evaluator)
        resolution = resolve_program(evaluator, rows, job.workers, job.cache.load(entry, sources))
        columns = to_columns(evaluator, rows, resolution)
        yield (resolved := encode(columns))
        job.cache.save(entry, resolution)
        records = apply_frameworks(evaluator, rows, columns, outlines)
        yield (found := encode(records))
        if "quarantine" not in records.tables:  # the cause may be a passing one, such as a lack of memory
            cache.save([resolved, found])
