"""Adds `type_hint_of` edges from a function that is hinted with an interface to the types that implement it."""

import polars as pl

from extractors.facts import FUNCTION_KINDS
from pipeline.graph import Addition, Graph, as_edges

MAX_IMPLEMENTORS = 20  # an interface with more says little about any one of them


def implementor_hints(graph: Graph) -> Addition:
    non_tests = graph.nodes.filter(~pl.col("is_test")).select(target="id")
    implementors = (
        graph.edges_of("implements")
        .select(interface="target", target="source")
        .unique()
        .join(non_tests, on="target", how="semi")
        .filter(pl.len().over("interface") <= MAX_IMPLEMENTORS)
    )
    functions = graph.nodes.filter(pl.col("kind").is_in(FUNCTION_KINDS)).select(source="id")
    external = graph.nodes.filter(pl.col("kind") == "external").select(interface="id")
    hints = graph.edges_of("type_hint_of")
    propagated = (
        hints.select("source", "path", "line", interface="target")
        .join(implementors.join(external, on="interface", how="anti"), on="interface")
        .join(functions, on="source", how="semi")
        .join(hints, on=["source", "target"], how="anti")
    )
    return Addition(as_edges(propagated, "type_hint_of", "interface_type_hint_propagation"))
