"""Facts in; `files`, `nodes`, `definitions`, `edges`, `sites` and `unresolved` out: resolve, then derive."""

from dataclasses import replace

import polars as pl
from msgspec.structs import astuple

from pipeline.derive import PASSES
from pipeline.graph import Addition, Graph, edge_id
from pipeline.identity import digest, digest_column, edge_hash, node_hash
from pipeline.lake.frames import schema_of
from pipeline.resolve.links import resolve_links
from pipeline.stages import extraction
from pipeline.stages.draft import Draft, Listed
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
        _write_graph(draft, graph)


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


def _write_graph(draft: Draft, graph: Graph) -> None:
    """Replace ids by hashes, and sort so that equal graphs give equal files."""
    tables = draft.tables
    used = pl.concat([graph.edges["source"], graph.edges["target"]]).unique()
    nodes = (
        graph.nodes.filter((pl.col("kind") != "external") | pl.col("id").is_in(used.implode()))
        .sort("path", "start_line", "symbol", "kind", "package", nulls_last=True)
        .with_columns(node_hash(draft.job.url))
        .with_row_index("node_id")
    )
    tables.write("nodes", nodes)

    def hashed(frame: pl.DataFrame, column: str, *also: str) -> pl.DataFrame:
        ends = nodes.select(pl.col("id").alias(column), pl.col("node_hash").alias(f"{column}_hash"), *also)
        return frame.join(ends, on=column, how="left", maintain_order="left")

    places = graph.definitions.filter(pl.col("path").is_not_null()).select("path", "start_line", "end_line", node="id")
    tables.write("definitions", hashed(places.unique(maintain_order=True), "node"))
    edges = (
        hashed(hashed(graph.edges, "source", "node_id").rename({"node_id": "source_id"}), "target", "node_id")
        .sort("source_id", "edge_type", "node_id", "provenance")
        .with_columns(edge_hash())
    )
    tables.write("edges", edges)
    sites = graph.sites.drop_nulls("col").select("path", "line", "col", edge_id())
    sites = sites.join(edges.select("edge_hash", edge_id()), on="edge_id", maintain_order="left")
    tables.write("sites", sites)
    tables.write("unresolved", hashed(graph.unresolved, "source").sort("path", "line", "col", "name", "edge_type"))
    for name, frame in graph.tables.items():
        for column in [column for column, dtype in frame.schema.items() if dtype == pl.UInt64]:
            frame = hashed(frame, column)
        order = [column for column, dtype in schema_of(name).items() if not dtype.is_nested()]
        tables.write(name, frame.sort(order))
