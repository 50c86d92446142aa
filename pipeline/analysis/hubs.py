"""Ranks definitions by how many others they use or are used by."""

import polars as pl

from pipeline.analysis.own_code import OwnCode


def hubs(code: OwnCode, uses: pl.DataFrame) -> pl.DataFrame:
    """Members count toward their unit, so an `__init__`, a busy field or a closure is never a hub by itself."""
    pairs = uses.filter(pl.col("edge_type") != "imports").select("user", "used").unique()
    degree = pl.col("dependents") + pl.col("dependencies")
    return (
        code.nodes.filter(~pl.col("kind").is_in(["file", "package"]))
        .join(pairs.group_by(id="used").len("dependents"), on="id", how="left")
        .join(pairs.group_by(id="user").len("dependencies"), on="id", how="left")
        .with_columns(pl.col("dependents", "dependencies").fill_null(0))
        .filter(degree > 0)
        .sort(degree, "dependents", "path", "symbol", "id", descending=[True, True, False, False, False])
        .with_row_index("rank", 1)
    )
