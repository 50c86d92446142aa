"""Gives the dotted names by which code outside the repository is known, such as `redis.Redis.get`."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term
from pipeline.resolve.calls import Target
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Module, Symbol, external_name
from pipeline.resolve.values import External, Found, Instance, Value

if TYPE_CHECKING:
    from pipeline.dataflow.engine import Dataflow


def targets(evaluator: Evaluator, call: Term) -> tuple[Target, ...]:
    """What the resolver says that a call reaches."""
    written = call.expression
    return evaluator.calls.callee(call.unit, written).targets if type(written) is ex.Call else ()


def resolved_callee_names(evaluator: Evaluator, call: Term) -> list[str]:
    return [name for target in targets(evaluator, call) if (name := name_of_value(target))]


def name_of_value(value: Value | Symbol) -> str | None:
    """The external name of a value or of its type, or None if it is the repository's own."""
    if type(value) is External:
        return value.name
    if type(value) is Module:
        return value.key if value.is_open else None
    if type(value) is Instance:
        value = value.cls
    elif type(value) is Found:
        value = value.symbols[0]
    if type(value) is not Symbol or not value.unit.is_stub:
        return None
    return external_name(value).removesuffix(value.definition.variant)


def written_names(flow: "Dataflow", term: Term) -> list[str]:
    """See `Dataflow.written_names`."""
    return list(dict.fromkeys([*flow.external_names(term), *islice(_spelled(flow, term), BUDGET.alternatives)]))


def _spelled(flow: "Dataflow", start: Term) -> Iterator[str]:
    """Searches a value's origins and declared types, breadth first, and puts together the members on the way."""
    pending = [(start, "")]
    for term, suffix in islice(pending, BUDGET.pieces):  # the list grows meanwhile
        earlier = [origin for origin in flow.origins(term) if origin != term]
        match expression := term.expression:
            case ex.Name() | ex.Member() | ex.Defined() if own := flow.definition(term):
                earlier.append(Term(own.unit, own.definition.type))
            case ex.Parameter():
                function = term.unit.symbols[expression.function]
                earlier.append(term.part(function.definition.parameters[expression.position].type))
            case ex.First():
                earlier += term.parts(expression.alternatives)
            case ex.Call(callee=inner) | ex.Index(owner=inner) | ex.Through(value=inner):
                earlier.append(term.part(inner))
            case ex.Instance(cls=inner) | ex.ClassOf(instance=inner):
                earlier.append(term.part(inner))
            case ex.Member():
                yield expression.name + suffix
                pending.append((term.part(expression.owner), f".{expression.name}{suffix}"))
            case ex.Name(name=name) | ex.Module(specifier=name):
                yield name + suffix
        pending += [(found, suffix) for found in earlier if found.id]
