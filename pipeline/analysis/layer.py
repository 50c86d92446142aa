"""Runs the analysis of a build, and stores it as a layer that is visible while that build is current."""

import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

from pipeline.analysis import communities
from pipeline.analysis.cycles import import_cycles
from pipeline.analysis.hubs import hubs
from pipeline.analysis.own_code import OwnCode
from pipeline.errors import DeniedError, InputError
from pipeline.identity import code_version, key
from pipeline.lake.frames import declared
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer, remove_layer, writing_layers
from pipeline.lake.parts import has_part
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import Layer, Ref
from pipeline.lake.refs import current_refs, read_layers, read_ref
from pipeline.lake.schema import tables_of
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.vocabulary import EDGE_WEIGHTS

GOD_NODES = 100

Analysis = dict[str, pl.DataFrame]  # by table


def analyse(nodes: pl.LazyFrame, edges: pl.LazyFrame) -> Analysis:
    code = OwnCode.of(nodes, edges)
    memberships, ranked = communities.members(code), hubs(code, code.uses)
    tables = {
        "communities": communities.communities(code, memberships),
        "community_members": memberships,
        "community_links": communities.links(code, memberships),
        "god_nodes": ranked.head(GOD_NODES).join(memberships.select("id", "community"), on="id").sort("rank"),
        "import_cycles": import_cycles(code),
    }
    return {name: declared(name, frame) for name, frame in tables.items()}


def analysis_of(lake: Lake, ref: Ref) -> Analysis:
    """Returns the analysis, and stores it if the build is current and the lake is writable."""
    part = _part_of(ref)
    if os.access(lake.root, os.W_OK):
        with suppress(DeniedError), writing_layers(lake, ANALYSIS):
            current = read_ref(lake, ref.repo)
            if current and current.build == ref.build:
                _publish(lake, ref, part)
    if has_part(lake, ANALYSIS, ref.repo, part):
        return {table.name: scan(lake, table.name, ref.repo, part).collect() for table in tables_of(ANALYSIS)}
    return _analyse_build(lake, ref)


def due_analyses(lake: Lake) -> list[Ref]:
    """The current builds that have no published analysis of this version."""
    published = {layer.name: layer.parts.get(layer.name) for layer in read_layers(lake, ANALYSIS)}
    return [ref for ref in current_refs(lake) if published.get(ref.repo) != _part_of(ref)]


def _part_of(ref: Ref) -> str:
    return key(ANALYSIS, ref.build, _version())


def _publish(lake: Lake, ref: Ref, part: str) -> None:
    layer = Layer(ANALYSIS, ref.repo, {ref.repo: part}, {ref.repo: ref.build})
    publish_layer(lake, layer, lambda _: _analyse_build(lake, ref))
    built = {each.repo for each in current_refs(lake)}
    for other in read_layers(lake, ANALYSIS):
        if other.name not in built:  # it would keep a removed repository's build from being collected
            remove_layer(lake, ANALYSIS, other.name)


def _analyse_build(lake: Lake, ref: Ref) -> Analysis:
    if read_build(lake, ref.repo, ref.build) is None:
        raise InputError(f"the build of {ref.repo} lacks tables: index it again")
    return analyse(scan(lake, "nodes", ref.repo, ref.build), scan(lake, "edges", ref.repo, ref.build))


@cache
def _version() -> str:
    return key(version("graspologic-native"), repr(EDGE_WEIGHTS), code_version(Path(__file__).parent.glob("*.py")))
