"""Follows a data hook's key into its fetcher, which the library calls in `useData("/api/cart", fetcher)`."""

from functools import partial

from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.resolve.program import Symbol


def default_fetchers(flow: Dataflow, names: str, role: int, selector: str) -> list[Term]:
    """The fetchers that the application configures for the hooks that give none."""
    sites = (site for site in flow.code.matching(names, role) if not flow.code.is_test(site))
    return [term for site in sites for term in flow.select(Term.at(site), selector)]


def fetcher_functions(flow: Dataflow, fetchers: list[Term]) -> list[Symbol]:
    return [function for term in fetchers for function in flow.functions(term)]


def connect(flow: Dataflow, hook: Site, fetchers: list[Term]) -> None:
    """Makes a hook a caller of its fetchers."""
    for function in fetcher_functions(flow, fetchers):
        flow.callers.add(function, hook, partial(_key, flow, Term.at(hook), function))


def _key(flow: Dataflow, hook: Term, fetcher: Symbol, position: int) -> list[Term]:
    """What a fetcher's parameter gets of the key, which may be made by a function.

    A fetcher with several plain parameters gets one item of the key in each. Any other gets the whole key.
    """
    written = hook.arguments()[:1]
    keys = [result for key in written for maker in flow.functions(key) for result in values_of(maker)] or written
    taken = fetcher.definition.parameters
    if taken[0].name.isidentifier() and len(taken) > 1:
        items = [item for key in keys for item in flow.field(key, str(position))]
        return items or ([] if position else written)
    return [] if position else keys
