"""Adds edges from a definition or route to the code that it holds and hands over, which nothing calls by name.

- A function `runs` the nested functions that nothing refers to, such as the callbacks in an options object.
- A top-level variable uses what its initializer names, as a dispatch table does. The written edges start at its file.
- A route `runs` what its anonymous handler names. The written edges start at the definition around the handler.
- A property's getter `runs` its setter, since an assignment has its edge to the getter.

A written edge whose every site now has a holder is marked as *delegated*: a change goes on from the holder instead.
"""

import polars as pl

from extractors.facts import FUNCTION_KINDS, Flag
from pipeline.derive.methods import has_flag
from pipeline.graph import DELEGATED, EDGE_KEY, Addition, Graph, as_edges, marked

_USES = ("calls", "references", "accesses_field", "renders", "runs", "depends_on", "consumes_endpoint")


def holders(graph: Graph) -> Addition:
    uses = graph.edges_of(*_USES, "type_hint_of", "extends")
    routes = graph.tables.get("routes")
    variables = _variables(graph).with_columns(takes_over=pl.col("holder").is_in(uses["target"].implode()))
    spans = [variables] if routes is None else [variables, _anonymous_handlers(routes)]
    sites = graph.sites.filter(pl.col("source").is_in(pl.concat(spans)["source"].implode()))
    sites = sites.filter(pl.col("edge_type").is_in(_USES))
    sites = sites.join(graph.nodes.filter(kind="external").select(target="id"), on="target", how="anti")
    registrations = graph.edges.clear() if routes is None else _registrations(graph, routes)
    sites = sites.join(registrations, on=EDGE_KEY, how="anti").with_row_index("site")
    held = pl.concat(_inside(sites, one) for one in spans)
    edges = pl.concat(
        [
            held.select("target", "path", "line", _held_type(), source="holder"),
            _unnamed_nested(graph, uses),
            _setters(graph),
        ],
        how="diagonal",
    ).with_columns(pl.col("edge_type").fill_null("runs"))
    edges = edges.filter(pl.col("source") != pl.col("target"))
    is_taken = pl.col("site").is_in(held.filter("takes_over")["site"].implode())
    delegated = [marked(sites, is_taken, DELEGATED), marked(registrations, pl.lit(value=True), DELEGATED)]
    delegated.append(marked(_named_classes(graph), pl.lit(value=True), DELEGATED))
    return Addition(as_edges(edges, None, "framework"), marks=pl.concat(delegated))


def _held_type() -> pl.Expr:
    """A holder makes no call itself, so what its code calls is what it `runs`."""
    return pl.col("edge_type").replace(["calls", "renders"], "runs")


def _variables(graph: Graph) -> pl.DataFrame:
    files = graph.nodes.filter(kind="file").select(parent="id")
    variables = graph.definitions.filter(pl.col("kind").is_in(["variable", "constant"])).join(files, on="parent")
    return variables.select("start_line", "end_line", source="parent", holder="id")


def _anonymous_handlers(routes: pl.DataFrame) -> pl.DataFrame:
    lines = {"start_line": "handler_start_line", "end_line": "handler_end_line"}
    anonymous = routes.drop_nulls("handler_start_line").select(**lines, source="handler", holder="route")
    return anonymous.with_columns(takes_over=True)


def _inside(sites: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Each site with the holders of the last span that starts at or above it, if that span reaches down to it."""
    starts = spans.select("source", "start_line").unique().sort("start_line")
    nearest = sites.sort("line").join_asof(
        starts, left_on="line", right_on="start_line", by="source", check_sortedness=False
    )
    return nearest.join(spans, on=["source", "start_line"]).filter(pl.col("line") <= pl.col("end_line"))


def _registrations(graph: Graph, routes: pl.DataFrame) -> pl.DataFrame:
    """The edges that only hand a handler or middleware to a router. The route stands for them."""
    middleware = graph.edges_of("runs").join(routes.select(source="route"), on="source", how="semi")
    handed = pl.concat([routes.select("path", target="handler"), middleware.select("path", "target")])
    written = graph.edges_of("references").join(handed, on=["path", "target"], how="semi")
    held = graph.edges_of("handles_route").join(
        routes.drop_nulls("handler_start_line").select(target="route"), on="target", how="semi"
    )
    return pl.concat([written, held])


def _named_classes(graph: Graph) -> pl.DataFrame:
    """The edges of top-level code that names a class without making one, which loading the file does not run."""
    files = graph.nodes.filter(kind="file", is_test=False).select(source="id")
    classes = graph.nodes.filter(kind="class").select(target="id")
    return graph.edges_of("references").join(files, on="source").join(classes, on="target")


def _unnamed_nested(graph: Graph, uses: pl.DataFrame) -> pl.DataFrame:
    functions = graph.nodes.filter(pl.col("kind").is_in(FUNCTION_KINDS))
    locals_ = graph.nodes.filter(pl.col("kind").is_in(["variable", "constant", "object"]))
    outer = pl.concat(
        [
            functions.select(parent="id", source="id"),
            locals_.join(functions.select(parent="id"), on="parent").select(parent="id", source="parent"),
        ]
    )
    served = pl.concat([uses["target"], graph.edges_of("handles_route")["source"]])
    nested = functions.filter(~pl.col("id").is_in(served.implode())).join(outer, on="parent")
    return nested.select("source", "path", target="id", line="start_line")


def _setters(graph: Graph) -> pl.DataFrame:
    accessors = graph.nodes.filter(has_flag(Flag.PROPERTY), pl.col("kind").is_in(FUNCTION_KINDS))
    first = pl.col("id").first().over("parent", "name")
    return accessors.select("path", source=first, target="id", line="start_line")
