"""Merges one enricher's evidence into the graph: it confirms our edges, replaces wrong ones, and adds missing ones."""

from dataclasses import replace

import polars as pl

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, INTERFACE_KINDS, VARIABLE_KINDS, Flag
from pipeline.enrich.ancestry import corrected_ancestry
from pipeline.enrich.evidence import NAMING_TYPES, PLACE, Evidence, Workspace
from pipeline.enrich.targets import defined_at, describe_nodes, locate
from pipeline.graph import EDGE_KEY, PROVENANCE, SITES, UNRESOLVED, Graph, as_edges, conform, first_sites
from pipeline.vocabulary import CONFIDENCE

_ENRICHED = ("lsp_resolved", "scip_resolved", "compiler_resolved")
_INDIRECT_KINDS = (*VARIABLE_KINDS, "type")  # these stand for something else, which our resolver may have followed
_REFERENCE = (*PLACE, "enclosing", "edge_type")

_type, _kind = pl.col("edge_type"), pl.col("kind")
_outside = pl.col("target_path").is_null()
_backwards = _type == "decorates"


def merge(graph: Graph, evidence: Evidence, workspace: Workspace) -> Graph:
    nodes = describe_nodes(graph)
    located = locate(evidence.resolutions, graph, nodes, workspace)
    implementing = pl.col("role").eq_missing("implements")
    resolutions = located.filter(~implementing)
    unambiguous = _unambiguous(resolutions)
    sites, unresolved = graph.sites.with_row_index("row"), graph.unresolved.with_row_index("row")

    ours = _our_sites(sites, nodes)
    confirmed = _confirmed(ours, resolutions)
    contradicted = _contradicted(ours.join(confirmed, on="row", how="anti"), unambiguous, graph.ancestry)
    open_ = unresolved.filter(_type.is_in(NAMING_TYPES)).select(
        "row", *PLACE, "edge_type", enclosing="source", wanted=pl.col("name").str.extract(r"^(#?[\w$]+)[^.:]*$")
    )
    settled = open_.join(unambiguous.filter(~_outside), on=PLACE).filter(pl.col("wanted") == pl.col("word"), _fits())
    unseen = unambiguous.filter(~_outside).drop_nulls("role").join(_known_places(ours, open_), on=PLACE, how="anti")

    columns = (*_REFERENCE, *nodes.columns)
    references = [contradicted.filter(~_outside), settled, _with_enclosing(unseen, graph)]
    found = [
        _edges(pl.concat(part.select(columns) for part in references), nodes),
        _implementations(located.filter(implementing), graph, workspace),
    ]
    upgraded = pl.col("row").is_in(confirmed["row"].implode())
    kept = sites.join(contradicted, on="row", how="anti", maintain_order="left").with_columns(
        provenance=pl.when(upgraded).then(pl.lit(evidence.provenance, PROVENANCE)).otherwise("provenance"),
        confidence=pl.when(upgraded).then(CONFIDENCE[evidence.provenance]).otherwise("confidence"),
    )
    added = pl.concat(as_edges(part, None, evidence.provenance) for part in found).unique().sort(EDGE_KEY)
    merged = (
        pl.concat([conform(kept, SITES).join(added, on=(*PLACE, *EDGE_KEY), how="anti", maintain_order="left"), added])
    ).sort(PLACE, maintain_order=True)
    lost = contradicted.filter(_outside).with_columns(
        source="enclosing", name="word", reason=pl.lit("external"), candidates=pl.lit([], pl.List(pl.String))
    )
    still_open = unresolved.join(settled, on="row", how="anti", maintain_order="left")
    return replace(
        graph,
        sites=merged,
        edges=first_sites(merged),
        unresolved=pl.concat([conform(still_open, UNRESOLVED), conform(lost.sort("row"), UNRESOLVED)]),
        ancestry=corrected_ancestry(graph, merged),
    )


