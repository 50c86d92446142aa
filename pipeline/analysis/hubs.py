"""The analysed graph in; its definitions, from the best connected, out."""

import polars as pl

from pipeline.analysis.subject import Subject


def hubs(subject: Subject, uses: pl.DataFrame) -> pl.DataFrame:
    """Only units count, so that neither `__init__`, a busy field nor a closure is a hub of its own."""
    pairs = uses.filter(pl.col("edge_type") != "imports").select("user", "used").unique()
    degree = pl.col("dependents") + pl.col("dependencies")
    return (
        subject.nodes.filter(~pl.col("kind").is_in(["file", "package"]))
        .join(pairs.group_by(id="used").len("dependents"), on="id", how="left")
        .join(pairs.group_by(id="user").len("dependencies"), on="id", how="left")
        .with_columns(pl.col("dependents", "dependencies").fill_null(0))
        .filter(degree > 0)
        .sort(degree, "dependents", "path", "symbol", "id", descending=[True, True, False, False, False])
        .with_row_index("rank", 1)
    )
