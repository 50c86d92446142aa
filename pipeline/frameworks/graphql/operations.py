"""Leads a client's code to the fields that its operations select."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.graphql.schema import ROOTS, Schema
from pipeline.frameworks.machinery.findings import candidate
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import literals_with, properties
from pipeline.identity import Identity
from pipeline.resolve.rows import is_node, nearest_node

_OPERATION = re.compile(r"\s*(?:#graphql|query\b|mutation\b|subscription\b|\{)")
# What GraphQL Code Generator names after an operation. Its output is not indexed.
_GENERATED = ("use{}Query", "use{}LazyQuery", "use{}SuspenseQuery", "use{}Mutation", "use{}Subscription", "{}Document")


def find(scan: Scan) -> None:
    schema = scan.shared(Schema)
    targets: dict[str, list[Identity]] = defaultdict(list, {name: list(of) for name, of in schema.operations.items()})
    for site, document in _documents(scan):
        for operation, root, name in (one for text in scan.flow.constants(document) for one in _selected(text)):
            for field in schema.field(root, name, site) if root else ():
                scan.findings.link(site, field, "references")
                targets[operation].append(field)
            if not root:
                _link_inner(scan, site, name)
    generated = {form.format(name[:1].upper() + name[1:]): name for name in targets if name for form in _GENERATED}
    for spelling, operation in generated.items():
        for site in _uses(scan, spelling):
            for target in targets[operation]:
                scan.findings.link(site, target, "references")


def _uses(scan: Scan, name: str) -> Iterator[Site]:
    return scan.code.named([name], Role.READ if name.endswith("Document") else Role.CALL)


def _documents(scan: Scan) -> Iterator[tuple[Site, Term | None]]:
    """The text in `gql` or `graphql`, and the `query` of a request's body."""
    for site in scan.code.named(["gql", "graphql"]):
        call = Term.at(site)
        holders = [one for one in call.holders() if is_node(one)] if site.enclosing.kind == "file" else []
        yield site._replace(enclosing=holders[0]) if holders else site, call.argument(0)
    for literal in literals_with(scan.code, "query".__eq__):
        for held in (one for one in properties(scan.flow, literal) if one.name == "query"):
            for value in held.values:
                if any(map(_OPERATION.match, scan.flow.constants(value))):
                    yield Site.of(held.symbol)._replace(enclosing=nearest_node(held.symbol)), value


def _link_inner(scan: Scan, site: Site, name: str) -> None:
    """A field below the root is known only by its name, so several types may have a resolver for it."""
    by_type = [found for owner, found in scan.shared(Schema).resolvers(name).items() if owner not in ROOTS]
    if len(by_type) > 1:
        candidates = [candidate(one) for found in by_type for one in found]
        scan.findings.unresolved(site, name, "references", "ambiguous", candidates)
    elif by_type:
        for resolver in by_type[0]:
            scan.findings.runs(site.enclosing, resolver, site)


def _selected(text: str) -> Iterator[tuple[str, str, str]]:
    """Each field that is selected, after its operation's name and its root type. Below the root, those are empty."""
    from graphql import GraphQLSyntaxError, parse  # slow to load, and most programs have no operation
    from graphql.language import ast

    try:
        definitions = parse(text, no_location=True).definitions
    except (GraphQLSyntaxError, RecursionError):
        return
    pending = [("", "", one.selection_set) for one in definitions if isinstance(one, ast.FragmentDefinitionNode)]
    for one in (one for one in definitions if isinstance(one, ast.OperationDefinitionNode)):
        pending.append((one.name.value if one.name else "", one.operation.value.title(), one.selection_set))
    for operation, root, selected in pending:  # the list grows meanwhile
        for field in selected.selections:
            if isinstance(field, ast.InlineFragmentNode):
                pending.append((operation, root, field.selection_set))
            elif isinstance(field, ast.FieldNode) and not field.name.value.startswith("__"):
                yield operation, root, field.name.value
                pending += [("", "", field.selection_set)] if field.selection_set else []
