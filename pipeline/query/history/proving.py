"""Builds a proof that a build has an edge, or lacks it."""

from typing import Any

import polars as pl

from pipeline.build.layers.events import reading_builds
from pipeline.errors import InputError, UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan
from pipeline.lake.records import Ref
from pipeline.query.history.proof import End, Group, Proof, check
from pipeline.query.symbols import find_symbol, hash_of
from pipeline.vocabulary import EDGE_WEIGHTS

Node = dict[str, Any]


def prove(lake: Lake, refs: list[Ref], source: str, target: str, edge_type: str) -> Proof:
    if edge_type not in EDGE_WEIGHTS:
        raise UsageError(f"unknown edge type {edge_type!r}: choose from {', '.join(sorted(EDGE_WEIGHTS))}")
    if edge_type == "authored_by":
        raise UsageError("authorship is not covered by the snapshot hash, so it has no proof: query `edges` for it")
    repo, start = _named(lake, refs, source)
    ref = next(ref for ref in refs if ref.repo == repo)
    ends = (start, _named(lake, [ref], target)[1])
    with reading_builds(repo):
        nodes = scan(lake, "nodes", repo, ref.build).select("node_hash", "symbol", "kind", "package").collect()
        first, second = (nodes.row(by_predicate=pl.col("node_hash") == end, named=True) for end in ends)
        proof = _proof(lake, ref, nodes, (first, second), edge_type)
    try:
        check(proof, ref.snapshot_hash)
    except InputError as error:
        raise InputError(f"the tables of {ref.repo} do not give its snapshot hash: run `codelake verify`") from error
    return proof


def _named(lake: Lake, refs: list[Ref], name: str) -> tuple[str, str]:
    """The repository and hash of the one node that a name means."""
    connection = Connection(lake, refs)
    symbol = find_symbol(connection, name)
    return symbol.repo, hash_of(connection, symbol)


def _proof(lake: Lake, ref: Ref, nodes: pl.DataFrame, ends: tuple[Node, Node], edge_type: str) -> Proof:
    source, target = ends
    tree = scan(lake, "merkle", ref.repo, ref.build).collect()
    groups = tree.filter(level="group")
    edges = (
        scan(lake, "edges", ref.repo, ref.build)
        .join(nodes.lazy().select("package", source_hash="node_hash"), on="source_hash")
        .join(groups.lazy().select("package", "edge_type", "edge_count"), on=["package", "edge_type"])
        .collect()
    )
    deciding = edges.filter(package=source["package"], edge_type=edge_type)
    listed, attested = [deciding], []
    for node in ends:
        touches = (pl.col("source_hash") == node["node_hash"]) | (pl.col("target_hash") == node["node_hash"])
        witnesses = edges.filter(touches).sort("edge_count", "package", "edge_type")
        attested.append(End(node["package"], node["symbol"], node["kind"], attested=witnesses.height > 0))
        if pl.concat(listed).filter(touches).is_empty():
            listed.append(edges.join(witnesses.head(1), on=["package", "edge_type"], how="semi"))
    opened = [
        Group(part["package"][0], part["edge_type"][0], sorted(part["source_hash", "target_hash", "provenance"].rows()))
        for part in listed
        if part.height
    ]
    packages: dict[str, str] = dict(tree.filter(level="package").select("package", "hash").rows())
    shown = sorted({source["package"], *(group.package for group in opened)} & packages.keys())
    return Proof(
        snapshot_hash=ref.snapshot_hash,
        url=ref.url,
        source=attested[0],
        target=attested[1],
        edge_type=edge_type,
        present=deciding.filter(source_hash=source["node_hash"], target_hash=target["node_hash"]).height > 0,
        packages=packages,
        group_hashes={name: dict(groups.filter(package=name).select("edge_type", "hash").rows()) for name in shown},
        groups=opened,
    )
