"""Groups code into communities with the Leiden algorithm, and finds the links between them."""

from functools import partial

import graspologic_native
import polars as pl

from pipeline.analysis.names import names
from pipeline.analysis.own_code import OwnCode

SEED = 42
# The library's defaults, but for `iterations`.
_LEIDEN = partial(
    graspologic_native.leiden,
    starting_communities=None,
    resolution=1.0,
    randomness=0.001,
    iterations=3,
    use_modularity=True,
    trials=1,
)
_PAIR = ("source_community", "target_community")
_IS_INSIDE = pl.col("source_community") == pl.col("target_community")


def members(code: OwnCode) -> pl.DataFrame:
    """Each node with its `community`, numbered from the largest. A unit is never split between communities."""
    labels = _leiden(code)
    # A group that only nesting holds together, such as a file of settings, is not a community.
    in_use = pl.concat([code.uses["user"], code.uses["used"]]).unique()
    labels = labels.filter(pl.col("unit").is_in(in_use.implode()).any().over("label"))
    labelled = code.nodes.join(labels, on="unit")
    numbers = (
        labelled.group_by("label")
        .agg(pl.col("path", "id").min(), size=pl.len())
        .sort("size", "path", "id", descending=[True, False, False])
        .select("label")
        .with_row_index("community", 1)
    )
    return labelled.join(numbers, on="label").drop("label").sort("id")


def _leiden(code: OwnCode) -> pl.DataFrame:
    # An edge to a popular target counts less, or a common helper would glue unrelated code together.
    users = pl.when(pl.col("edge_type") == "contains").then(1).otherwise(pl.col("user").n_unique().over("used"))
    pairs = (
        code.edges.filter(pl.col("user") != pl.col("used"))
        .with_columns(weight=(pl.col("weight") / users.sqrt()).ceil())
        .group_by(low=pl.min_horizontal("user", "used"), high=pl.max_horizontal("user", "used"))
        .agg(pl.col("weight").sum())
        .sort("low", "high")
        .cast({"low": pl.String, "high": pl.String})
    )
    found = _LEIDEN(pairs.rows(), seed=SEED)[1] if pairs.height else {}
    columns = {"unit": list(map(int, found)), "label": list(found.values())}
    return pl.DataFrame(columns, {"unit": pl.UInt32, "label": pl.Int64})


def communities(code: OwnCode, memberships: pl.DataFrame) -> pl.DataFrame:
    uses = _uses_with_communities(code, memberships)
    cohesion = (
        pl.concat(uses.select("weight", community=end, inside=_IS_INSIDE) for end in _PAIR)
        .group_by("community")
        .agg(cohesion=(pl.col("weight").filter("inside").sum() / pl.col("weight").sum()).round(3))
    )
    return (
        memberships.group_by("community")
        .agg(size=pl.len(), file_count=pl.col("path").n_unique())
        .join(cohesion, on="community")
        .join(names(code, memberships, uses.filter(_IS_INSIDE)), on="community")
        .sort("community")
    )


def links(code: OwnCode, memberships: pl.DataFrame) -> pl.DataFrame:
    """One row for each pair of linked communities. Its example is the strongest edge between their closest
    two units.
    """
    symbols = pl.lit(code.nodes["symbol"])
    return (
        _uses_with_communities(code, memberships)
        .filter(~_IS_INSIDE)
        .sort(
            -pl.col("weight").sum().over("user", "used"),
            -pl.col("weight"),
            "path",
            "line",
            "source",
            "target",
            "edge_type",
        )
        .group_by(_PAIR)
        .agg(pl.col("source", "edge_type", "target", "path", "line").first(), edge_count=pl.len())
        .with_columns(source=symbols.gather(pl.col("source")), target=symbols.gather(pl.col("target")))
        .sort(_PAIR)
    )


def _uses_with_communities(code: OwnCode, memberships: pl.DataFrame) -> pl.DataFrame:
    return code.uses.join(memberships.select(user="id", source_community="community"), on="user").join(
        memberships.select(used="id", target_community="community"), on="used"
    )
