"""Adds `implements` edges in languages such as Go, where a type implements an interface by having its methods."""

import polars as pl

from extractors import registry
from extractors.facts import CLASS_KINDS, INTERFACE_KINDS, Flag
from pipeline.graph import ANCESTRY, Addition, Graph, as_edges, conform

_CODE = frozenset(found.language for found in registry.EXTRACTORS if found.module == "extractors.code")
_SHAPE = ("language", "name", "variant", "visible_in")
_AFTER_DECLARED = 1000  # ranks such an interface after every ancestor that the type declares


def method_sets(graph: Graph) -> Addition:
    languages = graph.nodes.filter(pl.col("kind").is_in(INTERFACE_KINDS))["language"].unique()
    structural = [name for name in languages if name in _CODE and registry.language(name).structural]
    if not structural:
        return Addition()
    nodes = graph.nodes.filter(pl.col("language").is_in(structural))
    types = nodes.filter(pl.col("kind").is_in(CLASS_KINDS))
    lineage = _lineage(types, graph.ancestry)
    methods = _methods(nodes, lineage)
    wanted = methods.filter("is_interface").select(*_SHAPE, ancestor="id", wanted="method", size=pl.len().over("id"))
    offered = methods.filter(~pl.col("is_interface")).select(*_SHAPE, "id", offered="method")
    matches = _complete(_with_same_types(_complete(wanted.join(offered, on=_SHAPE)), graph))
    pairs = (
        matches.unique(["id", "ancestor"])
        .join(graph.ancestry, on=["id", "ancestor"], how="anti")
        .join(types.select("id", "path", line="start_line"), on="id")
        .sort("id", "ancestor")
        .with_columns(source="id", target="ancestor", rank=_AFTER_DECLARED)
    )
    ancestry = conform(pairs, ANCESTRY)
    promoted = _promoted(matches, nodes, pl.concat([graph.ancestry, ancestry]))
    in_part = pl.col("ancestor").is_in(_partly_known(lineage, graph).implode())
    sites = [
        as_edges(pairs.filter(~in_part), "implements", "ast_resolved"),
        as_edges(pairs.filter(in_part), "implements", "ast_inferred"),
        as_edges(promoted, "overrides", "interface_propagation"),
    ]
    return Addition(pl.concat(sites), ancestry=ancestry)


def _lineage(types: pl.DataFrame, ancestry: pl.DataFrame) -> pl.DataFrame:
    """Pairs each type with itself and with every type that it embeds."""
    own = conform(types.select("id", ancestor="id", rank=0), ANCESTRY)
    kinds = types.select("id", is_interface=pl.col("kind").is_in(INTERFACE_KINDS))
    return pl.concat([own, ancestry]).join(kinds, on="id")


def _methods(nodes: pl.DataFrame, lineage: pl.DataFrame) -> pl.DataFrame:
    """Each type's methods. A nearer member hides a farther one, and a private name belongs to its folder."""
    folder = pl.col("path").str.replace(r"[^/]*$", "")
    visible_in = pl.when(pl.col("visibility") == "public").then(pl.lit("/")).otherwise(folder)
    members = nodes.select("language", "name", "variant", "kind", visible_in=visible_in, method="id", ancestor="parent")
    return (
        lineage.join(members, on="ancestor")
        .sort("rank", "method")
        .unique(["id", "name", "visible_in"], keep="first")
        .filter(pl.col("kind") == "method")
    )


def _complete(matches: pl.DataFrame) -> pl.DataFrame:
    """Keeps the pairs of a type and an interface where the type matches every method."""
    return matches.filter(pl.len().over("id", "ancestor") == pl.col("size"))


def _with_same_types(matches: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Signatures were compared by bare type names. Drops the matches where one name means two different types."""
    named = graph.nodes.filter(pl.col("kind") != "type").select("name", target="id")  # an alias may be either
    hints = graph.edges_of("type_hint_of").select("source", "target").join(named, on="target")
    key = ["wanted", "offered"]
    clashes = (
        matches.select(key)
        .unique()
        .join(hints, left_on="wanted", right_on="source")
        .join(hints, left_on=["offered", "name"], right_on=["source", "name"], suffix="_offered")
        .group_by(*key, "target")
        .agg(agrees=(pl.col("target") == pl.col("target_offered")).any())
        .filter(~pl.col("agrees"))
    )
    return matches.join(clashes, on=key, how="anti")


def _promoted(matches: pl.DataFrame, nodes: pl.DataFrame, ancestry: pl.DataFrame) -> pl.DataFrame:
    """`overrides` for a method whose own type does not implement the interface, while a type that embeds it does."""
    concrete = nodes.filter(pl.col("flags") & Flag.ABSTRACT == 0)
    return (
        matches.select(source="offered", target="wanted")
        .unique()
        .join(concrete.select("path", source="id", id="parent", line="start_line"), on="source")
        .join(nodes.select(target="id", ancestor="parent"), on="target")
        .join(ancestry, on=["id", "ancestor"], how="anti")
        .sort("source", "target")
    )


def _partly_known(lineage: pl.DataFrame, graph: Graph) -> pl.Series:
    """The types that embed an external type, whose methods cannot be checked."""
    external = graph.nodes.filter(pl.col("kind") == "external").select(target="id")
    embedding = pl.concat(
        [
            graph.edges_of("extends").join(external, on="target").select(ancestor="source"),
            graph.unresolved.filter(pl.col("edge_type") == "extends").select(ancestor="source"),
        ]
    )
    return lineage.join(embedding, on="ancestor", how="semi")["id"]
