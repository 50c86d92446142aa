"""Documents with weighted text fields in; BM25 postings and the table from word to stem out."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import Stemmer

K1 = 1.2
MAX_WORD = 60
_SCALE = 10_000  # frequencies are summed as integers, so that no order of threads changes a score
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


def build_index(documents: pl.DataFrame, key: str, fields: Mapping[str, Field]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """(`term`, key, `score`, `name_share`) sorted by term, and (`word`, `term`).

    Fields are summed before saturation. The first field is the document's name.
    """
    tokens = pl.concat(
        _tokens(documents, key, name, field).with_columns(in_name=place == 0)
        for place, (name, field) in enumerate(fields.items())
    )
    words = (
        tokens.select(pl.col("token").unique())
        .with_columns(word=split_words(pl.col("token")))
        .explode("word")
        .filter(pl.col("word").str.len_chars().is_between(1, MAX_WORD), ~pl.col("word").is_in(STOP_WORDS.split()))
    )
    terms = words.select(pl.col("word").unique().sort())
    stems = pl.Series("term", Stemmer.Stemmer("english", 0).stemWords(terms["word"].to_list()), pl.String)
    terms = terms.with_columns(stems, term_id=stems.rank("dense"))
    frequency, holders = pl.col("frequency") / _SCALE, pl.len().over("term_id")
    in_name = pl.col("in_name")
    name_words = (in_name.sum().over(key).cast(pl.Int32) - 1).clip(1)  # a name of several words is also a term whole
    rarity = (1 + (documents.height - holders + 0.5) / (holders + 0.5)).log()
    postings = (
        tokens.join(words.join(terms, on="word").select("token", "term_id"), on="token")
        .group_by("term_id", key)
        .agg(pl.col("frequency").sum(), pl.col("in_name").any())
        .with_columns(score=rarity * frequency * (K1 + 1) / (frequency + K1), name_share=in_name / name_words)
        .sort("term_id", key)
    )
    named = postings.select(stems.unique().sort().gather(postings["term_id"] - 1), key, "score", "name_share")
    return named, terms.select("word", "term")


def _tokens(documents: pl.DataFrame, key: str, name: str, field: Field) -> pl.DataFrame:
    length = pl.col("token").list.len()
    norm = 1 - field.length_penalty + field.length_penalty * length / length.mean()
    return (
        documents.select(key, token=pl.col(name).str.extract_all(r"\w+"))
        .filter(length > 0)
        .with_columns(frequency=(_SCALE * field.weight / norm).cast(pl.Int64))
        .explode("token")
    )
