"""Stage 3: builds the graph from the facts. It resolves references, enriches, derives edges, and writes the tables.

Modules that need Polars are imported late, so that Polars loads while the resolver's process is already working.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from pipeline.build import resolving
from pipeline.build.draft import Draft
from pipeline.stages import extraction

if TYPE_CHECKING:
    from pipeline.graph import Graph


def run(draft: Draft) -> None:
    with draft.timed("resolve"):
        if draft.facts is None:  # extraction ran in another process, and left the facts in the cache
            extraction.run(draft)
        bodies = {path: packed.bodies for path, packed in (draft.facts or {}).items()}
        packages = {path: packed.dependencies for path, packed in (draft.facts or {}).items() if packed.dependencies}
        graph = replace(_resolve(draft), subfolder=draft.job.subfolder)
    graph = _enrich_and_derive(draft, graph) if draft.job.source.is_enriched else _derive(draft, graph)
    if kept := draft.job.source.edge_types:
        graph = replace(graph, edges=graph.edges_of(*kept))
    with draft.timed("hash"):
        from pipeline.build.bodies import write_bodies
        from pipeline.build.column_cache import ColumnCache
        from pipeline.build.dependency_table import write_dependencies
        from pipeline.build.graph_tables import write_files, write_graph
        from pipeline.build.masked_names import with_masked_names

        write_dependencies(draft, packages)  # before `files`, since it may change a file's status
        write_files(draft.tables, draft.state.files, draft.job.url)
        write_graph(draft.tables, with_masked_names(graph), draft.job.url, ColumnCache(draft))
        write_bodies(draft.tables, bodies)
    with draft.timed("packages"):
        from pipeline.packages.table import external_packages

        tables = map(draft.tables.read, ("nodes", "edges", "files", "dependencies"))
        draft.tables.write("external_packages", external_packages(*tables))


def _resolve(draft: Draft) -> "Graph":
    facts, draft.facts = draft.facts or {}, None
    return resolving.resolve(draft, facts)


def _derive(draft: Draft, graph: "Graph") -> "Graph":
    from pipeline.derive import PASSES

    for derive in PASSES:
        with draft.timed(derive.__name__):
            graph = graph.with_derived(derive(graph))
    return graph


def _enrich_and_derive(draft: Draft, graph: "Graph") -> "Graph":
    from pipeline.enrich.merging import with_best_provenance
    from pipeline.enrich.step import enrich

    with draft.timed("enrich"):
        graph = enrich(draft, graph)
    return with_best_provenance(_derive(draft, graph))  # a pass may derive an edge that enrichment has added
