"""The hashes of `identity` as Polars expressions, which compute them for a whole column."""

import polars as pl
import polars_hash


def digest_column(*fields: pl.Expr | str) -> pl.Expr:
    """`identity.digest` for every row. A string is a constant field."""
    joined = polars_hash.concat_str([pl.lit(f) if isinstance(f, str) else f for f in fields], separator="\0")
    hashed: pl.Expr = joined.chash.sha2_256()
    return hashed


def node_hash(url: str) -> pl.Expr:
    return digest_column("node", url, pl.col("package"), pl.col("symbol"), pl.col("kind")).alias("node_hash")


def edge_hash() -> pl.Expr:
    fields = (pl.col(name).cast(pl.String) for name in ("source_hash", "target_hash", "edge_type", "provenance"))
    return digest_column("edge", *fields).alias("edge_hash")
