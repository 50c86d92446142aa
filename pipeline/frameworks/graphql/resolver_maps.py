"""Reads JavaScript's resolvers that are kept in objects: resolver maps, root values and `GraphQLObjectType`."""

from collections.abc import Iterator
from itertools import islice

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.graphql.schema import ROOTS, Schema
from pipeline.frameworks.machinery.exports import properties_or_exports
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import Property, functions_of, literals_with, properties
from pipeline.resolve.program import Symbol

_SERVERS = r"(graphql|express-graphql|graphql-http|koa-graphql)[\w/-]*(\.\w+)?"


def find(scan: Scan) -> None:
    flow, schema = scan.flow, scan.shared(Schema)
    for literal in literals_with(scan.code, lambda name: name[:1].isupper()):
        types = [one for one in properties(flow, literal) if one.name[:1].isupper()]
        has_root = any(one.name in ROOTS for one in types)
        for owner, field in ((one.name, field) for one in types for field in _inner(flow, one)):
            if has_root or schema.has(owner, field.name) or field.name in ("__resolveType", "__resolveReference"):
                _resolve(scan, owner, field)
    for owner, field in _typed_fields(scan):
        _resolve(scan, owner, field)
    for call in map(Term.at, scan.code.matching(_SERVERS)):
        for field in (one for root in flow.select(call, "0.rootValue") for one in properties(flow, root)):
            _resolve(scan, "Mutation" if schema.has("Mutation", field.name) else "Query", field)
    for call in map(Term.at, scan.code.matching(r"graphql(/type)?\.GraphQLObjectType")):
        names = [name for term in flow.select(call, "0.name") for name in flow.constants(term)]
        for given in flow.select(call, "0.fields") if names else ():
            tables = [table for thunk in flow.functions(given) for table in values_of(thunk)] or [given]
            for field in (field for table in tables for field in properties(flow, table)):
                _resolve(scan, next((root for root in ROOTS if root in names[0]), names[0]), field)
    for call in map(Term.at, scan.code.matching(r"(@apollo/client|apollo-cache-inmemory)[\w/]*\.InMemoryCache")):
        policies = [one for given in flow.select(call, "0.typePolicies") for one in properties(flow, given)]
        for policy in islice(policies, BUDGET.items):  # the list grows meanwhile
            policies += _inner(flow, policy)
            if policy.symbol.kind == "method":
                scan.findings.entry_point(policy.symbol, "hook")


def _inner(flow: Dataflow, held: Property) -> Iterator[Property]:
    """The properties of an object, or the exports of a module that stands in its place."""
    return (one for value in held.values for one in properties_or_exports(flow, value))


def _typed_fields(scan: Scan) -> Iterator[tuple[str, Property]]:
    """The fields of the variables whose type is generated for one type of the schema, such as `QueryResolvers`."""
    for variable in (one for unit in scan.code.units.values() for one in unit.symbols if one.kind == "constant"):
        written = variable.unit.facts.expressions[variable.definition.type] if variable.definition.type else None
        name = ex.name_of(variable.unit.expressions[written.cls]) or "" if type(written) is ex.Instance else ""
        if name.endswith("Resolvers") and (owner := name.removesuffix("Resolvers")):
            fields = (field for value in values_of(variable) for field in properties(scan.flow, value))
            yield from ((owner, field) for field in fields if not field.name[:1].isupper())


def _resolve(scan: Scan, owner: str, field: Property) -> None:
    for resolver in _resolvers(scan.flow, field):
        scan.shared(Schema).resolve(owner, field.name, resolver, Site.of(field.symbol))


def _resolvers(flow: Dataflow, field: Property) -> list[Symbol]:
    """A field is given a function, or an object with the functions `resolve` and `subscribe`."""
    if options := list(_inner(flow, field)):
        return [found for one in options if one.name in ("resolve", "subscribe") for found in functions_of(flow, one)]
    return functions_of(flow, field)
