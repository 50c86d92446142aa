"""Joins one language's resolved references to their sites, which gives frames of nodes, edges and unresolved
references.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from extractors.facts import INTERFACE_KINDS, Flag
from extractors.language import Language
from pipeline.graph import (
    ANCESTRY,
    DEFINITIONS,
    DIRECT,
    EDGE_KEY,
    UNRESOLVED,
    Addition,
    as_definitions,
    as_edges,
    conform,
    from_rows,
    marked,
)
from pipeline.resolve import declared
from pipeline.resolve.columns import Columns, Resolved
from pipeline.resolve.listing import Listing
from pipeline.resolve.references import DIRECT_CALL, EDGE_TYPES, NAMED, TYPE_IMPORT

_FILE_NAMES = {**dict.fromkeys(("path", "namespace", "package", "qualifier"), pl.String), "in_test_file": pl.Boolean}
_PROVENANCES = {NAMED: "framework", TYPE_IMPORT: "type_only"}  # any other edge is `ast_resolved`
_EXPORTS = {"module": pl.String, "name": pl.String, "row": pl.Int32, "opens": pl.String}


def tabulate(
    language: Language, listing: Listing, resolution: Columns, joined: Mapping[str, str]
) -> tuple[Addition, pl.DataFrame]:
    """The program's addition to the graph, and the `id` of each `row` that is a node.

    `joined` names the language of the files that have another than the program's.
    """
    definitions = _definitions(language, listing.definitions, resolution)
    if joined:
        definitions = definitions.with_columns(language=pl.col("path").replace_strict(joined, default=language.name))
    ids = definitions.select("row", "id")
    impls = from_rows(resolution.impl_owners, {"row": pl.Int32, "path": pl.String, "owner": pl.Int32})
    if resolution.declarations:
        impls = pl.concat([impls, declared.credited(listing.definitions, declared.as_pairs(resolution.declarations))])
    written_at = listing.sites.join(_sources(impls, definitions), on="row", maintain_order="left")
    ancestry = from_rows(resolution.ancestry, dict.fromkeys(("row", "ancestor_row", "rank"), pl.Int32))
    exports = from_rows(resolution.exports, _EXPORTS).with_columns(language=pl.lit(language.name))
    sites, marks = _edge_sites(written_at, resolution.resolved, definitions)
    if resolution.declarations:
        pairs = declared.as_pairs(resolution.declarations)
        sites = pl.concat([sites, declared.twin_edges(definitions, pairs)])
        definitions = declared.with_places(definitions, listing.definitions, pairs)
    addition = Addition(
        sites,
        conform(definitions, DEFINITIONS),
        _unresolved_sites(written_at, resolution.unresolved),
        _with_ids(ancestry, ids),
        {"exports": exports.join(ids.rename({"id": "node"}), on="row").drop("row")},
        marks,
    )
    return addition, ids


def _definitions(language: Language, listed: pl.DataFrame, resolution: Columns) -> pl.DataFrame:
    synthetic = from_rows(resolution.synthetic, {"row": pl.Int32, "kind": pl.String, "symbol": pl.String}).with_columns(
        package=pl.col("kind") + f":{language.name}", name=pl.col("symbol").str.extract(r"([^.]*)$")
    )
    own = _qualified(language, listed, resolution)
    if resolution.declarations:
        own = declared.without_declarations(own, declared.as_pairs(resolution.declarations))
    both = pl.concat([own, synthetic], how="diagonal")
    nodes = as_definitions(both.with_columns(language=pl.lit(language.name))).hstack(both.select("row", "parent_row"))
    parents = nodes.select("parent_row").join(
        nodes.select(parent_row="row", parent="id"), on="parent_row", how="left", maintain_order="left"
    )
    return nodes.with_columns(parents["parent"])


def _qualified(language: Language, listed: pl.DataFrame, resolution: Columns) -> pl.DataFrame:
    """Adds each definition's package, qualified name and `is_test`."""
    path, qualifier = pl.col("path"), pl.col("qualifier")
    file_names = listed.select("path", "namespace").join(
        from_rows(resolution.file_names, _FILE_NAMES), on=["path", "namespace"], how="left", maintain_order="left"
    )
    placed = listed.hstack(file_names.drop("path", "namespace")).with_columns(
        pl.col("parent_row").replace(dict(resolution.stand_ins)),
        qualified_name=pl.when(kind="file")
        .then(pl.when((pl.col("package") == path) & (qualifier != "")).then(qualifier).otherwise(path))
        .otherwise(pl.concat_str(qualifier.replace("", None), "symbol", separator=".", ignore_nulls=True)),
        is_test=pl.col("in_test_file") | (pl.col("flags") & Flag.TEST > 0),
    )
    if not language.overloads:
        return placed
    # A partial type may overload a name across files, so only here is it known which symbols need their suffix.
    collides = pl.col("variant").n_unique().over("package", "symbol", "kind") > 1
    suffix = pl.when(collides).then("variant").otherwise(pl.lit(""))
    return placed.with_columns(pl.col("symbol", "qualified_name") + suffix)