def with_best_provenance(graph: Graph) -> Graph:
    """Merge edges that differ only in provenance, where an enricher gave one of them. The most confident one stays."""
    both = pl.concat([graph.edges, graph.sites])
    touched = both.filter(pl.col("provenance").is_in(_ENRICHED)).select(EDGE_KEY).unique()
    best = (
        both.join(touched, on=EDGE_KEY, how="semi")
        .group_by(EDGE_KEY)
        .agg(pl.col("provenance", "confidence").sort_by("confidence", "provenance").last().name.prefix("best_"))
    )

    def promoted(frame: pl.DataFrame) -> pl.DataFrame:
        better = [pl.coalesce(f"best_{name}", name).alias(name) for name in ("provenance", "confidence")]
        return conform(frame.join(best, on=EDGE_KEY, how="left", maintain_order="left").with_columns(better), SITES)

    return replace(graph, sites=promoted(graph.sites), edges=first_sites(promoted(graph.edges)))


def _unambiguous(resolutions: pl.DataFrame) -> pl.DataFrame:
    """The places whose resolutions all lead to one node, or all lead outside. A constructor counts as its class."""
    is_class_of_another = pl.col("id").is_in(pl.col("constructs").implode()).over(PLACE).fill_null(value=False)
    remaining = resolutions.filter(~is_class_of_another)
    # A field is assigned in more places than those that define it.
    assignment = pl.col("id").is_null() & pl.col("target_path").is_in(
        pl.col("target_path").filter(_kind.is_in(VARIABLE_KINDS)).implode()
    ).over(PLACE).fill_null(value=False)
    remaining = remaining.filter(~assignment)
    return (
        remaining.filter(pl.struct("id", _outside).n_unique().over(PLACE) == 1, pl.col("id").is_not_null() | _outside)
        .sort("role", "target_path", "name", nulls_last=True)
        .unique(PLACE, keep="first")
    )


