"""Selectors: short strings that say where in a call a value is, such as `"0.topic 0"`.

A selector is a list of alternatives with spaces between them, and the first that finds anything counts. An alternative
is a list of steps with dots between them. The first step picks from the call:

    0, -1     an argument by position, or counted from the end
    topic     an argument by keyword
    1:        each positional argument from that one on
    ^         the receiver
    /         the first of the first two arguments that is a string which starts with a slash

Each further step picks from what the step before found:

    topic     that field, key or named constructor argument; of a list, that of each item
    0         that argument of the call that made the value
    queue()   the first argument of the call named `queue`, anywhere in the chain of calls that built the value
"""

from itertools import islice
from typing import TYPE_CHECKING

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.loops import Iteration, in_iteration
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import spell

if TYPE_CHECKING:
    from pipeline.dataflow.engine import Dataflow


def select(flow: "Dataflow", call: Term, selector: str, iteration: Iteration | None) -> list[Term]:
    for alternative in selector.split():
        first, *steps = alternative.split(".")
        terms = _paths(flow, call) if first == "/" else _from_call(call, first)
        if iteration:
            terms = [found for term in terms for found in in_iteration(flow, term, iteration)]
        for step in steps:
            terms = [found for term in terms for found in _from_value(flow, term, step)]
        if terms:
            return terms
    return []


def _paths(flow: "Dataflow", call: Term) -> list[Term]:
    return [one for one in call.arguments()[:2] if any(spell(text).startswith("/") for text in flow.texts(one))][:1]


def _from_call(call: Term, step: str) -> list[Term]:
    if step.endswith(":"):
        return call.arguments()[int(step[:-1]) :]
    if step == "^":
        found = call.receiver()
    else:
        found = call.argument(None, step) if step.isidentifier() else call.argument(int(step))
    return [found] if found else []


def _from_value(flow: "Dataflow", term: Term, step: str) -> list[Term]:
    if step.endswith("()"):
        return _built_with(flow, term, step.removesuffix("()"))
    if step.isdecimal():
        return [found for origin in flow.origins(term) for found in _from_call(origin, step)]
    return [found for item in flow.items(term) for found in flow.field(item, step)]


def _built_with(flow: "Dataflow", term: Term, name: str) -> list[Term]:
    chain = flow.origins(term)
    for link in islice(chain, BUDGET.nesting):  # the list grows meanwhile
        match expression := link.expression:
            case ex.First():
                chain.append(link.part(expression.alternatives[0]))
            case ex.Member():  # as in `declared.Name`
                chain += flow.origins(link.part(expression.owner))
            case ex.Defined():  # a closure that is given the builder
                chain += link.parts(link.unit.symbols[expression.definition].definition.values)
            case ex.Call():
                reached = (external.rpartition(".")[2] for external in flow.callee_names(link))
                if ex.name_of(link.callee().expression) == name or name in reached:
                    return link.arguments()[:1]
                chain += flow.origins(link.receiver())
    return []
