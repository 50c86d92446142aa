"""Matches the users of each topic, RPC and environment variable to its providers, for the table `name_links`."""

import polars as pl

from pipeline.projects.members import Members

USING = {"topic": "publishes", "rpc": "consumes_rpc", "env_var": "reads_env"}
PROVIDING = {"topic": "subscribes", "rpc": "implements_rpc", "env_var": "configures"}
_SIDE = ("repo", "symbol", "path", "line")


def name_matches(members: Members) -> pl.DataFrame:
    """Pairs each use of a name with each provider, also within one repository. `named` is the name's node
    at the use.
    """
    providers = _side(members, PROVIDING).select(
        "kind", "name", *(pl.col(name).alias(f"other_{name}") for name in _SIDE), other_hash="node_hash"
    )
    return _side(members, USING).join(providers, on=["kind", "name"]).sort(pl.all()).collect()


def name_links(matches: pl.DataFrame) -> pl.DataFrame:
    return matches.filter(pl.col("repo") != pl.col("other_repo"))


def _side(members: Members, edge_types: dict[str, str]) -> pl.LazyFrame:
    sources = members.without_tests("nodes").select("symbol", source_hash="node_hash")
    return (
        members.table("edges")
        .filter(pl.col("edge_type").is_in(list(edge_types.values())))
        .join(_names(members), left_on="target_hash", right_on="named")
        .filter(pl.col("edge_type") == pl.col("kind").replace_strict(edge_types, default=None))
        .join(sources, on="source_hash")
        .select("kind", "name", *_SIDE, node_hash="source_hash", named="target_hash")
    )


def _names(members: Members) -> pl.LazyFrame:
    """The name to match on. An RPC's includes its package, since each repository has its own copy of the `.proto`."""
    nodes = members.table("nodes")
    services = nodes.filter(kind="service").select(
        "repo", "path", service="symbol", full=pl.col("signature").str.strip_prefix("service ")
    )
    return (
        nodes.filter(pl.col("kind").is_in(list(USING)))
        .with_columns(service=pl.when(pl.col("kind") == "rpc").then(pl.col("symbol").str.split(".").list.first()))
        .join(services, on=["repo", "path", "service"], how="left")
        .select("kind", name=pl.coalesce(pl.col("full") + "/" + pl.col("name"), "symbol"), named="node_hash")
    )
