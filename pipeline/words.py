"""Splits texts into words for the search index, and stems the words."""

from typing import NamedTuple

import polars as pl
import Stemmer

MAX_WORD = 60
STOP_WORDS = "a an and are as at be by in into is it its of on or that the this to was were will with"


class Words(NamedTuple):
    """`text` and `word_id` are hashes of the content, so the results of different runs can be merged."""

    lengths: pl.DataFrame  # text, length in tokens
    occurrences: pl.DataFrame  # text, word_id
    stems: pl.DataFrame  # word_id, word, term


def words_of(texts: pl.DataFrame) -> Words:
    """Split and stem texts, given as the columns `text` (a hash) and `content`."""
    read = texts.select("text", token=pl.col("content").str.extract_all(r"\w+"))
    tokens = read.explode("token").drop_nulls().with_columns(token_id=pl.col("token").hash())
    words = _split(tokens).with_columns(word_id=pl.col("word").hash())
    distinct = words.select("word_id", "word").filter(pl.col("word_id").is_first_distinct())
    stems = Stemmer.Stemmer("english", 0).stemWords(distinct["word"].to_list())
    return Words(
        read.select("text", length=pl.col("token").list.len()),
        tokens.drop("token").join(words.drop("word"), on="token_id").drop("token_id"),
        distinct.with_columns(pl.Series("term", stems, pl.String)),
    )


def updated(known: Words, texts: pl.DataFrame) -> tuple[Words, int]:
    """Like `words_of`, but reuses `known`, and the rows come in another order. Also returns how many texts were new."""
    text, word_id = pl.col("text"), pl.col("word_id")
    new = texts.join(known.lengths, on="text", how="anti")
    stays = ~text.is_in(known.lengths.join(texts, on="text", how="anti")["text"].implode())
    lengths, occurrences, stems = map(pl.concat, zip(known, words_of(new), strict=True))
    occurrences = occurrences.filter(stays)
    stems = stems.filter(word_id.is_first_distinct(), word_id.is_in(occurrences["word_id"].unique().implode()))
    return Words(lengths.filter(stays), occurrences, stems), new.height


def _split(tokens: pl.DataFrame) -> pl.DataFrame:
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
