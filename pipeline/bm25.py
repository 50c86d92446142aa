"""Builds a BM25 search index over documents that have several weighted text fields."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import polars as pl

from pipeline.words import Words, words_of

_SCALE = 10_000  # frequencies are summed as integers, so that the order of threads cannot change a score


class Field(NamedTuple):
    weight: float
    length_penalty: float  # BM25's b


def build_index(
    documents: pl.DataFrame,
    key: str,
    fields: Mapping[str, Field],
    k1: float = 1.2,
    read: Callable[[pl.DataFrame], Words] = words_of,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the postings (`term`, key, `score`, `name_share`) and the stems (`word`, `term`).

    Postings are sorted by term, and then in the order of the documents. A term's frequencies in all fields are summed
    before BM25's saturation is applied. The first field is the document's name.
    """
    written = [
        documents.select(content=name, text=pl.col(name).hash()).with_row_index("document").drop_nulls()
        for name in fields
    ]
    words = read(pl.concat(written).drop("document").filter(pl.col("text").is_first_distinct()))
    terms = words.stems.with_columns(term_id=pl.col("term").rank("dense") - 1).sort("word")
    in_texts = words.occurrences.join(terms.select("word_id", "term_id"), on="word_id")
    sums = _frequencies(_weighed(written, fields.values(), words.lengths), in_texts, documents.height, terms.height)
    document_counts = sums["term_id"].rle().struct.field("len")
    idf = (1 + (documents.height - document_counts + 0.5) / (document_counts + 0.5)).log()
    # A name of several words is also indexed joined up, and that extra term is not counted here.
    name_words = sums["document"].filter(sums["in_name"]).value_counts()
    shares = pl.ones(documents.height, eager=True).scatter(
        name_words["document"], 1 / (name_words["count"] - 1).clip(1)
    )
    frequency = pl.col("frequency")
    postings = sums.select(
        terms["term"].unique().sort().gather(sums["term_id"]),
        documents[key].gather(sums["document"]),
        score=pl.lit(idf.gather(sums["term_id"])) * frequency * (k1 + 1) / (frequency + k1),
        name_share=shares.gather(sums["document"]) * sums["in_name"],
    )
    return postings, terms.select("word", "term")


def _weighed(written: list[pl.DataFrame], fields: Iterable[Field], lengths: pl.DataFrame) -> pl.DataFrame:
    """For each field of each document: `document`, `text`, `in_name`, and the weighted `count` of one of its tokens."""
    length, texts = pl.col("length"), []
    for place, (frame, field) in enumerate(zip(written, fields, strict=True)):
        norm = 1 - field.length_penalty + field.length_penalty * length / length.mean()
        count = (_SCALE * field.weight / norm).cast(pl.UInt64)
        measured = frame.drop("content").join(lengths, on="text").filter(length > 0)
        texts.append(measured.select("document", "text", in_name=place == 0, count=count))
    return pl.concat(texts)


def _frequencies(texts: pl.DataFrame, in_texts: pl.DataFrame, documents: int, terms: int) -> pl.DataFrame:
    """Sum the frequency of each term in each document.

    Each occurrence is packed into one integer, because sorting integers is several times faster than grouping rows.
    """
    counts = 1 + texts.select(pl.col("count").max().fill_null(0)).item()
    wide = pl.UInt64 if terms * documents * 2 * counts < 2**63 else pl.Int128
    in_document = (pl.col("document").cast(wide) * 2 + pl.col("in_name")) * counts + pl.col("count")
    occurrences = (
        texts.select("text", low=in_document)
        .join(in_texts.select("text", high=pl.col("term_id").cast(wide) * (documents * 2 * counts)), on="text")
        .select(packed=(pl.col("high") + pl.col("low")).sort())
    )
    packed, pair, so_far = pl.col("packed"), pl.col("pair"), pl.col("so_far")
    return (
        occurrences.with_columns(pair=packed // (2 * counts), so_far=(packed % counts).cum_sum())
        .filter(pair.ne_missing(pair.shift(-1)))  # the last of each (term, document), which is in the name if any is
        .select(
            term_id=(pair // documents).cast(pl.UInt32),
            document=(pair % documents).cast(pl.UInt32),
            frequency=(so_far - so_far.shift(fill_value=0)) / _SCALE,
            in_name=packed % (2 * counts) >= counts,
        )
    )
