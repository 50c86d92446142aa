"""Turns the graph into the lake's tables. Ids become hashes, and sorting makes equal graphs give equal files."""

import polars as pl
from msgspec.structs import astuple

from pipeline.build.column_cache import ColumnCache
from pipeline.build.draft import ListedFile
from pipeline.graph import EDGE_KEY, EDGE_TYPE, NODE_ORDER, PROVENANCE, Graph, edge_id, from_rows
from pipeline.hash_columns import digest_column, edge_hash, node_hash
from pipeline.identity import digest
from pipeline.lake.frames import schema_of
from pipeline.lake.staging import Staging


def write_files(tables: Staging, files: list[ListedFile], url: str) -> None:
    columns = schema_of("files")
    fields = {name: columns.get(name, pl.Boolean()) for name in ListedFile.__struct_fields__}
    frame = from_rows(list(map(astuple, files)), fields)
    tables.write(
        "files", frame.with_columns(file_hash=digest_column(digest(url), pl.col("path"), pl.col("content_hash")))
    )


def write_graph(tables: Staging, graph: Graph, url: str, cache: ColumnCache) -> None:
    nodes = _nodes(graph)
    nodes = nodes.with_columns(cache.column(nodes, "id", node_hash(url)))
    tables.write("nodes", nodes)

    def hashed(frame: pl.DataFrame, column: str) -> pl.DataFrame:
        ends = nodes.select(pl.col("id").alias(column), pl.col("node_hash").alias(f"{column}_hash"))
        return frame.join(ends, on=column, how="left", maintain_order="left")

    places = graph.definitions.select("path", "start_line", "end_line", node="id").drop_nulls("path")
    tables.write("definitions", hashed(places.unique(maintain_order=True), "node"))
    tables.write("unresolved", hashed(graph.unresolved, "source").sort("path", "line", "col", "name", "edge_type"))
    for name, frame in graph.tables.items():
        for column in [column for column, dtype in frame.schema.items() if dtype == pl.UInt64]:
            frame = hashed(frame, column)
        order = [column for column, dtype in schema_of(name).items() if not dtype.is_nested()]
        tables.write(name, frame.sort(order))
    _write_edges(tables, graph, nodes, cache)


def _nodes(graph: Graph) -> pl.DataFrame:
    is_external = pl.col("kind") == "external"
    ends = pl.concat([graph.edges["source"], graph.edges["target"]])
    used = ends.filter(ends.is_in(graph.nodes.select(pl.col("id").filter(is_external).implode()).to_series())).unique()
    return (
        graph.nodes.filter(~is_external | pl.col("id").is_in(used.implode()))
        .sort(NODE_ORDER, nulls_last=True)
        .with_row_index("node_id")
    )


def _write_edges(tables: Staging, graph: Graph, nodes: pl.DataFrame, cache: ColumnCache) -> None:
    def numbered(end: str) -> pl.Series:
        ends = graph.edges.select(id=end).join(
            nodes.select("id", "node_id"), on="id", how="left", maintain_order="left"
        )
        return ends["node_id"]

    # Source, type, target and provenance as one number, which sorts faster than they do.
    kind = pl.col("source_id").cast(pl.UInt64) * len(EDGE_TYPE.categories) + pl.col("edge_type").to_physical()
    order = (kind * nodes.height + pl.col("target_id")) * len(PROVENANCE.categories) + pl.col(
        "provenance"
    ).to_physical()
    edges = (
        graph.edges.with_columns(edge_id(), source_id=numbered("source"), target_id=numbered("target"))
        .join(graph.marks.group_by(EDGE_KEY).min(), on=EDGE_KEY, how="left")
        .drop("source", "target", "col")
        .sort(order)
    )
    tables.write("adjacency", edges.drop("edge_id", "provenance").sort("target_id", maintain_order=True))
    ends = {f"{end}_hash": nodes["node_hash"].gather(edges[f"{end}_id"]) for end in ("source", "target")}
    edges = edges.with_columns(**ends)
    edges = edges.with_columns(cache.column(edges, "edge_id", edge_hash()))
    tables.write("edges", edges)
    sites = graph.sites.select("path", "line", "col", edge_id()).drop_nulls("col")
    tables.write("sites", sites.join(edges.select("edge_hash", "edge_id"), on="edge_id", maintain_order="left"))
