"""What is given as a page's content in; the components and functions behind it out, through every wrapper."""

from collections.abc import Iterable, Iterator

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS, Op
from pipeline.frameworks.frontends.tracing import ComponentTracer, member_name, object_literal
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found, Value

MAX_STEPS = 400  # for one page

# The props and exports that hold content or load its data.
CONTENT = ("default", "children", "element", "component", "Component", "render", "lazy", "loader", "action")
_WRAPPED = (Op.SEQUENCE, Op.TUPLE, Op.FIRST)


def components(tracer: ComponentTracer, start: Iterable[Term | Value]) -> list[Symbol]:
    """A variable such as `default = connect(...)(Cart)` is listed beside what it wraps."""
    pending, found = list(start), {}
    for _, item in zip(range(MAX_STEPS), pending, strict=False):  # grows
        if type(item) is Term:
            pending += [step for step in _steps(tracer, item) if type(step) is not Term or step not in pending]
        elif type(item) is Module:
            pending += exports(tracer, item, CONTENT)
        elif type(item) is Found and not (symbol := item.symbols[0]).unit.is_stub and symbol not in found:
            is_inline = symbol.kind == "lambda" or (symbol.kind == "method" and symbol.definition.name in CONTENT)
            found[symbol] = is_node(symbol) and (symbol.kind in (*FUNCTION_KINDS, *CLASS_KINDS) or _is_made(symbol))
            if is_inline or symbol.kind in VARIABLE_KINDS:
                pending += [Term(symbol.unit, value) for value in symbol.definition.values]
    return [symbol for symbol, is_shown in found.items() if is_shown]


def exports(tracer: ComponentTracer, module: Module, names: Iterable[str]) -> list[Value]:
    found = (tracer.evaluator.modules.exported(module, name, Space.VALUE, None, set()) for name in names)
    return [value for value in found if value is not None]


def _is_made(variable: Symbol) -> bool:
    values = (variable.unit.expressions[value] for value in variable.definition.values)
    return variable.kind != "field" and any(type(value) is ex.Call for value in values)


def _steps(tracer: ComponentTracer, term: Term) -> Iterator[Term | Value]:
    expression = term.expression
    if object_literal(term):
        yield from tracer.members(term, *CONTENT)
    elif expression[0] in _WRAPPED:
        yield from map(term.part, expression[2 if type(expression) is ex.Sequence else 1])
    elif type(expression) is ex.Call:
        yield from _of_call(tracer, term)
    elif isinstance(expression, (ex.Defined, ex.Name, ex.Module)):
        yield tracer.evaluator.denote(term.unit, term.id)
    elif (origins := tracer.written(term)) != [term]:
        yield from origins
    elif type(expression) is ex.Member and not tracer.item_of(term):
        yield tracer.evaluator.denote(term.unit, term.id)


def _of_call(tracer: ComponentTracer, call: Term) -> Iterator[Term]:
    yield from call.arguments()
    if member_name(call) == "then":  # `import("./Cart").then(module => module.Cart)` picks one export
        if not any(type(callback.expression) is ex.Defined for callback in call.arguments()):
            yield from filter(None, [call.receiver()])
    elif type(call.unit.expressions[call.expression[1]]) is not ex.Call:
        yield call.part(call.expression[1])
