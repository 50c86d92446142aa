"""Collects the facts of a file that is not a program: its definitions, the keys that they offer, and their links."""

import hashlib
from collections.abc import Iterable

from extractors.facts import FILE, Definition, Facts, Key, Link, Offer
from extractors.source import Source
from extractors.text import MalformedError

MAX_SIGNATURE = 400
MAX_DOC = 2000
MAX_FACTS = 250_000  # for definitions and for links, since variables and aliases can multiply both


class Outline:
    """Adds to one file's facts, starting with the file's own node. Several extractors may add to the same facts."""

    def __init__(self, source: Source, facts: Facts) -> None:
        self.facts = facts
        self._lines = source.text.removesuffix("\n").split("\n")
        self._hashes: dict[tuple[int, int], str] = {}
        if not facts.definitions:
            facts.definitions.append(Definition("", "file", FILE, 1, len(self._lines)))
            facts.definitions[FILE].body_hash = hashlib.sha256(source.data).hexdigest()

    def define(
        self,
        kind: str,
        symbol: str,
        start_line: int,
        end_line: int,
        *,
        name: str | None = None,
        parent: int = FILE,
        signature: str = "",
        doc: str = "",
        keys: Iterable[Key] = (),
    ) -> int:
        """Add a node, and return its index. `signature` and `doc` are stored, so they must hold no secret."""
        if len(self.facts.definitions) > MAX_FACTS:  # the first is the file's own
            raise MalformedError(f"it gives over {MAX_FACTS:,} definitions")
        start_line = min(start_line, len(self._lines))
        end_line = max(start_line, min(end_line, len(self._lines)))
        definition = Definition(symbol if name is None else name, kind, parent, start_line, end_line, symbol=symbol)
        definition.signature, definition.doc = " ".join(signature.split())[:MAX_SIGNATURE], doc[:MAX_DOC]
        definition.body_hash = self._hash_of(start_line, end_line)
        self.facts.definitions.append(definition)
        index = len(self.facts.definitions) - 1
        self.offer(index, *keys)
        return index

    def _hash_of(self, start_line: int, end_line: int) -> str:
        """The hash of some lines. It is cached, since all definitions of a one-line file have the same lines."""
        if (start_line, end_line) not in self._hashes:
            text = "\n".join(self._lines[start_line - 1 : end_line])
            self._hashes[start_line, end_line] = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return self._hashes[start_line, end_line]

    def offer(self, definition: int, *keys: Key) -> None:
        self.facts.offers += [Offer(definition, key) for key in keys]

    def link(self, link: Link) -> None:
        if len(self.facts.links) >= MAX_FACTS:
            raise MalformedError(f"it gives over {MAX_FACTS:,} references")
        self.facts.links.append(link)

    def partial(self, reason: str) -> None:
        """Record that part of the file could not be read."""
        if self.facts.status == "indexed":
            self.facts.status, self.facts.reason = "partial", reason[:300]
