"""Adds `similar_to` edges between functions of one package whose names and signatures share most of their words."""

import polars as pl

from pipeline.graph import Addition, Graph, as_edges

THRESHOLD = 0.5  # the Jaccard index must be above it
MAX_EDGES = 5  # at a node, counting both directions
MAX_FUNCTIONS = 500  # in a package
MIN_WORD = 3
# These would make any two short functions alike.
KEYWORDS = (
    "abstract async cls const crate def export final func function internal mut override private protected pub public"
    " self static virtual void"
)
_WORD = r"\p{Lu}?[\p{Ll}\p{Lo}\p{N}]+|\p{Lu}+"


def similar(graph: Graph) -> Addition:
    functions = (
        graph.nodes.select("id", "package", "symbol", "kind", "signature", "is_test", "path", line="start_line")
        .filter(pl.col("kind").is_in(["function", "method"]), ~pl.col("is_test"))
        .filter(pl.len().over("package").is_between(2, MAX_FUNCTIONS))
        .sort("path", "line", "symbol", "kind")
        .with_row_index("a")
    )
    pairs = (
        _best(_scored(_tokens(functions)))
        .join(functions.select("a", "path", "line", source="id"), on="a")
        .join(functions.select(b="a", target="id"), on="b")
    )
    return Addition(as_edges(pairs, "similar_to", "similarity"))


def _tokens(functions: pl.DataFrame) -> pl.DataFrame:
    """Each function's distinct words. A `token` hashes a word with its package, so that joins stay within a package."""
    text = pl.concat_str("symbol", "signature", separator=" ", ignore_nulls=True)
    written = functions.select("a", pl.col("package").hash(), name=text.str.extract_all(r"\w+")).explode("name")
    parts = pl.col("name").str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll})", "$1 $2").str.extract_all(_WORD)
    words = (
        written.select(pl.col("name").unique())
        .with_columns(word=parts)
        .explode("word")
        .with_columns(pl.col("word").str.to_lowercase())
        .filter(pl.col("word").str.len_chars() >= MIN_WORD, ~pl.col("word").is_in(KEYWORDS.split()))
    )
    return written.join(words, on="name").select("a", token=pl.col("word").hash(1) ^ pl.col("package")).unique()


def _scored(tokens: pl.DataFrame) -> pl.DataFrame:
    """The pairs above the threshold. Two such sets must share a word from the rarer half of each, so only those are
    joined.
    """
    ranked = tokens.with_columns(holders=pl.len().over("token"), size=pl.len().over("a")).sort("a", "holders", "token")
    position = pl.int_range(pl.len()).over("a")
    rare = ranked.filter(position < pl.col("size") * (1 - THRESHOLD), pl.col("holders") > 1).drop("holders")
    size, other_size, shared = pl.col("size"), pl.col("other_size"), pl.col("len")
    return (
        rare.lazy()
        .join(rare.lazy().rename({"a": "b", "size": "other_size"}), on="token")
        .filter(pl.col("a") < pl.col("b"), size > other_size * THRESHOLD, other_size > size * THRESHOLD)
        .select("a", "b", total=size + other_size)
        .unique()
        .join(tokens.lazy(), on="a")
        .join(tokens.lazy().rename({"a": "b"}), on=["b", "token"], how="semi")
        .group_by("a", "b", "total")
        .len()
        .select("a", "b", confidence=shared / (pl.col("total") - shared))
        .filter(pl.col("confidence") > THRESHOLD)
        .collect()
    )


def _best(pairs: pl.DataFrame) -> pl.DataFrame:
    """Keeps the pairs that are among the best `MAX_EDGES` of both functions. In a tie, the nearer in the
    source wins.
    """
    ordered = pairs.sort(-pl.col("confidence"), pl.col("b") - pl.col("a"), "a").with_row_index("order")
    ends = pl.concat(ordered.select("order", end=end) for end in "ab").sort("order")
    surplus = ends.filter(pl.int_range(pl.len()).over("end") >= MAX_EDGES)
    return ordered.join(surplus, on="order", how="anti")
