"""Computes a compacted build's tables from the rows of the past, with the columns and order that it was built with."""

from collections.abc import Callable

import polars as pl

from pipeline.graph import EDGE_TYPE, NODE_ORDER, PROVENANCE
from pipeline.lake.history import History
from pipeline.lake.past.files import scan_at
from pipeline.lake.past.tables import MARKS, SEARCH_TABLES, past_table
from pipeline.lake.table import Table
from pipeline.merkle import merkle_tree
from pipeline.search_index import search_tables

Read = Callable[[str], pl.DataFrame]  # gives another table of the same build

_PLACE = ("path", "line", "start_line", "col")


def rebuilt_tables(history: History, table: Table, part: str, read: Read) -> dict[str, pl.DataFrame]:
    """The table that was asked for, and those that are computed together with it."""

    def stored(kept: Table) -> pl.DataFrame:
        return scan_at(history, kept, history.packed[table.scope, part]).collect()

    name = table.name
    if name in SEARCH_TABLES:
        return search_tables(read("nodes"), read("bodies"))
    if name == "merkle":
        return {name: merkle_tree(read("nodes"), read("edges"))}
    if name == "adjacency":
        relation = ["source_hash", "target_hash", "edge_type"]
        edges = read("edges").join(stored(MARKS).unique(relation), on=relation, how="left", maintain_order="left")
        return {name: _numbered(edges, read("nodes"), "source", "target").sort("target_id", maintain_order=True)}
    return {name: _ordered(table, stored(past_table(table)), read)}


def _ordered(table: Table, rows: pl.DataFrame, read: Read) -> pl.DataFrame:
    if table.name == "nodes":
        return rows.sort(NODE_ORDER, nulls_last=True).with_row_index("node_id")
    if table.name == "edges":
        kind, provenance = pl.col("edge_type").cast(EDGE_TYPE, strict=False), pl.col("provenance")
        order = ("source_id", kind, "target_id", provenance.cast(PROVENANCE, strict=False))
        return _numbered(rows, read("nodes"), "source", "target").sort(*order)
    if table.view == "nodes":
        return rows.sort("symbol").with_columns(node_id=None)
    if any(column.name == "node_id" for column in table.columns):
        return _numbered(rows, read("nodes"), "node").sort("node_id")
    flat = [name for name, dtype in rows.schema.items() if not dtype.is_nested()]
    is_placed = table.name in ("definitions", "sites", "unresolved") or table.joins_view
    return rows.sort(list(dict.fromkeys([*(name for name in _PLACE if is_placed and name in flat), *flat])))


def _numbered(rows: pl.DataFrame, nodes: pl.DataFrame, *ends: str) -> pl.DataFrame:
    for end in ends:
        ids = nodes.select(pl.col("node_hash").alias(f"{end}_hash"), pl.col("node_id").alias(f"{end}_id"))
        rows = rows.join(ids, on=f"{end}_hash", how="left", maintain_order="left")
    return rows
