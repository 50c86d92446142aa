"""The analysed graph in; its Leiden communities, their names and the links between them out."""

import graspologic_native
import polars as pl

from pipeline.analysis.subject import Subject

SEED = 42
_ITERATIONS = 3
_NAMED_AFTER = 2


def members(subject: Subject) -> pl.DataFrame:
    """The nodes that have an edge, each with its `community`, numbered from the largest."""
    ends = ("source", "target")
    pairs = (
        subject.edges.filter(pl.col("weight") > 0)
        .group_by(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
        .agg(pl.col("weight").sum().cast(pl.Float64))
        .sort("low", "high")
        .cast({"low": pl.String, "high": pl.String})
    )
    found = graspologic_native.leiden(pairs.rows(), iterations=_ITERATIONS, seed=SEED)[1] if pairs.height else {}
    labels = pl.DataFrame(
        [list(map(int, found)), list(found.values())], {"id": pl.UInt32, "label": pl.Int64}, orient="col"
    )
    labelled = subject.nodes.join(labels, on="id")
    numbers = (
        labelled.group_by("label")
        .agg(pl.col("path", "id").min(), size=pl.len())
        .sort("size", "path", "id", descending=[True, False, False])
        .select("label")
        .with_row_index("community", 1)
    )
    return labelled.join(numbers, on="label").drop("label").sort("id")


def communities(subject: Subject, placed: pl.DataFrame, hubs: pl.DataFrame) -> pl.DataFrame:
    edges = _between(subject.edges, placed, "source", "target")
    inside = pl.col("source_community") == pl.col("target_community")
    cohesion = (
        pl.concat(edges.select("weight", community=f"{end}_community", inside=inside) for end in ("source", "target"))
        .group_by("community")
        .agg(cohesion=(pl.col("weight").filter("inside").sum() / pl.col("weight").sum()).round(3))
    )
    return (
        placed.group_by("community")
        .agg(size=pl.len(), file_count=pl.col("path").n_unique())
        .join(cohesion, on="community")
        .join(_names(placed, hubs), on="community")
        .sort("community")
    )


def links(subject: Subject, placed: pl.DataFrame) -> pl.DataFrame:
    pair, symbols = ("source_community", "target_community"), subject.nodes["symbol"]
    strongest = (
        _between(subject.uses, placed, "user", "used")
        .filter(pl.col(pair[0]) != pl.col(pair[1]))
        .sort(-pl.col("weight"), "path", "line", "source", "target", "edge_type")
        .group_by(pair)
        .agg(pl.col("source", "edge_type", "target", "path", "line").first(), edge_count=pl.len())
        .sort(pair)
    )
    return strongest.with_columns(
        source=symbols.gather(strongest["source"]), target=symbols.gather(strongest["target"])
    )


def _between(edges: pl.DataFrame, placed: pl.DataFrame, start: str, end: str) -> pl.DataFrame:
    return edges.join(placed.select("id", source_community="community"), left_on=start, right_on="id").join(
        placed.select("id", target_community="community"), left_on=end, right_on="id"
    )


def _names(placed: pl.DataFrame, hubs: pl.DataFrame) -> pl.DataFrame:
    """`folder: Hub, Hub`; the file in place of the folder if it holds most of the community, or the folder is the root."""
    largest_file = _commonest(placed, pl.col("path")).rename({"place": "file", "share": "file_share"})
    leaders = (
        hubs.join(placed.select("id", "community"), on="id")
        .sort("rank")
        .group_by("community")
        .agg(leaders=pl.col("symbol").unique(maintain_order=True).head(_NAMED_AFTER).str.join(", "))
    )
    place = pl.when((pl.col("file_share") > 0.5) | (pl.col("place") == "")).then("file").otherwise("place")
    name = pl.col("name")
    return (
        _commonest(placed, pl.col("path").str.replace(r"/?[^/]*$", ""))
        .join(largest_file, on="community")
        .join(leaders, on="community", how="left")
        .select("community", name=pl.concat_str(place, "leaders", separator=": ", ignore_nulls=True))
        .with_columns(name=pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, "community")).otherwise(name))
    )


def _commonest(placed: pl.DataFrame, place: pl.Expr) -> pl.DataFrame:
    return (
        placed.group_by("community", place=place)
        .len()
        .select("community", "place", share=pl.col("len") / pl.col("len").sum().over("community"))
        .sort("share", "place", descending=[True, False])
        .unique("community", keep="first", maintain_order=True)
    )
