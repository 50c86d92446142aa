"""Turns the facts of all files into a graph of definitions, resolved references and framework findings.

A child process resolves, in plain Python (see `resolver_process`). Meanwhile this process loads Polars and builds the
frames of definitions, which need no resolution.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from extractors import registry
from extractors.packed import Packed
from pipeline.build.draft import Draft
from pipeline.build.fact_cache import fact_key, stubs_of
from pipeline.build.fingerprint import fingerprint
from pipeline.build.resolution_cache import ResolutionCache
from pipeline.build.resolver_process import LanguageFiles, ResolverJob, resolve_languages
from pipeline.errors import InputError
from pipeline.processes import ChildDiedError, reusable_child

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
            self.manifests_of[self.languages[path]][path] = manifest
        if "csharp" in sources and "razor" in self.languages.values():
            from extractors.languages.csharp.razor_files import with_namespaces

            self.sources["csharp"] |= with_namespaces(sources["csharp"], self.manifests_of["csharp"])


def resolve(draft: Draft, facts: Mapping[str, Packed]) -> "Graph":
    files = _Files(draft, facts)
    try:
        with reusable_child() as child:
            return _tabulate(files, child.stream_in_fork(resolve_languages, _resolver_job(draft, files, facts)))
    except ChildDiedError as error:
        raise InputError(
            f"the process that resolves {draft.job.repo} was killed, probably because memory ran out:"
            " try fewer --workers, or index subfolders separately"
        ) from error


def _resolver_job(draft: Draft, files: _Files, facts: Mapping[str, Packed]) -> ResolverJob:
    def packed(paths: Iterable[str]) -> dict[str, Packed]:
        return {path: facts[path] for path in paths}

    fact_keys = {listed.path: fact_key(listed) for listed in draft.state.files if listed.content_hash}
    return ResolverJob(
        languages=[
            LanguageFiles(name, sources, packed(files.manifests_of[name]), stubs_of(draft.lake, name))
            for name, sources in files.sources.items()
        ],
        outlines=packed(files.outlines),
        cache=ResolutionCache(draft.lake, draft.job.repo, fingerprint(draft.state.profile), fact_keys),
        workers=draft.job.workers,
    )


def _tabulate(files: _Files, results: Iterator[Any]) -> "Graph":
    import polars as pl

    from extractors.infra.layouts import settle_links
    from pipeline.frameworks.tables import tabulate_findings, without_replaced
    from pipeline.graph import Addition, Graph
    from pipeline.resolve.links import resolve_links
    from pipeline.resolve.listing import list_program
    from pipeline.resolve.tables import tabulate

    parts, settled = [Addition()], settle_links(files.outlines, files.manifests_of)
    for name, sources in files.sources.items():
        references, ids = tabulate(registry.language(name), list_program(sources), next(results))
        findings = tabulate_findings(next(results), ids)
        parts += [without_replaced(references, findings), findings]
    next(results, None)  # reads the end of the stream, after which the child can be reused
    code = pl.concat(part.definitions for part in parts)
    return Graph.of([*parts, resolve_links(files.outlines, files.languages, code, settled)], files.manifests)
