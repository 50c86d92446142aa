"""Leads a client's code to the root fields that its operations select."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.graphql.schema import Schema
from pipeline.frameworks.machinery.framework import Scan
from pipeline.identity import Identity
from pipeline.resolve.rows import is_node

# What GraphQL Code Generator names after an operation. Its output is not indexed.
_GENERATED = ("use{}Query", "use{}LazyQuery", "use{}SuspenseQuery", "use{}Mutation", "use{}Subscription", "{}Document")


def find(scan: Scan) -> None:
    schema = scan.shared(Schema)
    targets: dict[str, list[Identity]] = defaultdict(list, {name: list(of) for name, of in schema.operations.items()})
    for site in scan.code.named(["gql", "graphql"]):
        call = Term.at(site)
        holders = [one for one in call.holders() if is_node(one)] if site.enclosing.kind == "file" else []
        at = site._replace(enclosing=holders[0]) if holders else site
        for operation, root, name in (one for text in scan.flow.constants(call.argument(0)) for one in _selected(text)):
            for field in schema.field(root, name, site):
                scan.findings.link(at, field, "references")
                targets[operation].append(field)
    generated = {form.format(name[:1].upper() + name[1:]): name for name in targets if name for form in _GENERATED}
    for spelling, operation in generated.items():
        for site in _uses(scan, spelling):
            for target in targets[operation]:
                scan.findings.link(site, target, "references")


def _uses(scan: Scan, name: str) -> Iterator[Site]:
    return scan.code.named([name], Role.READ if name.endswith("Document") else Role.CALL)


def _selected(text: str) -> Iterator[tuple[str, str, str]]:
    """Each operation's name and root type, with each field that it selects of that type."""
    from graphql import GraphQLSyntaxError, parse  # slow to load, and most programs have no operation
    from graphql.language import ast

    try:
        definitions = parse(text, no_location=True).definitions
    except (GraphQLSyntaxError, RecursionError):
        return
    for one in (one for one in definitions if isinstance(one, ast.OperationDefinitionNode)):
        for field in one.selection_set.selections:
            if isinstance(field, ast.FieldNode) and not field.name.value.startswith("__"):
                yield one.name.value if one.name else "", one.operation.value.title(), field.name.value
