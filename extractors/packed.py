"""A file's facts in, the same as bytes out: the form in which they leave a worker and rest in the cache.

Each reader unpacks only what it needs, since making the objects costs more than most readers do with them.
"""

import zlib

from msgspec import Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from extractors.facts import Definition, Facts

_DEFINITIONS, _FACTS = Decoder(list[Definition]), Decoder(Facts)


class Packed(Struct, array_like=True, frozen=True, gc=False):
    status: str
    reason: str | None
    format: str | None
    is_program: bool
    question_count: int
    sites: bytes
    _definitions: bytes
    _rest: bytes
    _checksum: int

    @classmethod
    def of(cls, facts: Facts) -> "Packed":
        parts = facts.sites, encode(facts.definitions), encode(replace(facts, definitions=[], sites=b""))
        head = facts.status, facts.reason, facts.format, bool(facts.expressions), len(facts.questions)
        return cls(*head, *parts, _checksum(*parts))

    def is_intact(self) -> bool:
        return self._checksum == _checksum(self.sites, self._definitions, self._rest)

    def definitions(self) -> list[Definition]:
        return _DEFINITIONS.decode(self._definitions)

    def unpack(self) -> Facts:
        facts = _FACTS.decode(self._rest)
        facts.definitions, facts.sites = self.definitions(), self.sites
        return facts


def _checksum(sites: bytes, definitions: bytes, rest: bytes) -> int:
    return zlib.crc32(rest, zlib.crc32(definitions, zlib.crc32(sites)))
