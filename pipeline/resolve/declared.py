"""Merges each declaration into the node of its definition, for languages that have both."""

import polars as pl

from extractors.facts import Flag
from pipeline.graph import as_edges, from_rows

_PAIRS = {"declaration": pl.Int32, "row": pl.Int32, "is_preferred": pl.Boolean}
_PLACE = ("path", "start_line", "end_line")
_INHERITED_FLAGS = Flag.STATIC | Flag.VIRTUAL | Flag.ABSTRACT


def as_pairs(declarations: list[tuple[int, int, bool]]) -> pl.DataFrame:
    return from_rows(declarations, _PAIRS)


def without_declarations(listed: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Drops the declarations' rows. A definition gets what only its declaration says, such as a doc or `private`."""
    said = listed.select("kind", "qualified_name", "visibility", "doc", "flags", "variant", declaration="row")
    declared = (
        pairs.join(said, on="declaration", maintain_order="left")
        .sort(pl.col("doc").is_null(), maintain_order=True)
        .unique("row", keep="first")
        .drop("declaration", "is_preferred")
    )
    kept = listed.join(pairs, left_on="row", right_on="declaration", how="anti", maintain_order="left")
    return (
        kept.join(declared, on="row", how="left", suffix="_declared", maintain_order="left")
        .with_columns(
            *(
                pl.coalesce(f"{name}_declared", name).alias(name)
                for name in ("kind", "qualified_name", "visibility", "variant", "doc")
            ),
            flags=pl.col("flags") | (pl.col("flags_declared").fill_null(0) & _INHERITED_FLAGS),
        )
        .select(listed.columns)
    )


def credited(listed: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """For each declaration's `row` and `path`, the `owner` from which the edges of its references start."""
    first = pairs.unique("declaration", keep="first", maintain_order=True).select(row="declaration", owner="row")
    return listed.select("row", "path").join(first, on="row", maintain_order="left")


def with_places(definitions: pl.DataFrame, listed: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds each declaration as a further place of its node, so that an edit of it is a change of that node."""
    places = listed.select(*_PLACE, declaration="row").join(pairs.filter("is_preferred"), on="declaration")
    declared = places.sort("declaration", "row").join(definitions.drop(_PLACE), on="row", maintain_order="left")
    declared = declared.with_columns(pl.col("flags") | Flag.DECLARATION)
    return pl.concat([definitions, declared.select(definitions.columns)])


def twin_edges(definitions: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Another platform's definition `overrides` the preferred one: a call of that one may run it."""
    nodes = pairs.join(definitions.select("row", "id", "kind", "path", "start_line"), on="row", maintain_order="left")
    nodes = nodes.filter(pl.col("kind").is_in(["function", "method", "constructor"]))
    preferred = nodes.filter("is_preferred").select("declaration", target="id").unique(maintain_order=True)
    twins = nodes.filter(~pl.col("is_preferred")).join(preferred, on="declaration", maintain_order="left_right")
    edges = twins.select("target", "path", source="id", line="start_line").unique(maintain_order=True)
    return as_edges(edges.filter(pl.col("source") != pl.col("target")), "overrides", "interface_propagation")
