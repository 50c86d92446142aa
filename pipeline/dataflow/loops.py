"""Unrolls a loop over a list that is written out, so that a call's arguments are read item by item.

In `for path, view in [("/a", a), ("/b", b)]: add(path, view)`, this keeps `/a` with `a` and `/b` with `b`.
"""

from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from pipeline.dataflow.terms import Term, values_of
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found

if TYPE_CHECKING:
    from pipeline.dataflow.engine import Dataflow


class Iteration(NamedTuple):
    variable: int  # the index of the expression that stands for the loop's variable
    item: Term


def iterations(flow: "Dataflow", call: Term) -> list[Iteration]:
    """One for each item, if an argument of the call comes from the variable of a loop that can be unrolled.

    If the list is a parameter, ask inside `for_each_caller`, so that each item stays with its caller's arguments.
    """
    for argument in (*call.arguments(), *(value for _, value in call.keyword_arguments())):
        expression = argument.expression
        owners = [argument.part(expression.owner)] if isinstance(expression, ex.Member | ex.Index) else []
        for variable in (argument, *owners):
            if (looped := _looped_over(flow, variable)) and (items := _listed(flow, looped)):
                return [Iteration(variable.id, item) for item in items]
    return []


def in_iteration(flow: "Dataflow", term: Term, iteration: Iteration) -> list[Term]:
    """What an argument is in one iteration: the item, a field of the item, or itself if it does not vary."""
    expression = term.expression
    if term.id == iteration.variable:
        return [iteration.item]
    if type(expression) is ex.Member and expression.owner == iteration.variable:
        return _member(flow, iteration.item, expression.name)
    if type(expression) is ex.Index and expression.owner == iteration.variable:
        key = ex.text_of(term.unit.expressions[expression.key])
        return _member(flow, iteration.item, key) if key else []
    return [term]


def _listed(flow: "Dataflow", term: Term) -> list[Term]:
    return [item for item in flow.items(term) if item != term]


def _looped_over(flow: "Dataflow", variable: Term) -> Term | None:
    """The list that a term is an item of. A loop's variable is written as the calls that the loop implies."""
    expression = variable.expression
    if type(expression) is ex.Parameter and expression.position == 0:
        mapping = flow.mapping_call(variable.unit.symbols[expression.function])
        return mapping.receiver() if mapping else None
    source = variable
    while True:
        match expression := source.expression:
            case ex.Call(line=0) if receiver := source.receiver():
                source = receiver
            case ex.Through():
                source = source.part(expression.value)
            case ex.Index() if type(source.unit.expressions[expression.key]) is not ex.Literal:
                source = source.part(expression.owner)
            case _:
                return None if source is variable else source


def _member(flow: "Dataflow", item: Term, name: str) -> list[Term]:
    """A field of a literal, or else what the item's class assigns to that field."""
    if given := flow.field(item, name):
        return given
    owner = flow.value(item)
    found = flow.evaluator.members.of(owner, name, Space.VALUE, item.unit) if owner else None
    if type(found) is not Found:
        return []
    field = found.symbols[0]
    if field.parent and field.parent.kind == "struct" and type(item.callee().expression) is ex.ClassOf:
        entries = (entry for named in (field.parent.names or {}).values() for entry in named)
        fields = [entry for entry in entries if type(entry) is Symbol and entry.kind == "field"]
        if field in fields and len(fields) == len(item.arguments()):  # a literal that gives its fields in order
            return [item.arguments()[fields.index(field)]]
    return values_of(field)
