"""Finds the models of generic code, such as a base repository's, from its callers."""

from collections.abc import Iterator
from functools import partial

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.classes import declared_members, lineage, lineage_members
from pipeline.frameworks.machinery.orm.held import Form, Held, Open
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import nearest_node
from pipeline.resolve.values import ClassOf, Instance, Super, This, alternatives


def settle_open_uses(mapping: Mapping) -> None:
    """A use counts for each caller that fixes the model. If all pass one model as an argument, it stays in place."""
    found: dict[tuple[Symbol, Open], list[tuple[Site, Held, bool]]] = {}
    for site, unknown, access in mapping.open_uses:
        key = nearest_node(site.enclosing), unknown
        if key not in found:
            found[key] = list(_fixing_calls(mapping, *key))
        is_fixed = len({held.model for _, held, _ in found[key]}) == 1 and unknown.position is not None
        for at, held, is_argument in found[key]:
            mapping.use(site if is_fixed and is_argument else at, held, access)


def _fixing_calls(mapping: Mapping, start: Symbol, unknown: Open) -> Iterator[tuple[Site, Held, bool]]:
    pending, seen = [(start, unknown)], {(start, unknown)}
    for function, (position,) in pending:  # the list grows meanwhile
        for site in _callers(mapping, function):
            call = Term.at(site)
            given = [] if position is None else mapping.flow.callers.arguments(call, function, position)
            passed = mapping.held_or_open(given[0]) if given else None
            if passed and not isinstance(passed.model, Open):
                yield site, passed, True
                continue
            held = _bound(mapping, call) or passed
            if held is None:
                continue
            if not isinstance(held.model, Open):
                yield site, held, False
            elif (key := (nearest_node(site.enclosing), held.model)) not in seen:
                seen.add(key)
                pending.append(key)


def _callers(mapping: Mapping, function: Symbol) -> list[Site]:
    """The calls of a function, and of the methods that it overrides."""
    if function.kind not in FUNCTION_KINDS:
        return []
    owners = lineage(mapping.code, function.parent) if function.parent and function.kind == "method" else []
    same = [m for cls in owners[1:] for m in declared_members(cls) if m.definition.name == function.definition.name]
    return [site for one in (function, *same) for site in mapping.code.callers(one) if not mapping.code.is_test(site)]


def _bound(mapping: Mapping, call: Term) -> Held | None:
    """The model that a call's type arguments or receiver fix. It is open if the receiver belongs to `self`."""
    written, receiver = call.expression, receiver_of(call)
    for given in call.parts(written.type_arguments) if type(written) is ex.Call else ():
        if found := mapping.typed(mapping.flow.value(given)):
            return found
    if receiver is None:
        return None
    made = [given for origin in mapping.flow.origins(receiver) for given in origin.arguments()]
    if found := next(filter(None, map(partial(_model_of_owner, mapping), (receiver, *made))), None):
        return found
    owner = receiver.expression
    root = receiver.part(owner.owner).expression if type(owner) is ex.Member else owner
    return Held(Open(), Form.ROW) if type(root) in (ex.This, ex.Super, ex.ClassOf) else None


def _model_of_owner(mapping: Mapping, term: Term) -> Held | None:
    """The model that an object is, has as a type argument, or names in a class attribute such as `model = User`."""
    value = mapping.flow.value(term)
    value = value.instance if type(value) is ClassOf else value.receiver if type(value) is Super else value
    candidates = [mapping.held(term)]
    for one in alternatives(value):
        if isinstance(one, Instance | This) and not one.cls.unit.is_stub:
            bases = mapping.code.evaluator.ancestry.ancestors(one.cls)
            types = [given for base in (one, *bases) if not isinstance(base, This) for given in base.arguments]
            candidates += map(mapping.typed, types)
            fields = lineage_members(mapping.code, one.cls, *VARIABLE_KINDS)
            named = (mapping.held(v) for field in fields for v in values_of(field))
            candidates += [held for held in named if held and held.form is Form.CLASS]
    return next((held for held in candidates if held and not isinstance(held.model, Open)), None)
