"""The full-text index of a build's nodes and files: the tables `postings`, `file_postings` and `terms`."""

from collections.abc import Callable

import polars as pl

from pipeline.bm25 import Field, build_index, score_groups, texts_of
from pipeline.words import Words, words_of

FIELDS = {
    "name": Field(weight=4.0, length_penalty=0.3),
    "owner": Field(weight=1.5, length_penalty=0.3),
    "place": Field(weight=2.0, length_penalty=0.3),  # the path without its suffix
    "signature": Field(weight=0.5, length_penalty=0.75),
    "doc": Field(weight=1.5, length_penalty=0.75),
    "names": Field(weight=1.0, length_penalty=0.75),
    "comments": Field(weight=0.5, length_penalty=0.75),
    "messages": Field(weight=0.5, length_penalty=0.75),
}
_FILE_TEXT = ("name", "doc", "names", "comments", "messages")
_MEMBER = r"\.?[^.(]*(?s:\(.*)?$"  # what follows a symbol's owner


def search_tables(
    nodes: pl.DataFrame, bodies: pl.DataFrame, split: Callable[[pl.DataFrame], Words] = words_of
) -> dict[str, pl.DataFrame]:
    documents = (
        nodes.select("node_id", "kind", "name", "symbol", "path", "signature", "doc", "is_test")
        .filter(pl.col("kind") != "external")
        .join(bodies, on="node_id", how="left", maintain_order="left")
        .with_columns(
            owner=pl.when(pl.col("kind") != "file").then(pl.col("symbol").str.replace(_MEMBER, "")),
            place=pl.col("path").str.replace(r"\.\w+$", ""),
        )
    )
    words = split(texts_of(documents, FIELDS))
    file_postings = _file_postings(documents, words)
    postings, terms = build_index(documents, "node_id", FIELDS, words=words)
    return {"file_postings": file_postings, "postings": postings, "terms": terms}


def _file_postings(documents: pl.DataFrame, words: Words) -> pl.DataFrame:
    placed = documents.filter(~pl.col("is_test"), pl.col("path").is_not_null())
    return score_groups(placed, "path", _FILE_TEXT, "place", words).rename({"label_score": "path_score"})
