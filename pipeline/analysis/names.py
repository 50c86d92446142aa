"""The communities' members in; where each community lives, and a name for it, out."""

import polars as pl

from pipeline.analysis.hubs import hubs
from pipeline.analysis.subject import Subject

_NAMED_AFTER = 2
_HOME_SHARE = 1 / 3
_LAST_TWO_PARTS = r"((?:[^/]+/)?[^/]+)$"


def names(subject: Subject, placed: pl.DataFrame, inner_uses: pl.DataFrame) -> pl.DataFrame:
    """`place: Hub, Hub`. The hubs are those of the community's own edges, so a helper of everyone's names nothing."""
    homes = _homes(placed)
    is_at_home = (pl.col("path") + "/").str.starts_with(pl.col("home") + "/")
    leaders = (
        hubs(subject, inner_uses)
        .join(placed.select("id", "community"), on="id")
        .join(homes, on="community")
        .sort(~is_at_home, "rank")
        .group_by("community")
        .agg(leaders=pl.col("symbol").unique(maintain_order=True).head(_NAMED_AFTER).str.join(", "))
    )
    name = pl.concat_str(pl.col("home").str.extract(_LAST_TWO_PARTS), "leaders", separator=": ", ignore_nulls=True)
    return homes.join(leaders, on="community", how="left").select(
        "community",
        "home",
        name=pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, "community")).otherwise(name),
    )


def _homes(placed: pl.DataFrame) -> pl.DataFrame:
    """The deepest folder or file that holds a third of a community; failing that, the top one that holds the most."""
    parts = pl.col("path").str.split("/")
    share = pl.col("share")
    return (
        placed.group_by("community", "path")
        .len()
        .with_columns(total=pl.col("len").sum().over("community"), depth=pl.int_ranges(1, parts.list.len() + 1))
        .explode("depth")
        .group_by("community", "depth", home=parts.list.head(pl.col("depth")).list.join("/"))
        .agg(share=pl.col("len").sum() / pl.col("total").first())
        .sort(pl.when(share > _HOME_SHARE).then(-pl.col("depth")).otherwise("depth"), -share, "home")
        .unique("community", keep="first", maintain_order=True)
        .select("community", "home")
    )
