"""Finds the node of a GraphQL field, and joins a resolver to it."""

import re
from collections import defaultdict

from extractors.paths import nearest
from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.framework import Scan
from pipeline.identity import Identity
from pipeline.resolve.program import Symbol

ROOTS = ("Query", "Mutation", "Subscription")
_FIELD_KINDS = ("field", "query", "mutation", "subscription")


def is_schema_file(path: str) -> bool:
    return path.lower().endswith((".graphql", ".graphqls", ".gql"))


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[^_])_(\w)", lambda found: found[1].upper(), name)


class Schema:
    """The fields and operations of the repository's `.graphql` files. Case and underscores do not count."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._fields: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        self._resolvers: dict[str, dict[str, list[Symbol]]] = defaultdict(dict)  # by field, then by type
        self.operations: dict[str, list[Identity]] = defaultdict(list)
        for path in sorted(filter(is_schema_file, scan.code.outlines)):
            for one in scan.code.outlines[path].definitions:
                if one.kind in _FIELD_KINDS:
                    owner = one.symbol.partition(".")[0] if one.kind == "field" else one.kind
                    self._fields[_key(owner, one.name)].append((path, one.symbol, one.kind))
                elif one.kind == "operation":
                    self.operations[one.name].append((path, one.symbol, one.kind))

    def has(self, owner: str, name: str) -> bool:
        return _key(owner, name) in self._fields

    def field(self, owner: str, name: str, at: Site) -> list[Identity]:
        """A field in the nearest schema files. A root field that none has is a node that all languages share."""
        if declared := self._fields.get(_key(owner, name)):
            return list(nearest(declared, at.unit.path, lambda identity: identity[0]))
        is_wanted = owner in ROOTS and (not self._scan.code.is_test(at) or owner in self.resolvers(name))
        return [self._scan.findings.shared(owner.lower(), f"{owner}.{name}")] if is_wanted else []

    def resolve(self, owner: str, name: str, resolver: Symbol, at: Site) -> None:
        """Records that the server runs a resolver for a field. A test's resolver is not that of the schema."""
        self._scan.findings.entry_point(resolver, "resolver")
        if not self._scan.code.is_test(at):
            self._resolvers[_key(owner, name)[1]].setdefault(owner, []).append(resolver)
            for field in self.field(owner, name, at):
                self._scan.findings.runs(field, resolver, at)

    def resolvers(self, name: str) -> dict[str, list[Symbol]]:
        """The resolvers of the fields with a name, by their type."""
        return self._resolvers.get(_key("", name)[1], {})


def _key(owner: str, name: str) -> tuple[str, str]:
    return owner.lower(), name.lower().replace("_", "")
