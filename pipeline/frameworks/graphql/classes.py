"""Reads the resolvers that are found by the names of a class's methods: Graphene's, gqlgen's and graphql-ruby's."""

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.graphql.decorators import root_or_name
from pipeline.frameworks.graphql.schema import Schema, camel_case
from pipeline.frameworks.machinery.conventions import members_named, run_members, subclasses_of
from pipeline.frameworks.machinery.framework import Scan

_GRAPHENE = r"graphene\w*(\.\w+)*\."
_MUTATES = "mutate|mutate_and_get_payload|perform_mutate"
_RUBY = r"GraphQL(\.|::)Schema(\.|::)"


def find_graphene(scan: Scan) -> None:
    schema = scan.shared(Schema)
    for cls in subclasses_of(scan, rf"{_GRAPHENE}\w*Mutation"):
        run_members(scan, cls, _MUTATES, "resolver")
    for cls in subclasses_of(scan, rf"{_GRAPHENE}(\w*ObjectType|Interface|Connection|Union)"):
        owner = root_or_name(cls)
        run_members(scan, cls, "get_node|get_queryset|is_type_of", "resolver")
        for member in members_named(scan, cls, r"\w+"):
            prefix, _, name = member.definition.name.partition("_")
            if prefix in ("resolve", "subscribe") and name:
                schema.resolve(owner, camel_case(name), member, Site.of(member))
            made = (value.receiver() for value in values_of(member) if value.method_name() == "Field")
            for mutation in (found for term in made for found in scan.flow.functions(term)):  # `add = Add.Field()`
                for method in members_named(scan, mutation, _MUTATES):
                    schema.resolve(owner, camel_case(member.definition.name), method, Site.of(member))


def find_gqlgen(scan: Scan) -> None:
    """gqlgen's `queryResolver.Todos` resolves `Query.todos`. The interface that says so is in generated code."""
    schema = scan.shared(Schema)
    for method in (symbol for unit in scan.code.units.values() for symbol in unit.symbols if symbol.kind == "method"):
        owner, _, name = method.definition.symbol.partition("Resolver.")
        if name and schema.has(owner, name):
            schema.resolve(owner, name, method, Site.of(method))


def find_ruby(scan: Scan) -> None:
    """`field :posts` is resolved by the method of that name, or by the class that it is given."""
    flow, schema = scan.flow, scan.shared(Schema)
    for cls in subclasses_of(scan, rf"{_RUBY}(Resolver|\w*Mutation|Subscription)"):
        run_members(scan, cls, r"resolve|subscribe|update|authorized\?|ready\?", "resolver")
    types = set(subclasses_of(scan, rf"{_RUBY}Object"))
    for site in (site for site in scan.code.named(["field"]) if site.enclosing.whole in types):
        call, cls = Term.at(site), site.enclosing.whole
        for name in flow.constants(call.argument(0)):
            given = flow.functions(call.argument(None, "resolver", "mutation", "subscription"))
            methods = [flow.member(one, "resolve") for one in given]
            own = flow.constants(call.argument(None, "resolver_method")) or [name]
            for method in filter(None, methods or [flow.member(cls, own[0])]):
                schema.resolve(root_or_name(cls), camel_case(name), method, site)
