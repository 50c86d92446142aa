"""Names each community after the folder that it lives in and its best connected definitions."""

import polars as pl

from pipeline.analysis.hubs import hubs
from pipeline.analysis.own_code import OwnCode

_NAMED_AFTER = 2
_HOME_SHARE = 1 / 3
_LAST_TWO_PARTS = r"((?:[^/]+/)?[^/]+)$"


def names(code: OwnCode, memberships: pl.DataFrame, inner_uses: pl.DataFrame) -> pl.DataFrame:
    """A name is `folder: Hub, Hub`. Only edges inside the community count, so a helper that all code uses is not
    chosen.
    """
    homes = _homes(memberships)
    is_at_home = (pl.col("path") + "/").str.starts_with(pl.col("home") + "/")
    leaders = (
        hubs(code, inner_uses)
        .join(memberships.select("id", "community"), on="id")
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


def _homes(memberships: pl.DataFrame) -> pl.DataFrame:
    """The deepest folder or file that holds a third of a community, or else the top folder that holds most of it."""
    parts = pl.col("path").str.split("/")
    share = pl.col("share")
    return (
        memberships.group_by("community", "path")
        .len()
        .with_columns(total=pl.col("len").sum().over("community"), depth=pl.int_ranges(1, parts.list.len() + 1))
        .explode("depth")
        .group_by("community", "depth", home=parts.list.head(pl.col("depth")).list.join("/"))
        .agg(share=pl.col("len").sum() / pl.col("total").first())
        .sort(pl.when(share > _HOME_SHARE).then(-pl.col("depth")).otherwise("depth"), -share, "home")
        .unique("community", keep="first", maintain_order=True)
        .select("community", "home")
    )
