"""Walks back along a chain of calls, such as `query.where(...).first()`."""

from collections.abc import Iterator

from extractors import expressions as ex
from pipeline.dataflow.terms import Term


def receiver_of(call: Term) -> Term | None:
    """Like `Term.receiver`, but also the implicit `self` of a bare call."""
    callee = call.callee().expression
    if type(callee) is ex.First:
        callee = call.unit.expressions[callee.alternatives[0]]
    return call.part(callee.owner) if type(callee) is ex.Member else None


def chain_of(call: Term) -> Iterator[Term]:
    """A call and the calls that it is chained to, outermost first."""
    link: Term | None = call
    while link and link.is_call:
        yield link
        link = receiver_of(link)
