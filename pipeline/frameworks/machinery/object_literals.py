"""Lists the keys of JavaScript's object literals, for libraries that are configured with a table of functions."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node


class Property(NamedTuple):
    name: str
    symbol: Symbol  # a field, or a method if the value is a function that is written in place
    values: list[Term]  # of a field


def properties(flow: Dataflow, term: Term) -> Iterator[Property]:
    """The properties of the literals that a value may be, with those that are spread into them."""
    pending = flow.origins(term)
    for origin in islice(pending, BUDGET.items):  # the list grows meanwhile
        if literal := origin.object_literal():
            pending += [one for spread in origin.parts(literal.definition.bases) for one in flow.origins(spread)]
            for name, entries in (literal.names or {}).items():
                for member in (entry for entry in entries if type(entry) is Symbol):
                    values = origin.parts(member.definition.values) if member.kind in VARIABLE_KINDS else []
                    yield Property(name, member, values)
        else:
            pending += [one for typed in alternatives(origin)[1:] for one in flow.origins(typed)]


def alternatives(term: Term) -> list[Term]:
    """The parts of a value that is written with its type, or of `f.bind(x)`. The value itself is the last."""
    return term.parts(getattr(term.expression, "alternatives", ()))


def functions_of(flow: Dataflow, held: Property) -> list[Symbol]:
    """The nodes that run when a property is called."""
    if held.symbol.kind in FUNCTION_KINDS:
        return [held.symbol]
    found = [node for value in held.values for node in nodes_in(flow, value)]
    return found or [held.symbol] * is_node(held.symbol)


def nodes_in(flow: Dataflow, term: Term) -> list[Symbol]:
    """The functions that a value is or is made from, as both are in `guarded(list)`, or else its variable."""
    found: list[Symbol] = []
    pending = [term]
    for one in islice(pending, BUDGET.nesting):  # the list grows meanwhile
        if (items := flow.items(one)) != [one]:
            pending += items
        elif one.is_call:
            found += flow.own_callees(one)
            pending += one.arguments()
        elif functions := [function for function in flow.functions(one) if is_node(function)]:
            found += functions
        elif (named := flow.definition(one)) and is_node(named):
            found.append(named)
    return list(dict.fromkeys(found))