def _our_sites(sites: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """The sites that evidence can check. Inferred edges are left out: their target is not the name that is written."""
    return (
        sites.filter(_type.is_in(NAMING_TYPES), ~pl.col("provenance").is_in(["ast_inferred", "framework"]))
        .select(
            "row",
            *PLACE,
            _type.cast(pl.String),
            enclosing=pl.when(_backwards).then("target").otherwise("source"),
            our_id=pl.when(_backwards).then("source").otherwise("target"),
        )
        .join(nodes.select(pl.all().name.prefix("our_")), on="our_id")
    )


def _confirmed(ours: pl.DataFrame, resolutions: pl.DataFrame) -> pl.DataFrame:
    same = (pl.col("our_id") == pl.col("id")) | (pl.col("our_id") == pl.col("constructs"))
    # A resolution to the class confirms any of its constructors, unless another one picks an overload.
    by_class = (pl.col("our_constructs") == pl.col("id")) & pl.col("constructs").is_null().all().over("row")
    external = _outside & (pl.col("our_kind") == "external") & (pl.col("our_name") == pl.col("name"))
    return ours.join(resolutions, on=PLACE).filter(same | by_class | external).select("row").unique()


def _contradicted(ours: pl.DataFrame, unambiguous: pl.DataFrame, ancestry: pl.DataFrame) -> pl.DataFrame:
    """Our sites that the evidence shows to be wrong.

    Only a target of the same name counts. If ours has another name, we followed a variable or alias to its value.
    """
    same_name = pl.any_horizontal(
        pl.col(our) == pl.col(their) for our in ("our_name", "our_written") for their in ("word", "name")
    )
    followed = _kind.is_in(_INDIRECT_KINDS) & ~pl.col("our_kind").is_in([*_INDIRECT_KINDS, "method", "external"])
    # For a field that a subclass sets again, a checker points to the ancestor that declares its type.
    declared = ancestry.select(our_parent="id", parent="ancestor", edge_type=pl.lit("accesses_field"))
    return (
        ours.join(unambiguous, on=PLACE)
        .join(declared, on=declared.columns, how="anti")
        .filter(same_name, pl.when(_outside).then(pl.col("our_kind") != "external").otherwise(~followed & _fits()))
    )


def _fits() -> pl.Expr:
    """Whether a node of this kind can be the target of an edge of this type."""
    is_type = _kind.is_in([*CLASS_KINDS, "type"]) | pl.col("constructs").is_not_null()
    return (
        pl.when(_type.is_in(["extends", "implements", "throws"]))
        .then(is_type)
        .when(_type == "type_hint_of")
        .then(is_type | _kind.is_in(["variable", "constant"]))
        .otherwise(_kind != "module")
    )


def _known_places(ours: pl.DataFrame, open_: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([ours.select(PLACE), open_.select(PLACE)])


def _with_enclosing(unseen: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Add the innermost definition around each place, which becomes the source of its edge."""
    spans = graph.definitions.join(unseen, on="path", how="semi").select(
        "path",
        enclosing="id",
        size=pl.col("end_line") - pl.col("start_line"),
        rank=pl.when(_kind.is_in(FUNCTION_KINDS)).then(0).when(_kind == "file").then(2).otherwise(1),
        line=pl.int_ranges("start_line", pl.col("end_line") + 1, dtype=pl.Int32),
    )
    enclosing_by_line = spans.explode("line").sort("size", "rank", "enclosing").unique(["path", "line"], keep="first")
    return unseen.join(enclosing_by_line, on=["path", "line"]).with_columns(edge_type="role").filter(_fits())


def _edges(references: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """The edges that our resolver would have made for these references, had it found these targets."""

    def is_interface(prefix: str) -> pl.Expr:
        return pl.col(f"{prefix}kind").is_in(INTERFACE_KINDS) | (pl.col(f"{prefix}flags") & Flag.PROTOCOL > 0)

    constructors = nodes.drop_nulls("constructs").filter(pl.len().over("constructs") == 1)
    is_field = _kind.is_in(["field", "property"]) | (pl.col("flags") & Flag.PROPERTY > 0)
    named = pl.when(_type == "calls").then(pl.coalesce("constructor", "id")).otherwise(pl.coalesce("constructs", "id"))
    return (
        references.join(constructors.select(id="constructs", constructor="id"), on="id", how="left")
        .join(nodes.select(enclosing="id", enclosing_kind="kind", enclosing_flags="flags"), on="enclosing")
        .with_columns(
            source=pl.when(_backwards).then(named).otherwise("enclosing"),
            target=pl.when(_backwards).then("enclosing").otherwise(named),
            edge_type=pl.when(_type.is_in(["references", "accesses_field"]))
            .then(pl.when(is_field).then(pl.lit("accesses_field")).otherwise(pl.lit("references")))
            .when((_type == "extends") & is_interface("") & ~is_interface("enclosing_"))
            .then(pl.lit("implements"))
            .otherwise(_type),
        )
        .filter((pl.col("source") != pl.col("target")) | _type.is_in(["calls", "renders"]))
    )


def _implementations(located: pl.DataFrame, graph: Graph, workspace: Workspace) -> pl.DataFrame:
    """The `implements`, `extends` and `overrides` edges that the evidence states.

    One that the graph already has keeps its type and sites. A new one gets its site at the implementer's name.
    """
    sources = defined_at(located.select(*PLACE, name="word"), graph, workspace).rename({"id": "source"})
    kinds = graph.nodes.select(source="id", source_kind="kind")
    between_types = _kind.is_in(CLASS_KINDS) & pl.col("source_kind").is_in(CLASS_KINDS)
    between_methods = _kind.is_in(FUNCTION_KINDS) & pl.col("source_kind").is_in(FUNCTION_KINDS)
    to_interface = _kind.is_in(INTERFACE_KINDS) & ~pl.col("source_kind").is_in(INTERFACE_KINDS)
    pairs = (
        located.join(sources, on=PLACE)
        .join(kinds, on="source")
        .filter(between_types | between_methods, pl.col("constructs").is_null(), pl.col("source") != pl.col("id"))
        .select(
            *PLACE,
            "source",
            target="id",
            edge_type=pl.when(between_methods)
            .then(pl.lit("overrides"))
            .when(to_interface)
            .then(pl.lit("implements"))
            .otherwise(pl.lit("extends")),
        )
    )
    ends = ("source", "target")
    known = graph.sites.filter(_type.is_in(["extends", "implements", "overrides"])).join(pairs, on=ends, how="semi")
    # An ancestor's ancestor is implied already.
    implied = graph.ancestry.select(source="id", target="ancestor")
    new = pairs.join(known, on=ends, how="anti").join(implied, on=ends, how="anti")
    return pl.concat([conform(known, SITES), conform(new, SITES)])
