"""Lists the keys of JavaScript's object literals, for libraries that are configured with a table of functions."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node


class Property(NamedTuple):
    name: str
    symbol: Symbol  # a field, or a method if the value is a function that is written in place
    values: list[Term]  # of a field


def literals_with(code: Code, is_wanted: Callable[[str], object]) -> Iterator[Term]:
    """The program's object literals that have a key with a wanted name."""
    for unit in code.units.values():
        wanted = {one.index for one in unit.symbols if one.kind == "object" and any(map(is_wanted, one.names or ()))}
        for index, written in enumerate(unit.expressions) if wanted else ():
            if type(written) is ex.Defined and written.definition in wanted:
                yield Term(unit, index)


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
        elif type(typed := origin.expression) is ex.First:  # the type, then the literal
            pending += flow.origins(origin.part(typed.alternatives[-1]))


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