def _sources(impls: pl.DataFrame, definitions: pl.DataFrame) -> pl.DataFrame:
    """For each enclosing definition's row, the node that its edges start from."""
    sources = definitions.select("row", "path", source="id", source_kind="kind", source_flags="flags")
    owners = impls.join(sources.drop("path"), left_on="owner", right_on="row", maintain_order="left")
    return pl.concat([sources, owners.drop("owner")])


def _edge_sites(
    written_at: pl.DataFrame, resolved: Resolved, definitions: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sites of the edges, and the marks of the calls that are direct."""

    def is_interface(end: str) -> pl.Expr:
        return pl.col(f"{end}_kind").is_in(INTERFACE_KINDS) | (pl.col(f"{end}_flags") & Flag.PROTOCOL > 0)

    targets = pl.DataFrame(
        {
            "reference": pl.Series(resolved.reference, dtype=pl.Int32),
            "edge_type": pl.Series(EDGE_TYPES).gather(pl.Series(list(resolved.edge_type), dtype=pl.UInt32)),
            "target_row": pl.Series(resolved.target_row, dtype=pl.Int32),
        }
    ).join(definitions.select(target_row="row", target="id", target_kind="kind", target_flags="flags"), on="target_row")
    targets = targets.with_columns(
        pl.col("edge_type").replace({DIRECT_CALL: "calls", NAMED: "references", TYPE_IMPORT: "imports"}),
        is_direct=pl.col("edge_type") == DIRECT_CALL,
        written_as=pl.col("edge_type").cast(pl.Enum(EDGE_TYPES)),
    )
    edge_type, backwards = pl.col("edge_type"), pl.col("edge_type") == "decorates"
    base_type = pl.when(is_interface("target") & ~is_interface("source")).then(pl.lit("implements"))
    sites = (
        written_at.join(targets, on="reference", maintain_order="left")
        .filter((pl.col("source") != pl.col("target")) | edge_type.is_in(["calls", "renders"]))
        .with_columns(
            edge_type=pl.when(edge_type == "base").then(base_type.otherwise(pl.lit("extends"))).otherwise(edge_type),
            source=pl.when(backwards).then("target").otherwise("source"),
            target=pl.when(backwards).then("source").otherwise("target"),
        )
    )
    plain = sites.filter(~pl.col("written_as").is_in(list(_PROVENANCES)))
    written = [as_edges(plain, None, "ast_resolved")]
    for form, provenance in _PROVENANCES.items():
        # An import of types beside a plain import of the same file is a further site of that one edge.
        special = sites.filter(written_as=form)
        beside = plain.select(EDGE_KEY).filter(pl.col("target").is_in(special["target"].implode()))
        written.append(as_edges(special.join(beside, on=EDGE_KEY, how="semi"), None, "ast_resolved"))
        written.append(as_edges(special.join(beside, on=EDGE_KEY, how="anti"), None, provenance))
    return pl.concat(written), marked(sites, pl.col("is_direct"), DIRECT)


def _unresolved_sites(written_at: pl.DataFrame, unresolved: list[Any]) -> pl.DataFrame:
    schema = {"reference": pl.Int32} | dict.fromkeys(("name", "edge_type", "reason", "candidates"), pl.String)
    listed = pl.col("candidates").str.split("\0").list.filter(pl.element() != "")  # lists are slow to hand to Polars
    reasons = from_rows(unresolved, schema).with_columns(listed)
    sites = written_at.join(reasons, on="reference", maintain_order="left")
    return conform(sites.with_columns(pl.col("edge_type").replace("base", "extends")), UNRESOLVED)


def _with_ids(ancestry: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    named = ancestry.join(ids, on="row").join(ids.select(ancestor_row="row", ancestor="id"), on="ancestor_row")
    return conform(named, ANCESTRY).group_by("id", "ancestor").min()
