"""One language's linked program in; its nodes, edges' sites and unresolved references out, as frames."""

import sys
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from extractors.facts import CLASS_KINDS, INTERFACE_KINDS, Flag
from pipeline.graph import ANCESTRY, UNRESOLVED, Addition, as_definitions, as_edges, conform
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.exports import exports
from pipeline.resolve.parallel import map_shares, split
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.references import Target, answer, as_target
from pipeline.resolve.rows import Place, Rows, is_node
from pipeline.resolve.values import Instance

_SITE_COLUMNS = ("question", "row", "line", "col")
_SITE_BYTES = 16


class Resolution(NamedTuple):
    """A program's addition to the graph, and what overlays need to search it."""

    addition: Addition
    rows: Rows
    resolved: list[tuple[int, str, int]]  # question, edge type, the target's row
    definitions: pl.DataFrame  # with each one's `row`


class _Share(NamedTuple):
    """The answers for some files, as plain data that can leave a process."""

    resolved: list[tuple[int, str, Place]]  # question, edge type, target
    unresolved: list[tuple[int, str, str, str, list[str]]]  # question, name, edge type, reason, candidates
    ancestry: list[tuple[Place, Place, int]]


def _answer_share(evaluator: Evaluator, rows: Rows, units: list[Unit]) -> _Share:
    share = _Share([], [], [])
    for unit in units:
        answers, questions, first = answer(evaluator, unit), unit.facts.questions, rows.first_question[unit]
        share.resolved.extend([(first + asked, kind, rows.place(target)) for asked, kind, target in answers.resolved])
        share.unresolved.extend(
            (first + asked, questions[asked][2], kind, reason, _describe(candidates) if candidates else [])
            for asked, kind, reason, candidates in answers.unresolved
        )
        share.ancestry.extend(
            (rows.place(cls), rows.place(ancestor.cls), rank)
            for cls in unit.symbols
            if cls.kind in CLASS_KINDS and cls.whole is cls and is_node(cls)
            for rank, ancestor in enumerate(evaluator.ancestry.ancestors(cls))
            if rank and type(ancestor) is Instance and is_node(ancestor.cls)
        )
    return share


def resolve_program(evaluator: Evaluator, workers: int) -> Resolution:
    rows, units = Rows(evaluator), list(evaluator.program.units.values())
    shares = map_shares(partial(_answer_share, evaluator, rows), split(units, workers))
    resolved = [
        (question, kind, target if type(target) is int else rows.number(target))
        for share in shares
        for question, kind, target in share.resolved
    ]
    unresolved = [row for share in shares for row in share.unresolved]
    ancestry = pl.DataFrame(
        [row for share in shares for row in share.ancestry],
        schema=dict.fromkeys(("row", "ancestor_row", "rank"), pl.Int32),
        orient="row",
    )
    offered = exports(evaluator, lambda target: rows.number(rows.place(target)))
    impls = _impl_owners(evaluator, rows)
    definitions = rows.definitions()
    asked_at = _sites(rows, units).join(_actors(impls, definitions), on="row", maintain_order="left")
    references = Addition(
        _edge_sites(asked_at, resolved, definitions),
        as_definitions(definitions),
        _unresolved_sites(asked_at, unresolved),
        _with_ids(ancestry, definitions),
        {"exports": offered.join(definitions.select("row", node="id"), on="row").drop("row")},
    )
    return Resolution(references, rows, resolved, definitions)


