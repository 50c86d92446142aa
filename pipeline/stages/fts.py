"""`nodes` in; `postings` and `terms` out."""

import polars as pl

from pipeline.bm25 import Field, build_index
from pipeline.stages.draft import Draft

FIELDS = {
    "name": Field(weight=5.0, length_penalty=0.3),
    "owner": Field(weight=1.5, length_penalty=0.3),
    "path": Field(weight=1.0, length_penalty=0.3),
    "signature": Field(weight=0.5, length_penalty=0.75),
    "doc": Field(weight=1.0, length_penalty=0.75),
}


def run(draft: Draft) -> None:
    documents = (
        draft.tables.read("nodes")
        .filter(pl.col("kind") != "external")
        .with_columns(
            owner=pl.when(pl.col("kind") != "file").then(pl.col("symbol").str.extract(r"^([^(]*)\.")),
            path=pl.col("path").str.replace(r"\.\w+$", ""),
        )
    )
    postings, terms = build_index(documents, "node_id", FIELDS)
    draft.tables.write("postings", postings)
    draft.tables.write("terms", terms)
