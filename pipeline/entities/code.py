"""Looks up the names that documents use for things in the code graph: people, services, symbols and files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.entities.phrases import name_key
from pipeline.entities.words import Kind
from pipeline.lake.connection import Connection
from pipeline.lake.statements import statement


class Node(NamedTuple):
    repo: str
    node_hash: str
    is_test: bool
    file: str | None  # its path, if it is a file


class Code:
    def __init__(self, connection: Connection, spellings: Iterable[str]) -> None:
        self._folders = {ref.repo: f"{ref.location}/" for ref in connection.catalog.refs}
        self.kinds = {name_key(repo): Kind.PROJECT for repo in self._folders}  # these three by `name_key`
        self.nodes = defaultdict[str, set[str]](set)
        self.full_names = defaultdict[str, set[str]](set)  # of the authors with a name or address
        for row in connection.query(statement("entities/lake_names")).rows:
            self._learn(*row)
        self._spelt = defaultdict[str, list[Node]](list)
        for spelling, *node in connection.query(
            statement("entities/spelt"), {"spellings": "\n".join(set(spellings))}
        ).rows:
            self._spelt[spelling].append(Node(*node))

    def _learn(self, kind: str, name: str, symbol: str, node_hash: str) -> None:
        if kind in ("service", "class"):
            self.kinds.setdefault(name_key(name), Kind.SYSTEM)
            if kind == "service":
                for spelling in (name, f"{name} service"):
                    self.nodes[name_key(spelling)].add(node_hash)
            return
        # An address, `@user`, `@org/team`, or GitHub's `123+user@...`.
        handle = symbol.lstrip("@").partition("@")[0].rpartition("+")[2]
        spellings = {
            "author": (name, handle),
            "team": (handle, f"{handle.rpartition('/')[2].removesuffix('team')} team"),
        }
        for key in filter(None, map(name_key, spellings.get(kind, (handle,)))):
            self.kinds.setdefault(key, Kind.PERSON)
            self.nodes[key].add(node_hash)
            if kind == "author":
                self.full_names[key].add(name)

    def meant(self, spelling: str, document: str) -> Node | None:
        """The one node that a spelling means in a document. The document's own repository is preferred, and tests come
        last.
        """
        found = self._spelt.get(spelling, [])
        found = [node for node in found if document.startswith(self._folders[node.repo])] or found
        found = [node for node in found if not node.is_test] or found
        return found[0] if len(found) == 1 else None
