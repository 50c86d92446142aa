"""The analysed graph in; its definitions, from the best connected, out."""

import polars as pl

from pipeline.analysis.subject import Subject


def hubs(subject: Subject) -> pl.DataFrame:
    """A type stands for its members, so that neither `__init__` nor a busy field is a hub of its own."""
    holders = subject.edges.filter(edge_type="member_of").unique("source", keep="first", maintain_order=True)
    pairs = (
        subject.uses.filter(pl.col("edge_type") != "imports")
        .select(pl.col("user", "used").replace(holders["source"], holders["target"]))
        .filter(pl.col("user") != pl.col("used"))
        .unique()
    )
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
