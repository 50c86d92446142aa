"""Lists what a JavaScript file exports."""

from collections.abc import Iterator
from itertools import islice

from extractors.expressions import Space
from extractors.facts import VARIABLE_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.object_literals import Property, functions_of, properties
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found, own_symbol


def exported(flow: Dataflow, unit: Unit | None, *names: str) -> Iterator[Symbol]:
    """The definitions that a file exports under these names."""
    if unit is None:
        return
    for name in names:
        if symbol := own_symbol(flow.evaluator.modules.exported(unit.module, name, Space.VALUE, unit, set())):
            yield symbol


def exported_values(flow: Dataflow, module: Module) -> Iterator[tuple[str, Symbol]]:
    """The values that a module exports, also through `export *`, with their names."""
    pending = [module]
    for one in islice(pending, BUDGET.items):  # the list grows meanwhile
        stars = (entry for entry in one.names.get("*", ()) if type(entry) is Alias)
        sources = (flow.value(Term(star.unit, star.expression)) for star in stars)
        pending += [source for source in sources if type(source) is Module and source not in pending]
        for name in one.names:
            found = flow.evaluator.modules.exported(one, name, Space.VALUE, None, set())
            if type(found) is Found and is_node(own := found.symbols[0]) and own.kind not in ("type", "interface"):
                yield name, own


def exported_code(flow: Dataflow, unit: Unit) -> list[Symbol]:
    """The definitions that a file exports, with the functions of an object that is its `module.exports`."""
    values = [Term(unit, binding.value) for binding in unit.facts.bindings if binding.exported]
    found = [value.defined() or flow.definition(value) for value in values]
    literals = (value for value in values if value.object_literal())
    found += [function for one in literals for held in properties(flow, one) for function in functions_of(flow, held)]
    return list(dict.fromkeys(one for one in found if one and is_node(one) and one.kind not in ("type", "interface")))


def assigned_exports(flow: Dataflow, module: Module) -> Iterator[Property]:
    """The properties of the object that a module assigns to `module.exports`."""
    whole = (entry for entry in module.names.get("default", ()) if type(entry) is Alias)
    return (one for entry in whole for one in properties(flow, Term(entry.unit, entry.expression)))


def properties_or_exports(flow: Dataflow, value: Term) -> Iterator[Property]:
    """The properties of an object, or the exports of a module that stands in its place."""
    if found := list(properties(flow, value)):
        yield from found
    elif type(module := flow.value(value)) is Module:
        yield from assigned_exports(flow, module)
        for name, symbol in exported_values(flow, module):
            yield Property(name, symbol, values_of(symbol) if symbol.kind in VARIABLE_KINDS else [])
