"""Documents with weighted text fields in; BM25 postings and the table from word to stem out."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import Stemmer

MAX_WORD = 60
_SCALE = 10_000  # frequencies are summed as integers, so that no order of threads changes a score
STOP_WORDS = "a an and are as at be by in into is it its of on or that the this to was were will with"


class Field(NamedTuple):
    weight: float
    length_penalty: float  # BM25's b


def build_index(
    documents: pl.DataFrame, key: str, fields: Mapping[str, Field], k1: float = 1.2
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """(`term`, key, `score`, `name_share`) sorted by term and then as the documents are, and (`word`, `term`).

    Fields are summed before saturation. The first field is the document's name.
    """
    texts, tokens = _texts(documents, fields)
    words = _words(tokens)
    terms = words.select(pl.col("word").unique().sort())
    stems = pl.Series("term", Stemmer.Stemmer("english", 0).stemWords(terms["word"].to_list()), pl.String)
    terms = terms.with_columns(stems, term_id=stems.rank("dense") - 1)
    in_texts = tokens.drop("token").join(words.join(terms, on="word").select("token_id", "term_id"), on="token_id")
    sums = _frequencies(texts, in_texts, documents.height, terms.height)
    holders = sums["term_id"].rle().struct.field("len")
    rarities = (1 + (documents.height - holders + 0.5) / (holders + 0.5)).log()
    # A name of several words is also a term whole.
    name_words = sums["document"].filter(sums["in_name"]).value_counts()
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


def _texts(documents: pl.DataFrame, fields: Mapping[str, Field]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """(`document`, `text`, `in_name`, the `count` of one token) and (`text`, `token`). Equal texts are read once."""
    length, texts, tokens = pl.col("length"), [], []
    for place, (name, field) in enumerate(fields.items()):
        content = pl.col(name)
        written = documents.select(content=content, text=content.hash(place)).with_row_index("document").drop_nulls()
        read = written.filter(pl.col("text").is_first_distinct()).select(
            "text", token=pl.col("content").str.extract_all(r"\w+")
        )
        lengths = read.select("text", length=pl.col("token").list.len()).filter(length > 0)
        norm = 1 - field.length_penalty + field.length_penalty * length / length.mean()
        count = (_SCALE * field.weight / norm).cast(pl.UInt64)
        texts.append(written.join(lengths, on="text").select("document", "text", in_name=place == 0, count=count))
        tokens.append(read.explode("token").drop_nulls())
    return pl.concat(texts), pl.concat(tokens).with_columns(token_id=pl.col("token").hash())


def _words(tokens: pl.DataFrame) -> pl.DataFrame:
    """`getHTTPResponse_code` gives get, http, response, code, and the whole in lower case."""
    word = pl.col("word")
    spaced = (
        pl.col("token")
        .str.replace_all(r"(\p{Ll}|\p{N})(\p{Lu})", "$1 $2")
        .str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll})", "$1 $2")
    )
    parts = tokens.filter(pl.col("token_id").is_first_distinct()).select(
        "token_id", word=spaced.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+")
    )
    wholes = parts.filter(word.list.len() > 1).with_columns(word.list.join(""))
    return pl.concat([parts.explode("word"), wholes]).filter(
        (word.hash() ^ pl.col("token_id") * 3).is_first_distinct(),
        word.str.len_chars().is_between(1, MAX_WORD),
        ~word.is_in(STOP_WORDS.split()),
    )


def _frequencies(texts: pl.DataFrame, in_texts: pl.DataFrame, documents: int, terms: int) -> pl.DataFrame:
    """Each occurrence of a term is one integer, since sorting those is several times faster than grouping rows."""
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
        .filter(pair.ne_missing(pair.shift(-1)))  # a pair's last, which is in the name if any is
        .select(
            term_id=(pair // documents).cast(pl.UInt32),
            document=(pair % documents).cast(pl.UInt32),
            frequency=(so_far - so_far.shift(fill_value=0)) / _SCALE,
            in_name=packed % (2 * counts) >= counts,
        )
    )
