"""Every file's packed facts in; the graph of their references, overlays and links out.

A forked process resolves, in plain Python. Meanwhile this one loads Polars and tabulates what needs no answers.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from extractors import registry
from extractors.packed import Packed
from pipeline.errors import InputError
from pipeline.frameworks import apply_frameworks
from pipeline.resolve.columns import to_columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.forks import ChildDiedError, forked
from pipeline.resolve.program import Program
from pipeline.resolve.resolution import resolve_program
from pipeline.resolve.rows import Rows
from pipeline.stages.draft import Draft
from pipeline.stages.kept_answers import KeptAnswers
from pipeline.stages.stubs import stubs_of

if TYPE_CHECKING:
    from pipeline.graph import Graph


class _Files:
    """References never cross from one language to another, so each is resolved by itself."""

    def __init__(self, draft: Draft, facts: Mapping[str, Packed]) -> None:
        self.languages = {listed.path: listed.language for listed in draft.state.files if listed.language}
        sources: dict[str, dict[str, Packed]] = defaultdict(dict)
        for path, packed in facts.items():
            if packed.is_program:
                sources[self.languages[path]][path] = packed
        self.sources = dict(sorted(sources.items()))
        self.stubs = {name: stubs_of(draft.lake, name) for name in self.sources}
        others = {path: packed.unpack() for path, packed in facts.items() if not packed.is_program}
        self.outlines = {path: found for path, found in others.items() if found.definitions}
        self.manifests = {path: found.manifest for path, found in others.items() if found.manifest is not None}
        self.manifests_of: dict[str, dict[str, Any]] = defaultdict(dict)  # by language
        for path, manifest in self.manifests.items():
            self.manifests_of[self.languages[path]][path] = manifest


def resolve(draft: Draft, facts: Mapping[str, Packed]) -> "Graph":
    files = _Files(draft, facts)
    try:
        with forked(_resolve_languages(draft, files)) as results:
            return _tabulate(files, results)
    except ChildDiedError:
        raise InputError(
            f"the process that resolves {draft.job.repo} was killed, probably for want of memory:"
            " try fewer --workers, or index subfolders apart"
        ) from None


def _resolve_languages(draft: Draft, files: _Files) -> Iterator[Any]:
    """For each language its `Resolution`, and then its overlays' `Records`."""
    kept = KeptAnswers(draft)
    for name, sources in files.sources.items():
        manifests = files.manifests_of[name]
        program = Program(registry.language(name), sources, manifests, files.stubs[name])
        evaluator = Evaluator(program)
        rows = Rows(evaluator)
        answers = resolve_program(evaluator, rows, draft.job.workers, kept.recall(name, sources, manifests))
        resolution = to_columns(evaluator, rows, answers)
        yield resolution
        kept.keep(name, answers, manifests)
        yield apply_frameworks(evaluator, rows, resolution.resolved, files.outlines)


def _tabulate(files: _Files, results: Iterator[Any]) -> "Graph":
    import polars as pl

    from extractors.infra.layouts import settle_links
    from pipeline.frameworks.tables import tabulate_findings
    from pipeline.graph import Addition, Graph
    from pipeline.resolve.links import resolve_links
    from pipeline.resolve.listing import list_program
    from pipeline.resolve.tables import tabulate

    parts, settled = [Addition()], settle_links(files.outlines, files.manifests_of)
    for name, sources in files.sources.items():
        references, ids = tabulate(registry.language(name), list_program(sources), next(results))
        parts += [references, tabulate_findings(next(results), ids)]
    code = pl.concat(part.definitions for part in parts)
    return Graph.of([*parts, resolve_links(files.outlines, files.languages, code, settled)], files.manifests)
