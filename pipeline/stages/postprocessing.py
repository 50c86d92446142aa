"""Facts in; `files`, `nodes`, `edges` and the other tables of the graph out: resolve, then derive."""

from dataclasses import replace

import polars as pl
from msgspec.structs import astuple

from pipeline.derive import PASSES
from pipeline.graph import Addition, Graph
from pipeline.identity import digest, digest_column
from pipeline.lake.frames import schema_of
from pipeline.resolve.links import resolve_links
from pipeline.stages import extraction
from pipeline.stages.draft import Draft, Listed
from pipeline.stages.graph_tables import write_graph
from pipeline.stages.kept_answers import KeptAnswers
from pipeline.stages.programs import resolve_languages


def run(draft: Draft) -> None:
    with draft.timed("resolve"):
        graph = _resolve(draft)
    graph = _enrich_and_derive(draft, graph) if draft.job.source.is_enriched else _derive(draft, graph)
    if kept := draft.job.source.edge_types:
        graph = replace(graph, edges=graph.edges_of(*kept))
    with draft.timed("hash"):
        draft.tables.write("files", _files(draft.state.files, draft.job.url))
        write_graph(draft.tables, graph, draft.job.url)


def _derive(draft: Draft, graph: Graph) -> Graph:
    for derive in PASSES:
        with draft.timed(derive.__name__):
            graph = graph.with_derived(derive(graph))
    return graph


def _enrich_and_derive(draft: Draft, graph: Graph) -> Graph:
    from pipeline.enrich.merging import with_best_provenance
    from pipeline.enrich.step import enrich

    with draft.timed("enrich"):
        graph = enrich(draft, graph)
    return with_best_provenance(_derive(draft, graph))  # a pass may derive what the evidence has stated


def _resolve(draft: Draft) -> Graph:
    if draft.facts is None:
        extraction.run(draft)
    facts, draft.facts = draft.facts or {}, None
    languages = {listed.path: listed.language for listed in draft.state.files if listed.language}
    manifests = {path: found.manifest for path, found in facts.items() if found.manifest is not None}
    programs = resolve_languages(facts, languages, draft.job.workers, KeptAnswers(draft))
    code = pl.concat(part.definitions for part in (Addition(), *programs))
    return Graph.of([*programs, resolve_links(facts, languages, code)], manifests)


def _files(files: list[Listed], url: str) -> pl.DataFrame:
    schema = {name: schema_of("files")[name] for name in Listed.__struct_fields__}
    return pl.DataFrame([astuple(listed) for listed in files], schema=schema, orient="row").with_columns(
        file_hash=digest_column(digest(url), pl.col("path"), pl.col("content_hash"))
    )
