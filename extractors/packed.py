"""Packs a file's facts into bytes, for sending from a worker and for the cache.

The parts are packed separately, so that a reader unpacks only what it needs. Creating the objects costs more than most
readers' work with them.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from extractors.expressions import Expression
from extractors.facts import Definition, Facts

_DEFINITIONS, _EXPRESSIONS, _FACTS = Decoder(list[Definition]), Decoder(list[Expression]), Decoder(Facts)


class Packed(Struct, array_like=True, frozen=True, gc=False):
    status: str
    reason: str | None
    format: str | None
    expression_count: int
    reference_count: int
    sites: bytes
    expressions: bytes  # MessagePack, so a name can be searched for without unpacking
    bodies: bytes  # compressed lines of start line, end line, kind, names, comments and messages, parted by tabs
    dependencies: bytes  # see `extractors.dependencies`
    _definitions: bytes
    _rest: bytes

    @classmethod
    def of(cls, facts: Facts) -> "Packed":
        rest = replace(facts, definitions=[], expressions=[], sites=b"", bodies=[], dependencies=b"")
        parts = facts.sites, encode(facts.expressions), _packed_bodies(facts), facts.dependencies
        head = facts.status, facts.reason, facts.format, len(facts.expressions), len(facts.references)
        return cls(*head, *parts, encode(facts.definitions), encode(rest))

    @property
    def is_program(self) -> bool:
        return self.expression_count > 0

    def definitions(self) -> list[Definition]:
        return _DEFINITIONS.decode(self._definitions)

    def unpack(self) -> Facts:
        facts = _FACTS.decode(self._rest)
        facts.definitions, facts.sites = self.definitions(), self.sites
        facts.expressions = _Expressions(self)
        return facts


def may_mention(facts: Facts, text: str) -> bool:
    """False if no expression holds the text. That is found out without unpacking them."""
    expressions = facts.expressions
    return not isinstance(expressions, _Expressions) or text.encode() in expressions.packed.expressions


def _packed_bodies(facts: Facts) -> bytes:
    rows = [
        f"{one.start_line}\t{one.end_line}\t{one.kind}\t{body.names}\t{body.comments}\t{body.messages}"
        for body in facts.bodies
        if body.names or body.comments or body.messages
        for one in [facts.definitions[body.definition]]
    ]
    return zlib.compress("\n".join(rows).encode(errors="replace"), 1) if rows else b""


class _Expressions(Sequence[Expression]):
    """Unpacks the expressions on first use. They are half of all facts, and an incremental run needs few of them."""

    def __init__(self, packed: Packed) -> None:
        self.packed = packed

    @cached_property
    def _items(self) -> list[Expression]:
        return _EXPRESSIONS.decode(self.packed.expressions)

    def __len__(self) -> int:
        return self.packed.expression_count

    def __iter__(self) -> Iterator[Expression]:
        return iter(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]
