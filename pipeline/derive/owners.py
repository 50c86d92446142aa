"""`owned_by` from each file to the teams and users of the last CODEOWNERS rule that matches it in each section."""

import re
from typing import TYPE_CHECKING

import polars as pl

from extractors.paths import folders_above
from pipeline.graph import Addition, Graph, as_definitions, as_edges, node_id

if TYPE_CHECKING:
    from extractors.infra.codeowners import Rule

PLACES = (".github/codeowners", "codeowners", "docs/codeowners", ".gitlab/codeowners")  # only the first found counts

_RULES = pl.Schema({"line": pl.Int32(), "section": pl.String(), "excludes": pl.Boolean(), "owners": pl.List(pl.String)})


def owners(graph: Graph) -> Addition:
    found = sorted((PLACES.index(path.lower()), path) for path in graph.manifests if path.lower() in PLACES)
    if not found:
        return Addition()
    path = found[0][1]
    owned = (
        _matches(graph, _rules(path, graph.manifests[path]))
        .filter(~pl.col("excludes").any().over("source", "section"))
        .filter(pl.col("line") == pl.col("line").max().over("source", "section"))
        .select("source", "line", symbol="owners")
        .explode("symbol")
        .drop_nulls("symbol")
        .with_columns(
            package=pl.lit("owners"),
            kind=pl.when(pl.col("symbol").str.contains("^@(?:@|.*/)")).then(pl.lit("team")).otherwise(pl.lit("user")),
        )
    )
    edges = owned.with_columns(target=node_id(), path=pl.lit(path))
    people = owned.select("package", "symbol", "kind").unique().sort("symbol")
    return Addition(as_edges(edges, "owned_by", "codeowners"), as_definitions(people))


def _rules(path: str, rules: "list[Rule]") -> pl.DataFrame:
    """Each rule with its `regex`, and the `anchor`: a folder or file outside which it matches nothing."""
    from codeowners import path_to_regex

    is_gitlab = path.lower() == PLACES[-1] or any(rule["section"] for rule in rules)
    rows = []
    for rule in rules:
        pattern = re.sub(r"\\?([\[\]])", r"\\\1", rule["pattern"])  # `app/[id]` is a folder's name
        if not pattern.strip("/"):
            pattern = "*" if pattern else "//"
        elif is_gitlab and not pattern.startswith(("/", "**/")):  # there, only a leading slash anchors a pattern
            pattern = f"**/{pattern}"
        literal = re.match(r"(?:[^*?\\/]+(?:/|$))*", pattern.lstrip("/")) if "/" in pattern[:-1] else None
        regex = re.sub(r"\\Z(?=(?:\|/\))?$)", r"\\z", path_to_regex(pattern).pattern)  # as Polars spells the end
        rows.append({**rule, "regex": regex, "anchor": literal[0].rstrip("/") if literal else ""})
    return pl.DataFrame(rows, schema={**_RULES, "regex": pl.String, "anchor": pl.String})


def _matches(graph: Graph, rules: pl.DataFrame) -> pl.DataFrame:
    files = graph.nodes.filter(pl.col("kind") == "file").select("path", source="id")
    anchors = pl.Series("anchor", [[path, *folders_above(path)] for path in files["path"]], pl.List(pl.String))
    below = files.with_columns(anchors).explode("anchor").join(rules, on="anchor", how="semi")
    candidates = below.partition_by("anchor", as_dict=True)
    # Rule by rule, since Polars compiles a column of patterns anew for nearly every row.
    matched = [
        (line, near["source"].filter(near["path"].str.contains(regex)))
        for line, regex, anchor in rules.select("line", "regex", "anchor").iter_rows()
        if (near := candidates.get((anchor,))) is not None
    ]
    sources = pl.DataFrame(matched, schema={"line": pl.Int32, "source": pl.List(pl.UInt64)}, orient="row")
    return sources.explode("source").drop_nulls().join(rules.select(*_RULES), on="line")
