"""One language's linked program and answers in; frames of its nodes, sites and unresolved references out."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from extractors.facts import INTERFACE_KINDS, Flag
from pipeline.graph import ANCESTRY, UNRESOLVED, Addition, as_definitions, as_edges, conform, from_rows
from pipeline.resolve.answers import FileAnswers
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.exports import exports
from pipeline.resolve.program import Unit
from pipeline.resolve.references import as_target
from pipeline.resolve.rows import Rows

_SITE_COLUMNS = ("question", "row", "line", "col")
_SITE_BYTES = 16


class Resolved(NamedTuple):
    """The columns of a program's resolved questions."""

    question: list[int]
    edge_type: list[str]
    target_row: list[int]


class Resolution(NamedTuple):
    """A program's addition to the graph, and what overlays need to search it."""

    addition: Addition
    rows: Rows
    resolved: Resolved
    definitions: pl.DataFrame  # with each one's `row`


def tabulate(evaluator: Evaluator, rows: Rows, answers: Mapping[str, FileAnswers]) -> Resolution:
    units, resolved, unresolved = list(evaluator.program.units.values()), Resolved([], [], []), list[Any]()
    for unit in units:
        found, first = answers[unit.path], rows.first_question[unit]
        numbers = [rows.number(place) for place in found.placeless]
        resolved.question.extend([first + question for question in found.questions])
        resolved.edge_type.extend(found.edge_types)
        resolved.target_row.extend([numbers[~target] if target < 0 else target for target in found.targets])
        unresolved += [(first + row[0], *row[1:]) for row in found.unresolved]
    ancestry = from_rows(
        [row for found in answers.values() for row in found.ancestry],
        dict.fromkeys(("row", "ancestor_row", "rank"), pl.Int32),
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


def _edge_sites(asked_at: pl.DataFrame, resolved: Resolved, definitions: pl.DataFrame) -> pl.DataFrame:
    def is_interface(end: str) -> pl.Expr:
        return pl.col(f"{end}_kind").is_in(INTERFACE_KINDS) | (pl.col(f"{end}_flags") & Flag.PROTOCOL > 0)

    answers = pl.DataFrame(
        resolved._asdict(), schema={"question": pl.Int32, "edge_type": pl.String, "target_row": pl.Int32}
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
    schema = {"question": pl.Int32} | dict.fromkeys(("name", "edge_type", "reason", "candidates"), pl.String)
    listed = pl.col("candidates").str.split("\0").list.filter(pl.element() != "")  # lists are slow to hand to Polars
    reasons = from_rows([(*row[:-1], "\0".join(row[-1])) for row in unresolved], schema).with_columns(listed)
    sites = asked_at.join(reasons, on="question", maintain_order="left")
    return conform(sites.with_columns(pl.col("edge_type").replace("base", "extends")), UNRESOLVED)


def _with_ids(ancestry: pl.DataFrame, definitions: pl.DataFrame) -> pl.DataFrame:
    named = ancestry.join(definitions.select("row", "id"), on="row").join(
        definitions.select(ancestor_row="row", ancestor="id"), on="ancestor_row"
    )
    return conform(named, ANCESTRY).group_by("id", "ancestor").min()
