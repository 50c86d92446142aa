"""Reads the resolvers that a decorator or annotation marks."""

from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, Role
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.graphql.schema import ROOTS, Schema, camel_case
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import type_name


class _Mark(NamedTuple):
    names: str  # a pattern for the plain external names; one that spells a root type marks a field of that type
    field: str  # the selector for the field's name, which is otherwise that of the function
    owner: str = ""  # the selector for the type's name, in the mark or in one on the class


_MARKS = (
    _Mark(
        r"(@nestjs/graphql|type-graphql)\.(Query|Mutation|Subscription|Resolve(Field|Reference)|FieldResolver)",
        "-1.name 0",
    ),
    _Mark(
        r"org\.springframework\.graphql\..*\.(Query|Mutation|Subscription|Schema|Batch)Mapping",
        "field name value 0",
        "typeName",
    ),
    _Mark(r"com\.netflix\.graphql\.dgs\.Dgs(Query|Mutation|Subscription|Data)", "field", "parentType"),
    _Mark(r"strawberry(_django|\.\w+)?\.(field|mutation|subscription)", "name"),
    _Mark(r"ariadne\.(\w+\.)*\w+Type\.(field|source)", "0", "^.0"),
)


def find(scan: Scan) -> None:
    flow = scan.flow
    for mark in _MARKS:
        for site in scan.code.matching(mark.names, Role.DECORATOR):
            term, resolver = Term.at(site), site.enclosing
            names = _texts(flow, term, mark.field) or [camel_case(resolver.definition.name)]
            scan.shared(Schema).resolve(_owner(flow, term, mark, resolver), names[0], resolver, site)


def _texts(flow: Dataflow, mark: Term, selector: str) -> list[str]:
    return [text for term in flow.select(mark, selector) for text in flow.constants(term)]


def _owner(flow: Dataflow, term: Term, mark: _Mark, resolver: Symbol) -> str:
    """The type that a field belongs to, by the mark, or by the resolver's class or first parameter."""
    spelled = " ".join(".".join(name.split(".")[-2:]) for name in flow.callee_names(term)).lower()
    if given := _texts(flow, term, mark.owner) or [root for root in ROOTS if root.lower() in spelled]:
        return given[0]
    cls = resolver.parent if resolver.parent and resolver.parent.kind in CLASS_KINDS else None
    for outer in decorators_of(cls) if cls else ():
        if outer.called_name() == "Resolver" and (first := outer.argument(0)):  # `@Resolver(() => User)`
            returned = [value.expression for thunk in flow.functions(first) for value in values_of(thunk)]
            given = flow.constants(first) or [ex.name_of(one) or "" for one in returned or [first.expression]]
        if given := given or _texts(flow, outer, mark.owner):
            return given[0]
    if mark.owner and (parameters := resolver.definition.parameters):
        return type_name(flow.value(Term(resolver.unit, parameters[0].type))) or ""
    return root_or_name(cls) if cls else ""


def root_or_name(cls: Symbol) -> str:
    """The type of a class. A root type is often put together from classes such as `UserQuery`."""
    name = cls.definition.name.removesuffix("Type")
    return next((root for root in ROOTS if name.endswith((root, f"{root}s", f"{root[:-1]}ies"))), name)
