"""Adds `overrides` edges from a method to the method of that name in the nearest ancestor, on each line of ancestry."""

import polars as pl

from extractors.facts import Flag
from pipeline.derive.methods import has_flag, heritable_methods
from pipeline.graph import Addition, Graph, as_edges

_NULLABLE = r"(\b(?:[A-Z]\w*|string|object)|[\]>])\?"


def overrides(graph: Graph) -> Addition:
    methods = heritable_methods(graph)
    owners = graph.nodes.select(ancestor="id", owner_name="name", owner_kind="kind", owner_signature="signature")
    hides = pl.col("overloads") & pl.col("static") & ~has_flag(Flag.ABSTRACT)  # C# has `static abstract`
    inherited = methods.filter(~hides).select(
        "name", "static", target="id", ancestor="parent", their_variant="variant", their_arity="arity",
        their_signature="signature", their_virtual="virtual",
    )  # fmt: skip
    namesakes = (
        methods.rename({"id": "source"})
        .drop("signature")
        .join(graph.ancestry.select("ancestor", parent="id"), on="parent")
        .join(inherited, on=["ancestor", "name", "static"])
        .join(owners, on="ancestor")
        .filter(pl.col("source") != pl.col("target"))
    )
    nearest = _nearest(_matching(namesakes)).filter(~has_flag(Flag.NO_OVERRIDE))
    return Addition(as_edges(nearest, "overrides", "interface_propagation"))


def _matching(namesakes: pl.DataFrame) -> pl.DataFrame:
    """Pairs methods whose parameter lists agree. The rest are paired only where each side has one candidate."""
    own, theirs = pl.col("variant"), pl.col("their_variant")
    names_owner = own.str.extract(r"^\[(?:[\w.:]*[.:])?(\w+)").eq_missing(pl.col("owner_name"))  # `fmt[Display]`
    same_parameters = own.str.extract(r"(\(.*\))").eq_missing(theirs.str.extract(r"(\(.*\))"))
    agrees = (own == theirs) | (names_owner & same_parameters)
    exact = namesakes.filter(agrees)
    # `save(Token?)` and `save(Token)` are one method, unless the type is a value type, where `?` makes another type.
    same_but_for_null = own.str.replace_all(_NULLABLE, "$1") == theirs.str.replace_all(_NULLABLE, "$1")
    same_but_for_types = (pl.col("arity") == pl.col("their_arity")) & _differ_in_type_parameters()
    # A protocol may write an associated type where what conforms to it has a real one, so only the labels must agree.
    labels, their_labels = (side.str.extract_all(r"[(,]\w+:") for side in (own, theirs))
    same_labels = same_parameters | ((labels.list.len() > 0) & (labels == their_labels))
    # A plain method may meet an `async` requirement, but not the reverse.
    waits_alike = theirs.str.contains(r"\)async") | ~own.str.contains(r"\)async")
    meets = (pl.col("owner_kind") == "interface") & same_labels & waits_alike
    rest = (
        namesakes.join(exact, on=["source", "ancestor"], how="anti")
        .join(exact, on=["parent", "target"], how="anti")
        .filter(~pl.col("overloads") | same_but_for_null | same_but_for_types | (pl.col("has_labels") & meets))
        .filter(pl.len().over("source", "ancestor") == 1, pl.len().over("parent", "target") == 1)
    )
    # A method is virtual if any that it overrides is declared so.
    pairs = pl.concat([exact, rest]).filter(pl.col("their_virtual").any().over("source"))
    return pairs.select("source", "target", "flags", "path", "line")


def _differ_in_type_parameters() -> pl.Expr:
    """`put(String,int)` may override `put(T,int)`, but it only overloads `put(long,int)`."""

    def words(text: pl.Expr) -> pl.Expr:
        return text.fill_null("").str.extract_all(r"\w+")

    def declared(signature: str, name: str) -> pl.Expr:
        spaced = pl.col(signature).str.split(pl.col(name) + "<").list.join(" <")
        return words(spaced.str.extract(r"(?:^|\s)<((?:[^<>]|<[^<>]*>)*)"))

    theirs = words(pl.col("their_variant"))
    of_outer_types = pl.col("their_variant").str.extract_all(r"\b[A-Z]\d?\b")
    parameters = pl.concat_list(
        declared("owner_signature", "owner_name"), declared("their_signature", "name"), of_outer_types
    )
    unexplained = theirs.list.set_difference(parameters).list.set_difference(words(pl.col("variant")))
    return (theirs.list.set_intersection(parameters).list.len() > 0) & (unexplained.list.len() == 0)


def _nearest(pairs: pl.DataFrame) -> pl.DataFrame:
    """Drops A-C where there are A-B and B-C."""
    steps = pairs.select(between="source", further="target")
    one_way = steps.join(steps, left_on=["between", "further"], right_on=["further", "between"], how="anti")
    implied = pairs.select("source", between="target").join(one_way, on="between").select("source", target="further")
    return pairs.join(implied, on=["source", "target"], how="anti")
