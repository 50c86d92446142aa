"""Facts in; `files`, `nodes`, `edges` and the other tables of the graph out: resolve, then derive.

What needs Polars is imported late, so that it loads while another process already resolves.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from pipeline.stages import extraction, programs
from pipeline.stages.draft import Draft

if TYPE_CHECKING:
    from pipeline.graph import Graph


def run(draft: Draft) -> None:
    with draft.timed("resolve"):
        graph = replace(_resolve(draft), subfolder=draft.job.subfolder)
    graph = _enrich_and_derive(draft, graph) if draft.job.source.is_enriched else _derive(draft, graph)
    if kept := draft.job.source.edge_types:
        graph = replace(graph, edges=graph.edges_of(*kept))
    with draft.timed("hash"):
        from pipeline.stages.graph_tables import write_files, write_graph
        from pipeline.stages.masked_names import with_masked_names
        from pipeline.stages.memo import Memo

        write_files(draft.tables, draft.state.files, draft.job.url)
        write_graph(draft.tables, with_masked_names(graph), draft.job.url, Memo(draft))


def _resolve(draft: Draft) -> "Graph":
    if draft.facts is None:
        extraction.run(draft)
    facts, draft.facts = draft.facts or {}, None
    return programs.resolve(draft, facts)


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
    return with_best_provenance(_derive(draft, graph))  # a pass may derive what the evidence has stated
