"""`nodes` and `edges` in; `postings` and `terms` out."""

import polars as pl

from pipeline.bm25 import Field, build_index
from pipeline.stages.draft import Draft

FIELDS = {
    "name": Field(weight=5.0, length_penalty=0.3),
    "owner": Field(weight=1.5, length_penalty=0.3),
    "path": Field(weight=2.0, length_penalty=0.3),
    "signature": Field(weight=0.5, length_penalty=0.75),
    "doc": Field(weight=0.5, length_penalty=0.75),
    "uses": Field(weight=1.0, length_penalty=0.75),  # the names of what it refers to, which stand in for its body
}
_USES = ("calls", "accesses_field", "references", "extends", "implements", "type_hint_of", "throws")


def run(draft: Draft) -> None:
    nodes = draft.tables.read("nodes")
    documents = (
        nodes.filter(pl.col("kind") != "external")
        .join(_uses(nodes, draft.tables.read("edges")), on="node_hash", how="left")
        .with_columns(
            owner=pl.when(pl.col("kind") != "file").then(pl.col("symbol").str.extract(r"^([^(]*)\.")),
            path=pl.col("path").str.replace(r"\.\w+$", ""),
        )
    )
    postings, terms = build_index(documents, "node_id", FIELDS)
    draft.tables.write("postings", postings)
    draft.tables.write("terms", terms)


def _uses(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Tests are left out: they would match every name that they exercise."""
    return (
        edges.lazy()
        .filter(pl.col("edge_type").is_in(_USES))
        .join(nodes.lazy().filter(~pl.col("is_test")), left_on="source_hash", right_on="node_hash", how="semi")
        .join(nodes.lazy().select("name", target_hash="node_hash"), on="target_hash")
        .group_by(node_hash="source_hash")
        .agg(uses=pl.col("name").str.join(" "))
        .collect()
    )
