"""Stage 5: builds the full-text index of the nodes. It writes the tables `postings` and `terms`."""

import polars as pl

from pipeline.bm25 import Field, build_index
from pipeline.build.column_cache import ColumnCache
from pipeline.build.draft import Draft

FIELDS = {
    "name": Field(weight=5.0, length_penalty=0.3),
    "owner": Field(weight=1.5, length_penalty=0.3),
    "path": Field(weight=2.0, length_penalty=0.3),
    "signature": Field(weight=0.5, length_penalty=0.75),
    "doc": Field(weight=0.5, length_penalty=0.75),
    "uses": Field(weight=1.0, length_penalty=0.75),  # the names of what it refers to, which stand in for its body
}
_USES = ("calls", "accesses_field", "references", "extends", "implements", "type_hint_of", "throws")
_MEMBER = r"\.?[^.(]*(?s:\(.*)?$"  # what follows a symbol's owner


def run(draft: Draft) -> None:
    nodes = draft.tables.read("nodes")
    documents = (
        nodes.select("node_id", "kind", "name", "symbol", "path", "signature", "doc")
        .filter(pl.col("kind") != "external")
        .join(_uses(nodes, draft.tables.read("adjacency")), on="node_id", how="left", maintain_order="left")
        .with_columns(
            owner=pl.when(pl.col("kind") != "file").then(pl.col("symbol").str.replace(_MEMBER, "")),
            path=pl.col("path").str.replace(r"\.\w+$", ""),
        )
    )
    postings, terms = build_index(documents, "node_id", FIELDS, read=ColumnCache(draft).words)
    draft.tables.write("postings", postings)
    draft.tables.write("terms", terms)


def _uses(nodes: pl.DataFrame, adjacency: pl.DataFrame) -> pl.DataFrame:
    """The names that each node refers to. Tests are left out, as they would match every name that they exercise."""
    return (
        adjacency.select("target_id", "edge_type", node_id="source_id")
        .join(nodes.filter(~pl.col("is_test")).select("node_id"), on="node_id", how="semi")
        .filter(pl.col("edge_type").is_in(_USES))
        .join(nodes.select("name", target_id="node_id"), on="target_id")
        .group_by("node_id")
        .agg(uses="name")
        .with_columns(pl.col("uses").list.join(" "))
    )
