"""Masks the secrets in a graph's names and URLs. Signatures and docs were masked when their files were read."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from extractors.masking import Style, mask
from extractors.masking.shapes import HINT, without_tokens
from pipeline.graph import Graph, first_sites, node_id

_STRING = "|".join(rf"{quote}(?:\\.|[^{quote}\\])*{quote}?" for quote in "\"'`")
_MAY_HOLD_TOKEN = "/.*[A-Za-z0-9]{20}"
_NAMED_BY_URL = ("route", "page", "endpoint")
_SERVED = ("routes", "pages")


def with_masked_names(graph: Graph) -> Graph:
    nodes = _masked(graph.nodes, "name", "symbol", "qualified_name", "package")
    nodes = _without_tokens(nodes, "name", "symbol", "qualified_name", where=pl.col("kind").is_in(_NAMED_BY_URL))
    tables = {name: _masked(frame, *_text_columns(frame)) for name, frame in graph.tables.items()}
    tables |= {
        name: _without_tokens(tables[name], "url").unique(maintain_order=True) for name in _SERVED if name in tables
    }
    masked = replace(
        graph,
        nodes=nodes,
        unresolved=_masked(graph.unresolved.with_columns(_without_strings(pl.col("name"))), "name"),
        tables=tables,
    )
    return masked if nodes is graph.nodes else _with_new_ids(masked)


def _with_new_ids(graph: Graph) -> Graph:
    """Recompute the ids from the masked names. Nodes whose names differed only in a secret become one."""
    moved = graph.nodes.select(old="id", new=node_id()).filter(pl.col("old") != pl.col("new"))

    def renumbered(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(pl.col(pl.UInt64).replace(moved["old"], moved["new"]))

    return replace(
        graph,
        definitions=renumbered(graph.definitions),
        nodes=renumbered(graph.nodes).unique("id", keep="first", maintain_order=True),
        sites=renumbered(graph.sites),
        edges=first_sites(renumbered(graph.edges)),
        unresolved=renumbered(graph.unresolved),
        ancestry=renumbered(graph.ancestry),
        tables={name: renumbered(frame) for name, frame in graph.tables.items()},
    )


def _without_strings(name: pl.Expr) -> pl.Expr:
    """Blank out the strings in a reference's name, which is its source text and may be `client("key")()`."""
    return (
        pl.when(name.str.contains(r"""[(\[][^"'`]*["'`]"""))
        .then(name.str.replace_all(_STRING, '"..."'))
        .otherwise(name)
    )


def _text_columns(frame: pl.DataFrame) -> list[str]:
    return [name for name, dtype in frame.schema.items() if dtype == pl.String and not name.endswith("path")]


def _masked(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return _rewritten(frame, frame, columns, HINT, lambda text: mask(text, Style.NAME))


def _without_tokens(frame: pl.DataFrame, *columns: str, where: pl.Expr | bool = True) -> pl.DataFrame:
    """Mask tokens in URL paths. A call to `/hook/<token>` is masked in the same way, so it still matches its route."""
    return _rewritten(frame, frame.filter(where), columns, _MAY_HOLD_TOKEN, without_tokens)


def _rewritten(
    frame: pl.DataFrame, rows: pl.DataFrame, columns: tuple[str, ...], hint: str, rewrite: Callable[[str], str]
) -> pl.DataFrame:
    """Apply `rewrite` to the texts in `rows` that match `hint`. Returns the same frame object if nothing changes.

    Polars finds the few candidates, so that only those pass through Python.
    """
    suspects = [text for name in columns for text in rows[name].filter(rows[name].str.contains(hint)).unique()]
    changed = {text: new for text in suspects if (new := rewrite(text)) != text}
    return frame.with_columns(pl.col(*columns).replace(changed)) if changed else frame