def _sites(rows: Rows, units: list[Unit]) -> pl.DataFrame:
    """Every file's packed sites, with questions and actors numbered across the program."""
    packed = pl.DataFrame(
        [(rows.first_question[unit], rows.first[unit], len(unit.facts.sites) // _SITE_BYTES) for unit in units],
        schema=dict.fromkeys(("question", "row", "count"), pl.Int32),
        orient="row",
    )
    total = int(packed["count"].sum())
    if not total:
        return pl.DataFrame(schema=dict.fromkeys(_SITE_COLUMNS, pl.Int32))
    joined = pl.Series([b"".join(unit.facts.sites for unit in units)])
    numbers = joined.bin.reinterpret(dtype=pl.Array(pl.Int32, total * 4), endianness=sys.byteorder).explode()
    sites = pl.DataFrame({name: numbers.gather_every(4, at) for at, name in enumerate(_SITE_COLUMNS)})
    firsts = packed.filter(pl.col("count") > 0).select(pl.col("question", "row").repeat_by("count").explode())
    return sites.with_columns(sites["question"] + firsts["question"], sites["row"] + firsts["row"])


def _impl_owners(evaluator: Evaluator, rows: Rows) -> pl.DataFrame:
    """What the head of an `impl` mentions is credited to its type, which may be external or in another file."""
    found = []
    for impl in (impl for impl in evaluator.program.impls if not impl.unit.is_stub):
        owner = impl.whole if impl.whole is not impl else evaluator.value(impl.unit, impl.definition.type)
        if (target := as_target(owner)) is not None:
            found.append((rows.first[impl.unit] + impl.index, impl.unit.path, rows.number(rows.place(target))))
    return pl.DataFrame(found, schema={"row": pl.Int32, "path": pl.String, "owner": pl.Int32}, orient="row")


def _actors(impls: pl.DataFrame, definitions: pl.DataFrame) -> pl.DataFrame:
    actors = definitions.select("row", "path", source="id", source_kind="kind", source_flags="flags")
    owners = impls.join(actors.drop("path"), left_on="owner", right_on="row", maintain_order="left")
    return pl.concat([actors, owners.drop("owner")])


def _describe(candidates: list[Target]) -> list[str]:
    return sorted(
        f"{found.unit.path}::{found.definition.symbol}" if type(found) is Symbol else getattr(found, "key", found)
        for found in candidates[:20]
    )


def _edge_sites(asked_at: pl.DataFrame, resolved: list[Any], definitions: pl.DataFrame) -> pl.DataFrame:
    def is_interface(end: str) -> pl.Expr:
        return pl.col(f"{end}_kind").is_in(INTERFACE_KINDS) | (pl.col(f"{end}_flags") & Flag.PROTOCOL > 0)

    answers = pl.DataFrame(
        resolved, schema={"question": pl.Int32, "edge_type": pl.String, "target_row": pl.Int32}, orient="row"
    ).join(definitions.select(target_row="row", target="id", target_kind="kind", target_flags="flags"), on="target_row")
    edge_type, backwards = pl.col("edge_type"), pl.col("edge_type") == "decorates"
    base_type = pl.when(is_interface("target") & ~is_interface("source")).then(pl.lit("implements"))
    sites = (
        asked_at.join(answers, on="question", maintain_order="left")
        .filter((pl.col("source") != pl.col("target")) | edge_type.is_in(["calls", "renders"]))
        .with_columns(
            edge_type=pl.when(edge_type == "base").then(base_type.otherwise(pl.lit("extends"))).otherwise(edge_type),
            source=pl.when(backwards).then("target").otherwise("source"),
            target=pl.when(backwards).then("source").otherwise("target"),
        )
    )
    return as_edges(sites, None, "ast_resolved")


def _unresolved_sites(asked_at: pl.DataFrame, unresolved: list[Any]) -> pl.DataFrame:
    schema = {"question": pl.Int32} | {n: UNRESOLVED[n] for n in ("name", "edge_type", "reason", "candidates")}
    reasons = pl.DataFrame(unresolved, schema=schema, orient="row")
    sites = asked_at.join(reasons, on="question", maintain_order="left")
    return conform(sites.with_columns(pl.col("edge_type").replace("base", "extends")), UNRESOLVED)


def _with_ids(ancestry: pl.DataFrame, definitions: pl.DataFrame) -> pl.DataFrame:
    named = ancestry.join(definitions.select("row", "id"), on="row").join(
        definitions.select(ancestor_row="row", ancestor="id"), on="ancestor_row"
    )
    return conform(named, ANCESTRY).group_by("id", "ancestor").min()
