"""The fixed hashes: lower-case hex SHA-256 over UTF-8 fields joined by NUL."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

KEY_LENGTH = 20
Identity = tuple[str, str, str]  # a node's package, symbol and kind


def shared_identity(kind: str, symbol: str) -> Identity:
    """A node that belongs to no file, such as an environment variable: one for each name in a repository."""
    return f"shared:{kind}", symbol, kind


def digest(*fields: str) -> str:
    return hashlib.sha256("\0".join(fields).encode()).hexdigest()


def key(*fields: str) -> str:
    """A shortened digest, for the name of a build or layer."""
    return digest(*fields)[:KEY_LENGTH]


def digest_column(*fields: "pl.Expr | str") -> "pl.Expr":
    """`digest` for every row; a string is a constant field."""
    import polars as pl
    import polars_hash

    joined = polars_hash.concat_str([pl.lit(f) if isinstance(f, str) else f for f in fields], separator="\0")
    hashed: pl.Expr = joined.chash.sha2_256()
    return hashed


def node_hash(url: str) -> "pl.Expr":
    import polars as pl

    return digest_column("node", url, pl.col("package"), pl.col("symbol"), pl.col("kind")).alias("node_hash")


def edge_hash() -> "pl.Expr":
    import polars as pl

    fields = (pl.col(name).cast(pl.String) for name in ("source_hash", "target_hash", "edge_type", "provenance"))
    return digest_column("edge", *fields).alias("edge_hash")


def code_version(files: Iterable[Path]) -> str:
    """The code that makes a layer is its version, so that no change can forget to outdate it."""
    return key(*(file.read_bytes().hex() for file in sorted(files)))
