"""Two names and an edge type in; a proof that a build has that edge, or lacks it, out."""

from difflib import get_close_matches
from typing import Any

import polars as pl

from pipeline.errors import InputError, UsageError
from pipeline.lake.frames import scan
from pipeline.lake.refs import Ref
from pipeline.lake.store import Lake
from pipeline.query.history.proof import End, Group, Proof, check
from pipeline.stages.events import reading_builds
from pipeline.vocabulary import EDGE_WEIGHTS

Node = dict[str, Any]
_SHOWN = 8
_PLACED = pl.concat_str("path", "symbol", separator="::")
_SPELLINGS = (pl.col("node_hash"), _PLACED, pl.col("qualified_name"), pl.col("symbol"), pl.col("name"))


def prove(lake: Lake, refs: list[Ref], source: str, target: str, edge_type: str) -> Proof:
    if edge_type not in EDGE_WEIGHTS:
        raise UsageError(f"{edge_type!r} is no edge type: choose from {', '.join(sorted(EDGE_WEIGHTS))}")
    if edge_type == "authored_by":
        raise UsageError("authorship is not under the snapshot hash, so it has no proof: query `edges` for it")
    nodes = pl.concat(_nodes(lake, ref) for ref in refs)
    start = _only_node(nodes, source)
    ref = next(ref for ref in refs if ref.repo == start["repo"])
    nodes = nodes.filter(repo=ref.repo)
    with reading_builds(ref.repo):
        proof = _proof(lake, ref, nodes, (start, _only_node(nodes, target)), edge_type)
    try:
        check(proof, ref.snapshot_hash)
    except InputError as error:
        raise InputError(f"the tables of {ref.repo} do not give its snapshot hash: run `codelake verify`") from error
    return proof


def _nodes(lake: Lake, ref: Ref) -> pl.DataFrame:
    columns = ("node_hash", "name", "symbol", "qualified_name", "kind", "package", "path")
    with reading_builds(ref.repo):
        return scan(lake, "nodes", ref.repo, ref.build).select(*columns, repo=pl.lit(ref.repo)).collect()


def _only_node(nodes: pl.DataFrame, name: str) -> Node:
    """The most exact spelling that matches decides."""
    for spelling in _SPELLINGS:
        found = nodes.filter(spelling == name)
        if found.height == 1:
            return found.row(0, named=True)
        if found.height:
            labels = found.select(pl.coalesce(_PLACED, "qualified_name")).to_series()
            listed = ", ".join((found["node_hash"] if labels.is_duplicated().any() else labels).sort()[:_SHOWN])
            remedy = "pass --repo" if found["repo"].n_unique() > 1 else f"choose from {listed}"
            raise UsageError(f"{name!r} names {found.height} nodes: {remedy}")
    near = get_close_matches(name, nodes["symbol"].unique().sort().to_list())
    hint = f"did you mean {', '.join(near)}?" if near else "find it with `codelake search`"
    raise UsageError(f"no node of {', '.join(nodes['repo'].unique().sort())} is named {name!r} in that build: {hint}")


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
