"""Builds the tables of a project's layer, and the edges that all projects add to the graph."""

from collections.abc import Mapping

import polars as pl

from pipeline.hash_columns import edge_hash
from pipeline.lake.frames import schema_of
from pipeline.projects.backend import Backend
from pipeline.projects.endpoints import AMBIGUOUS, link_calls
from pipeline.projects.frontend import Frontend
from pipeline.projects.graph import CodeGraph
from pipeline.projects.members import Members, Row
from pipeline.projects.names import name_links, name_matches
from pipeline.vocabulary import CONFIDENCE

Tables = dict[str, pl.DataFrame]  # each with the column `repo`


def project_tables(project: str, members: Members) -> Tables:
    linked, unlinked = link_calls(project, members)
    matches, graph = name_matches(members), CodeGraph(members)
    dead_links = (
        members.table("unresolved").filter(edge_type="navigates_to").filter(pl.col("reason") != "dynamic_value")
    )
    routes, accesses = members.without_tests("routes").collect(), members.table("table_access").collect()
    backend = Backend(graph, routes.to_dicts(), linked, matches.to_dicts(), accesses.to_dicts())
    frontend = Frontend(
        graph, members.table("pages").collect().to_dicts(), linked + unlinked, dead_links.collect().to_dicts()
    )
    rows = {
        "project_members": [{"repo": repo, "linked_build": build} for repo, build in members.builds.items()],
        "api_links": linked,
        "unlinked_calls": unlinked,
        "name_links": name_links(matches).to_dicts(),
        "flow_steps": [*backend.rows(), *frontend.navigation(), *frontend.journeys()],
    }
    return {name: as_frame(name, found).with_columns(project=pl.lit(project)) for name, found in rows.items()}


def call_tables(projects: Mapping[str, Members]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `api_links` and `unlinked_calls` of some projects, by name, without tracing their flows."""
    outcomes = [link_calls(name, members) for name, members in projects.items()]
    linked = as_frame("api_links", [row for rows, _ in outcomes for row in rows])
    return linked, as_frame("unlinked_calls", [row for _, rows in outcomes for row in rows])


def as_frame(table: str, rows: list[Row]) -> pl.DataFrame:
    schema = {"repo": pl.String(), **schema_of(table)}
    columns = {name: [row.get(name) for row in rows] for name in schema}
    return pl.DataFrame(columns, schema).unique(maintain_order=True)


def graph_tables(links: pl.DataFrame, unlinked: pl.DataFrame) -> Tables:
    provenance = pl.when(pl.col("match") == "tail").then(pl.lit("ast_inferred")).otherwise(pl.lit("ast_resolved"))
    common = {"source_hash": pl.col("caller_hash"), "edge_type": pl.lit("consumes_endpoint")}
    edges = (
        links.with_columns(**common, target_hash="route_hash", provenance=provenance)
        .with_columns(edge_hash(), confidence=pl.col("provenance").replace_strict(CONFIDENCE, return_dtype=pl.Float64))
        .sort("path", "line", "edge_hash")
        .unique("edge_hash", keep="first", maintain_order=True)
    )
    ties = unlinked.filter(reason=AMBIGUOUS).with_columns(
        **common, name=pl.col("method") + " " + pl.col("url"), col=pl.lit(None, pl.Int32)
    )
    return {
        "project_edges": edges.select("repo", *schema_of("project_edges")),
        "project_unresolved": ties.select("repo", *schema_of("project_unresolved")).unique(maintain_order=True),
    }
