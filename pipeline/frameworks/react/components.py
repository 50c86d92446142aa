"""Finds the components and functions behind what a page is given as its content, through every wrapper."""

from collections.abc import Iterable, Iterator
from itertools import islice

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found, Value

# The props and exports that hold content or load its data.
CONTENT = ("default", "children", "element", "component", "Component", "render", "lazy", "loader", "action")


def components(flow: Dataflow, start: Iterable[Term | Value]) -> list[Symbol]:
    """The components behind some values. A variable such as `connect(...)(Cart)` is listed beside what it wraps."""
    pending, found = list(start), {}
    for item in islice(pending, BUDGET.items):  # the list grows meanwhile
        if type(item) is Term:
            pending += [step for step in _steps(flow, item) if type(step) is not Term or step not in pending]
        elif type(item) is Module:
            pending += exports(flow, item, CONTENT)
        elif type(item) is Found and not (symbol := item.symbols[0]).unit.is_stub and symbol not in found:
            is_inline = symbol.kind == "lambda" or (symbol.kind == "method" and symbol.definition.name in CONTENT)
            found[symbol] = is_node(symbol) and (symbol.kind in (*FUNCTION_KINDS, *CLASS_KINDS) or _is_made(symbol))
            if is_inline or symbol.kind in VARIABLE_KINDS:
                pending += values_of(symbol)
    return [symbol for symbol, is_shown in found.items() if is_shown]


def exports(flow: Dataflow, module: Module, names: Iterable[str]) -> list[Value]:
    found = (flow.evaluator.modules.exported(module, name, Space.VALUE, None, set()) for name in names)
    return [value for value in found if value is not None]


def _is_made(variable: Symbol) -> bool:
    """Whether a variable holds the result of a call, which may be a component that a wrapper made."""
    return variable.kind != "field" and any(value.is_call for value in values_of(variable))


def _steps(flow: Dataflow, term: Term) -> Iterator[Term | Value]:
    """What to look at next, for a term that may hold components."""
    expression = term.expression
    if term.object_literal():
        yield from flow.shallow_fields(term, *CONTENT)
    elif isinstance(expression, ex.Sequence | ex.Tuple):
        yield from term.parts(expression.items)
    elif type(expression) is ex.First:
        yield from term.parts(expression.alternatives)
    elif type(expression) is ex.Call:
        yield from _of_call(flow, term)
    elif isinstance(expression, (ex.Defined, ex.Name, ex.Module)):
        yield flow.evaluator.denote(term.unit, term.id)
    elif (origins := flow.shallow_origins(term)) != [term]:
        yield from origins
    elif type(expression) is ex.Member and not flow.mapped_item(term):
        yield flow.evaluator.denote(term.unit, term.id)


def _of_call(flow: Dataflow, call: Term) -> Iterator[Term]:
    yield from call.arguments()
    if call.method_name() == "then":  # `import("./Cart").then(module => module.Cart)` picks one export
        if not any(type(callback.expression) is ex.Defined for callback in call.arguments()):
            yield from filter(None, [call.receiver()])
    elif not call.callee().is_call:
        yield call.callee()
