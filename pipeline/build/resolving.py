"""Turns the facts of all files into a graph of definitions, resolved references and framework findings.

A child process resolves, in plain Python (see `resolver_process`). Meanwhile this process loads Polars and builds the
frames of definitions, which need no resolution.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from msgspec.msgpack import decode, encode

from extractors import registry
from extractors.packed import Packed
from pipeline.build.draft import Draft
from pipeline.build.fact_cache import fact_cache, fact_key, stubs_of
from pipeline.build.fingerprint import fingerprint
from pipeline.build.language_cache import LanguageCache
from pipeline.build.resolution_cache import ResolutionCache
from pipeline.build.resolver_process import LanguageFiles, ResolverJob, resolve_languages
from pipeline.errors import InputError
from pipeline.frameworks.machinery.findings import Records
from pipeline.frameworks.machinery.outlines import is_for_frameworks
from pipeline.frameworks.registry import modules_for
from pipeline.identity import key
from pipeline.processes import ChildDiedError, reusable_child
from pipeline.resolve.columns import Columns

if TYPE_CHECKING:
    from pipeline.graph import Graph


class _Files:
    """A build's facts, sorted into source code by language, outlines and manifests."""

    def __init__(self, draft: Draft, facts: Mapping[str, Packed]) -> None:
        self.languages = {listed.path: listed.language for listed in draft.state.files if listed.language}
        sources: dict[str, dict[str, Packed]] = defaultdict(dict)
        for path, packed in facts.items():
            if packed.is_program:
                sources[registry.program_of(self.languages[path])][path] = packed
        self.sources = dict(sorted(sources.items()))
        others = {path: packed.unpack() for path, packed in facts.items() if not packed.is_program}
        self.outlines = {path: found for path, found in others.items() if found.definitions}
        self.manifests = {path: found.manifest for path, found in others.items() if found.manifest is not None}
        self.manifests_of: dict[str, dict[str, Any]] = defaultdict(dict)  # by language
        for path, manifest in self.manifests.items():
            self.manifests_of[registry.program_of(self.languages[path])][path] = manifest
        if "csharp" in sources and "razor" in self.languages.values():
            from extractors.languages.csharp.razor_files import with_namespaces

            self.sources["csharp"] |= with_namespaces(sources["csharp"], self.manifests_of["csharp"])

    def joined(self, program: str) -> dict[str, str]:
        """The language of each of a program's files that has rules of its own, as Kotlin has among Java."""
        others = registry.LANGUAGES - {program}
        return {path: self.languages[path] for path in self.sources[program] if self.languages[path] in others}


def resolve(draft: Draft, facts: Mapping[str, Packed]) -> "Graph":
    files = _Files(draft, facts)
    lake, settings = draft.lake, fingerprint(draft.state.profile)
    cache = ResolutionCache(lake, draft.job.repo, settings, fact_cache(lake), _keys(draft, files, facts))
    outlines = {path: facts[path] for path, found in files.outlines.items() if is_for_frameworks(path, found)}
    results: dict[str, Iterator[bytes]] = {}
    changed: list[LanguageFiles] = []
    for name, sources in files.sources.items():
        manifests = files.manifests_of[name]
        keys = (f"{path} {cache.fact_keys[path]}" for path in (*sources, *outlines))
        whole = LanguageCache(lake, cache.repo, name, key(settings, encode(manifests).hex(), *keys))
        if cached := whole.load():
            results[name] = iter(cached)
        else:
            packed = {path: facts[path] for path in manifests}
            stubs, joined = stubs_of(lake, name), files.joined(name)
            for other in sorted(set(joined.values())):
                added = {module: stub for module, stub in stubs_of(lake, other).items() if module not in stubs}
                stubs, joined = stubs | added, joined | dict.fromkeys(added, other)
            changed.append(LanguageFiles(name, sources, packed, stubs, joined, whole))
    if not changed:
        return _tabulate(files, results)
    try:
        with reusable_child() as child:
            for language in changed:
                described = map(registry.module_of, {language.name, *language.joined.values()})
                child.preload([*described, *modules_for(language.name).values()])
            stream = child.stream_in_fork(resolve_languages, ResolverJob(changed, outlines, cache, draft.job.workers))
            graph = _tabulate(files, results | {language.name: stream for language in changed})
            next(stream, None)  # reads the end of the stream, after which the child can be reused
            return graph
    except ChildDiedError as error:
        raise InputError(
            f"the process that resolves {draft.job.repo} was killed, probably because memory ran out:"
            " try fewer --workers, or index subfolders separately"
        ) from error


def _keys(draft: Draft, files: _Files, facts: Mapping[str, Packed]) -> dict[str, str]:
    """The key of each file's facts in the fact cache, by path."""
    keys = {listed.path: fact_key(listed) for listed in draft.state.files if listed.content_hash}
    for sources in files.sources.values():
        keys |= {path: _cache(draft, one) for path, one in sources.items() if one is not facts[path]}
    return keys


def _cache(draft: Draft, rewritten: Packed) -> str:
    """Caches facts that depend on other files too, so that the next run can compare with them. Returns their key."""
    cache, encoded = fact_cache(draft.lake), encode(rewritten)
    if not cache.has(name := key(encoded.hex())):
        cache.put_encoded(name, encoded)
    return name


def _tabulate(files: _Files, results: Mapping[str, Iterator[bytes]]) -> "Graph":
    import polars as pl

    from extractors.infra.layouts import settle_links
    from pipeline.frameworks.tables import tabulate_findings, without_replaced
    from pipeline.graph import Addition, Graph
    from pipeline.resolve.links import resolve_links
    from pipeline.resolve.listing import list_program
    from pipeline.resolve.tables import tabulate

    parts, settled = [Addition()], settle_links(files.outlines, files.manifests_of)
    for name, sources in files.sources.items():
        listing = list_program(sources)
        resolution = decode(next(results[name]), type=Columns)
        references, ids = tabulate(registry.language(name), listing, resolution, files.joined(name))
        findings = tabulate_findings(decode(next(results[name]), type=Records), ids)
        parts += [without_replaced(references, findings), findings]
    code = pl.concat(part.definitions for part in parts)
    return Graph.of([*parts, resolve_links(files.outlines, files.languages, code, settled)], files.manifests)
