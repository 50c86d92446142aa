"""Selects the methods that take part in inheritance, for the passes `overrides` and `inherits`."""

import polars as pl

from extractors import registry
from extractors.facts import Flag
from pipeline.graph import Graph


def has_flag(flag: int) -> pl.Expr:
    return pl.col("flags") & flag > 0


def heritable_methods(graph: Graph) -> pl.DataFrame:
    """Methods of types that have ancestors or descendants. The column `overloads` is set in languages with
    overloading.
    """
    related = pl.concat([graph.ancestry["id"], graph.ancestry["ancestor"]]).unique().implode()
    methods = graph.nodes.select(
        "id", "parent", "kind", "name", "language", "flags", "visibility", "variant", "arity", "signature", "path",
        line="start_line",
    ).filter(pl.col("kind").is_in(["method", "function", "property"]), pl.col("parent").is_in(related))  # fmt: skip
    overloads = has_labels = constructs = declares_virtual = pl.lit(value=False)
    variant = pl.col("variant").fill_null("")
    for language in map(registry.language, methods["language"].unique()):
        written_in = pl.col("language") == language.name
        overloads |= written_in & language.overloads
        has_labels |= written_in & language.argument_labels
        declares_virtual |= written_in & language.declares_virtual
        constructs |= written_in & pl.col("name").is_in(language.constructors)
        if language.spellings:
            words = pl.col("variant").fill_null("").str.extract_all(r"\w+|\W").list
            respelled = words.eval(pl.element().replace(language.spellings)).list.join("")
            variant = pl.when(written_in).then(respelled).otherwise(variant)
    return (
        methods.with_columns(variant=variant, overloads=overloads, static=has_flag(Flag.STATIC))
        .with_columns(has_labels=has_labels, private=pl.col("visibility").eq_missing("private") & ~declares_virtual)
        .with_columns(virtual=has_flag(Flag.VIRTUAL) | ~declares_virtual)
        .filter(~constructs, ~(pl.col("overloads") & pl.col("private")))
        .drop("kind", "language", "visibility")
    )
