"""Turns what the frameworks found into frames that are added to the graph. Only this module may import Polars."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.frameworks.machinery.findings import IDENTITY, Record, Records
from pipeline.graph import (
    DEFINITIONS,
    DELEGATED,
    DIRECT,
    UNRESOLVED,
    Addition,
    as_definitions,
    as_edges,
    conform,
    from_rows,
    marked,
    node_id,
)
from pipeline.identity import Identity
from pipeline.lake.frames import schema_of


def tabulate_findings(found: Records, ids: pl.DataFrame) -> Addition:
    """Builds the frames for one language. `ids` maps each definition's `row` to its node's `id`."""

    def frame(records: list[Record], schema: dict[str, Any], nodes: Sequence[str]) -> pl.DataFrame:
        plain = pl.DataFrame(records and [{n: r.get(n) for n in schema} for r in records], schema=schema)
        return plain.with_columns(_ids([r.get(name) for r in records], ids).alias(name) for name in nodes)

    places = {"path": pl.String, "line": pl.Int32, "col": pl.Int32, "edge_type": pl.String}
    sites = [
        as_edges(frame(records, places, ("source", "target")), None, provenance)
        .filter((pl.col("source") != pl.col("target")) | (pl.col("edge_type") != "runs"))
        .unique(maintain_order=True)
        for provenance, records in found.edges.items()
    ]
    tables = {}
    for name, records in found.tables.items():
        columns = schema_of(name)
        nodes = [column.removesuffix("_hash") for column in columns if column.endswith("_hash")]
        plain = {column: dtype for column, dtype in columns.items() if not column.endswith("_hash")}
        tables[name] = frame(records, plain, nodes).unique(maintain_order=True)
    marks = [
        marked(
            frame(records, {"edge_type": pl.String}, ("source", "target")).with_columns(edge_type=pl.lit(edge_type)),
            pl.lit(value=True),
            mark,
        )
        for records, edge_type, mark in ((found.handed_over, "references", DELEGATED), (found.direct, "calls", DIRECT))
    ]
    described = {name: dtype for name, dtype in UNRESOLVED.items() if name != "source"}
    return Addition(
        pl.concat([Addition().sites, *sites]),
        as_definitions(frame(found.nodes, dict(DEFINITIONS), ())).unique(maintain_order=True),
        conform(frame(found.unresolved, described, ("source",)), UNRESOLVED).unique(maintain_order=True),
        tables=tables,
        marks=pl.concat(marks),
    )


def without_replaced(references: Addition, findings: Addition) -> Addition:
    """Drops the resolver's `unresolved` rows for the references that a framework has found a target for."""
    place = ["path", "line", "col", "edge_type"]
    found = findings.sites.filter(provenance="framework").select(place).cast({"edge_type": pl.String})
    return replace(
        references, unresolved=references.unresolved.join(found, on=place, how="anti", maintain_order="left")
    )


def _ids(nodes: list[int | Identity | None], ids: pl.DataFrame) -> pl.Series:
    if not nodes:
        return pl.Series(dtype=pl.UInt64)
    described = [
        (node, None, None, None) if isinstance(node, int) else (None, *(node or (None,) * 3)) for node in nodes
    ]
    frame = from_rows(described, {"row": pl.Int32} | dict.fromkeys(IDENTITY, pl.String))
    wanted = ids.filter(pl.col("row").is_in(frame["row"].implode()))  # joining with all of `ids` would be slower
    frame = frame.join(wanted, on="row", how="left", maintain_order="left")
    return frame.select(pl.when(pl.col("kind").is_null()).then("id").otherwise(node_id())).to_series()
