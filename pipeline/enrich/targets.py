"""Finds the graph's node for each place that an enricher gives as a definition."""

import re

import polars as pl

from extractors import registry
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS
from pipeline.enrich.evidence import PLACE, Workspace
from pipeline.graph import Graph

TARGET_PLACE = ("target_path", "target_line", "target_col")
_BEFORE_NAME = re.compile(r"\s*(?:[/*]|#\[|\[.*\]\s*$|@[\w.]+\s*(?:\(.*[^{;:\s]|\()?\s*$)")  # comments, decorators
_NOT_CLASSES = ("super", "this", "base", "Self", "self")


def describe_nodes(graph: Graph) -> pl.DataFrame:
    """Each node's `kind` and `name`, the class that it `constructs`, and the name that a call of it is `written` by."""
    constructs = pl.col("kind") == "constructor"
    for language in {found.language for found in registry.EXTRACTORS if found.module == "extractors.code"} & set(
        graph.nodes["language"].unique()
    ):
        constructs |= (pl.col("language") == language) & pl.col("name").is_in(registry.language(language).constructors)
    classes = graph.nodes.filter(pl.col("kind").is_in(CLASS_KINDS)).select(parent="id", class_name="name")
    constructs &= pl.col("class_name").is_not_null()
    return graph.nodes.join(classes, on="parent", how="left").select(
        "id",
        "kind",
        "name",
        "flags",
        "parent",
        constructs=pl.when(constructs).then("parent"),
        written=pl.when(constructs).then("class_name").otherwise("name"),
    )


def with_names(frame: pl.DataFrame, place: tuple[str, str, str], column: str, workspace: Workspace) -> pl.DataFrame:
    """Add the name that is written at each row's place, if that is in an indexed file."""
    places = frame.select(place).drop_nulls().unique().filter(pl.col(place[0]).is_in(list(workspace.files)))
    names = pl.Series(column, [workspace.name_at(*row) for row in places.iter_rows()], pl.String)
    return frame.join(places.with_columns(names), on=place, how="left")


def defined_at(places: pl.DataFrame, graph: Graph, workspace: Workspace) -> pl.DataFrame:
    """Find the places, given as `PLACE` and `name`, where a definition's own name is written, and add its `id`."""
    definitions = graph.definitions.filter(pl.col("kind") != "file").select(
        "id", "path", "name", "kind", "start_line", "end_line"
    )
    around = (
        places.unique()
        .join(definitions, on=["path", "name"])
        .filter(pl.col("line").is_between("start_line", "end_line"))
        .sort("start_line", -pl.col("end_line"), "id")
    )
    own = [
        kind not in FUNCTION_KINDS or not _named_before(workspace, path, name, start, line, col)
        for path, line, col, name, kind, start in around.select(*PLACE, "name", "kind", "start_line").iter_rows()
    ]
    innermost = around.filter(pl.Series(own, dtype=pl.Boolean)).filter(
        pl.col("start_line") == pl.col("start_line").max().over(PLACE)
    )
    # Definitions of one name on one line, such as overloads, cannot be told apart, so all of them are kept.
    return innermost.filter(pl.col("end_line") == pl.col("end_line").min().over(PLACE)).select(*PLACE, "id").unique()


def _named_before(workspace: Workspace, path: str, name: str, start: int, line: int, col: int) -> bool:
    """Whether a function's own name stands before this place, which makes it a parameter or a local of that name."""
    before = [text for text in workspace.lines(path)[start - 1 : line - 1] if not _BEFORE_NAME.match(text)]
    before.append(workspace.line(path, line).encode()[: col - 1].decode(errors="replace"))
    return re.search(rf"(?<![\w$.@\"']){re.escape(name)}\s*[(<\[=]", "\n".join(before)) is not None


def locate(resolutions: pl.DataFrame, graph: Graph, nodes: pl.DataFrame, workspace: Workspace) -> pl.DataFrame:
    """Each resolution's `PLACE`, the `word` there, its `role` and `target_path`, and its node's columns, if any."""
    named = with_names(
        resolutions.filter(pl.col("path").is_in(list(workspace.files))).unique(), PLACE, "word", workspace
    )
    named = with_names(named, TARGET_PLACE, "found", workspace).with_columns(
        found=pl.when(pl.col("target_path").is_null()).then(pl.coalesce("target_name", "word")).otherwise("found")
    )
    renamed = dict(zip(TARGET_PLACE, PLACE, strict=True))
    ids = defined_at(named.select(*TARGET_PLACE, name="found").rename(renamed), graph, workspace)
    located = (
        named.join(ids, left_on=TARGET_PLACE, right_on=PLACE, how="left")
        .join(nodes, on="id", how="left")
        .with_columns(pl.col("name", "written").fill_null(pl.col("found")))
    )
    return _without_extras(located).select(*PLACE, "word", "role", "target_path", *nodes.columns).unique()


def _without_extras(located: pl.DataFrame) -> pl.DataFrame:
    """Drop what a server offers beside the name's own definition: its type's signature, an inherited constructor."""
    group = (*PLACE, pl.col("role").eq_missing("implements"))
    word, constructs = pl.col("word"), pl.col("constructs")
    exact = (pl.col("written").eq_missing(word) | pl.col("name").eq_missing(word)) & word.is_not_null()
    return located.filter(
        pl.col("role").eq_missing("implements") | exact | ~exact.any().over(group),
        constructs.is_null() | exact | word.is_in(_NOT_CLASSES),
    )
