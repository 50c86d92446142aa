"""The analysed graph in; its Leiden communities and the links between them out."""

import graspologic_native
import polars as pl

from pipeline.analysis.names import names
from pipeline.analysis.subject import Subject

SEED = 42
_ITERATIONS = 3
_PAIR = ("source_community", "target_community")
_IS_INSIDE = pl.col("source_community") == pl.col("target_community")


def members(subject: Subject) -> pl.DataFrame:
    """The nodes that are in a `community`, which is numbered from the largest. A unit is never split."""
    labels = _leiden(subject)
    # What nesting alone holds together, such as a file of settings, is no community.
    in_use = pl.concat([subject.uses["user"], subject.uses["used"]]).unique()
    labels = labels.filter(pl.col("unit").is_in(in_use.implode()).any().over("label"))
    labelled = subject.nodes.join(labels, on="unit")
    numbers = (
        labelled.group_by("label")
        .agg(pl.col("path", "id").min(), size=pl.len())
        .sort("size", "path", "id", descending=[True, False, False])
        .select("label")
        .with_row_index("community", 1)
    )
    return labelled.join(numbers, on="label").drop("label").sort("id")


def _leiden(subject: Subject) -> pl.DataFrame:
    # That two units use what everything uses says little, and would glue unrelated code together.
    users = pl.when(pl.col("edge_type") == "contains").then(1).otherwise(pl.col("user").n_unique().over("used"))
    pairs = (
        subject.edges.filter(pl.col("user") != pl.col("used"))
        .with_columns(weight=(pl.col("weight") / users.sqrt()).ceil())
        .group_by(low=pl.min_horizontal("user", "used"), high=pl.max_horizontal("user", "used"))
        .agg(pl.col("weight").sum())
        .sort("low", "high")
        .cast({"low": pl.String, "high": pl.String})
    )
    found = graspologic_native.leiden(pairs.rows(), iterations=_ITERATIONS, seed=SEED)[1] if pairs.height else {}
    columns = {"unit": list(map(int, found)), "label": list(found.values())}
    return pl.DataFrame(columns, {"unit": pl.UInt32, "label": pl.Int64})


def communities(subject: Subject, placed: pl.DataFrame) -> pl.DataFrame:
    uses = _placed_uses(subject, placed)
    cohesion = (
        pl.concat(uses.select("weight", community=end, inside=_IS_INSIDE) for end in _PAIR)
        .group_by("community")
        .agg(cohesion=(pl.col("weight").filter("inside").sum() / pl.col("weight").sum()).round(3))
    )
    return (
        placed.group_by("community")
        .agg(size=pl.len(), file_count=pl.col("path").n_unique())
        .join(cohesion, on="community")
        .join(names(subject, placed, uses.filter(_IS_INSIDE)), on="community")
        .sort("community")
    )


def links(subject: Subject, placed: pl.DataFrame) -> pl.DataFrame:
    """The example is the strongest edge between the two units that have the most weight between them."""
    symbols = pl.lit(subject.nodes["symbol"])
    return (
        _placed_uses(subject, placed)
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


def _placed_uses(subject: Subject, placed: pl.DataFrame) -> pl.DataFrame:
    return subject.uses.join(placed.select(user="id", source_community="community"), on="user").join(
        placed.select(used="id", target_community="community"), on="used"
    )
