"""Recomputes the hashes of a build's rows, for `codelake verify`."""

from collections.abc import Iterator, Mapping

import polars as pl

from pipeline.build.fingerprint import fingerprint
from pipeline.hash_columns import digest_column, edge_hash, node_hash
from pipeline.identity import digest
from pipeline.lake.frames import declared
from pipeline.lake.records import Build
from pipeline.merkle import body_root, merkle_tree

Mismatch = tuple[str, str]  # a table, and what is wrong with it


def is_consistent(build: Build, part: str) -> bool:
    expected = (part, fingerprint(build.profile), digest("snapshot", build.merkle_root))
    return (build.id, build.fingerprint, build.snapshot_hash) == expected and {"nodes", "edges"} <= build.rows.keys()


def wrong_counts(build: Build, counts: Mapping[str, int]) -> Iterator[Mismatch]:
    for name, count in counts.items():
        if count != build.rows.get(name, count):
            yield name, f"it has {count:,} rows, and its build recorded {build.rows[name]:,}"


def wrong_hashes(urls: set[str], tables: Mapping[str, pl.DataFrame]) -> Iterator[Mismatch]:
    """Each row's hash must follow from the row, under one of the URLs that the repository has had."""
    formulas = {
        "nodes": ("node_hash", [node_hash(url) for url in urls]),
        "edges": ("edge_hash", [edge_hash()]),
        "files": ("file_hash", [digest_column(digest(url), pl.col("path"), pl.col("content_hash")) for url in urls]),
    }
    for name, (column, choices) in formulas.items():
        if name in tables and (wrong := tables[name].filter(pl.col(column).ne_missing(one) for one in choices).height):
            yield name, f"{wrong:,} of its hashes do not follow from their rows"


def wrong_roots(build: Build, tables: Mapping[str, pl.DataFrame]) -> Iterator[Mismatch]:
    nodes, edges, merkle = (tables.get(name) for name in ("nodes", "edges", "merkle"))
    if nodes is not None and body_root(nodes) != build.body_root:
        yield "nodes", "its rows do not give the build's body root"
    elif nodes is not None and edges is not None:
        tree = declared("merkle", merkle_tree(nodes, edges))
        if tree["hash"][-1] != build.merkle_root:
            yield "edges", "its rows do not give the build's Merkle root"
        elif merkle is not None and not merkle.equals(tree):
            yield "merkle", "it is not the tree of the build's edges"
