"""Adds `tests` edges from test code to the non-test code that it calls."""

import polars as pl

from pipeline.graph import Addition, Graph, as_edges


def tested(graph: Graph) -> Addition:
    nodes = graph.nodes.select("id", "kind", "is_test", "parent", "path")
    # A test that is a callback, as in JavaScript and RSpec, has its file as the enclosing definition.
    tests = nodes.filter("is_test", pl.col("kind").is_in(["function", "method", "file"]))
    subjects = nodes.filter(~pl.col("is_test"), pl.col("path").is_not_null())
    calls = (
        graph.edges_of("calls", "renders")
        .join(tests.select(source="id", suite="parent"), on="source")
        .join(subjects.select(target="id", ancestor="parent"), on="target")
        # A test class does not test the methods that it inherits, such as assertions.
        .join(graph.ancestry.select("ancestor", suite="id"), on=["suite", "ancestor"], how="anti")
    )
    return Addition(as_edges(calls.drop("col"), "tests", "ast_inferred"))
