"""Documents with weighted text fields in; BM25 postings and the table from word to stem out."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import Stemmer

MAX_WORD = 60
_SCALE = 10_000  # frequencies are summed as integers, so that no order of threads changes a score
_IN_NAME = 2**40  # added to the frequency of a name's words
_DOCUMENTS = 2**32
STOP_WORDS = "a an and are as at be by in into is it its of on or that the this to was were will with"


class Field(NamedTuple):
    weight: float
    length_penalty: float  # BM25's b


def split_words(identifier: pl.Expr) -> pl.Expr:
    """`getHTTPResponse_code` gives get, http, response, code, and the whole in lower case."""
    spaced = identifier.str.replace_all(r"(\p{Ll}|\p{N})(\p{Lu})", "$1 $2").str.replace_all(
        r"(\p{Lu})(\p{Lu}\p{Ll})", "$1 $2"
    )
    parts = spaced.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+")
    return pl.concat_list(parts, parts.list.join("")).list.unique(maintain_order=True)


def build_index(
    documents: pl.DataFrame, key: str, fields: Mapping[str, Field], k1: float = 1.2
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """(`term`, key, `score`, `name_share`) sorted by term and then as the documents are, and (`word`, `term`).

    Fields are summed before saturation. The first field is the document's name.
    """
    tokens = pl.concat(
        _tokens(documents[name], field, is_name=place == 0) for place, (name, field) in enumerate(fields.items())
    )
    words = (
        tokens.select(pl.col("token").unique())
        .with_columns(word=split_words(pl.col("token")))
        .explode("word")
        .filter(pl.col("word").str.len_chars().is_between(1, MAX_WORD), ~pl.col("word").is_in(STOP_WORDS.split()))
    )
    terms = words.select(pl.col("word").unique().sort())
    stems = pl.Series("term", Stemmer.Stemmer("english", 0).stemWords(terms["word"].to_list()), pl.String)
    terms = terms.with_columns(stems, term_id=stems.rank("dense").cast(pl.UInt64) - 1)
    # Two numbers in one integer, twice: grouping and sorting by one column is several times faster.
    sums = (
        tokens.lazy()
        .join(words.join(terms, on="word").select("token", "term_id").lazy(), on="token")
        .group_by(pair=pl.col("term_id") * _DOCUMENTS + pl.col("document"))
        .agg(pl.col("count").sum())
        .sort("pair")
        .select(
            term_id=pl.col("pair") // _DOCUMENTS,
            document=pl.col("pair") % _DOCUMENTS,
            frequency=pl.col("count") % _IN_NAME / _SCALE,
            in_name=pl.col("count") >= _IN_NAME,
        )
        .collect(engine="in-memory")
    )
    holders = sums["term_id"].rle().struct.field("len")
    rarities = (1 + (documents.height - holders + 0.5) / (holders + 0.5)).log()
    # A name of several words is also a term whole.
    name_words = sums.filter("in_name")["document"].value_counts()
    shares = pl.ones(documents.height, eager=True).scatter(
        name_words["document"], 1 / (name_words["count"] - 1).clip(1)
    )
    frequency = pl.col("frequency")
    postings = sums.select(
        stems.unique().sort().gather(sums["term_id"]),
        documents[key].gather(sums["document"]),
        score=pl.lit(rarities.gather(sums["term_id"])) * frequency * (k1 + 1) / (frequency + k1),
        name_share=shares.gather(sums["document"]) * sums["in_name"],
    )
    return postings, terms.select("word", "term")


def _tokens(texts: pl.Series, field: Field, *, is_name: bool) -> pl.DataFrame:
    length = pl.col("token").list.len()
    norm = 1 - field.length_penalty + field.length_penalty * length / length.mean()
    return (
        texts.str.extract_all(r"\w+")
        .to_frame("token")
        .with_row_index("document")
        .filter(length > 0)
        .with_columns(count=(_SCALE * field.weight / norm).cast(pl.Int64) + is_name * _IN_NAME)
        .explode("token")
    )
