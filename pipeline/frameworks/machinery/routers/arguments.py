"""Reads the paths and HTTP methods in the arguments of a router's call."""

from collections.abc import Iterable

from extractors import expressions as ex
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.loops import Iteration
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text
from pipeline.frameworks.machinery.routers.declarations import verb_ending


def paths_at(flow: Dataflow, call: Term, selector: str, iteration: Iteration | None = None) -> list[Text]:
    """The paths that a selector finds. A null gives none, and a regular expression literal is unknown."""
    items = [item for term in flow.select(call, selector, iteration) for item in flow.items(term)]
    known = [item.part(ex.UNKNOWN) if ex.is_literal(item.expression, "RegExp") else item for item in items]
    return [text for item in known if not _is_null(flow, item) for text in flow.texts(item)]


def http_methods(flow: Dataflow, terms: Iterable[Term]) -> list[str]:
    """The methods that are given as text, or as a library's constants such as `http.MethodGet`."""
    found = []
    for item in (item for term in terms for item in flow.items(term)):
        constants = (name for origin in flow.origins(item) for name in flow.external_names(origin))
        found += flow.constants(item) or list(filter(None, map(verb_ending, constants)))
    return list(dict.fromkeys(method.upper() for method in found))


def _is_null(flow: Dataflow, term: Term) -> bool:
    return all(ex.is_literal(origin.expression, *flow.evaluator.language.nulls) for origin in flow.origins(term))
