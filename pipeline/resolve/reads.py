"""Names what a resolution reads, so that a later run can tell whether an edit has touched it.

A *read* is a string. Looking up `add` in the class `Cart` reads `Cart` and `add`. Looking up a file's own name reads
the file's path and the name, and looking up a module's member reads the module's key and the name. A lookup that finds
nothing reads the same, so a new definition is noticed too.

A *change* is a pair of such strings, and it affects a file that has read both. A change to all that a string stands for
has that string twice. Reads are not kept in pairs because a lookup searches many scopes for one name. Two things may
have the same string, which can only make a change affect more files.
"""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from msgspec import Struct

Change = tuple[str, str]

WILDCARDS = "<wildcards>"  # the graph of wildcard imports
BASES = "<bases>"  # the list of all classes that have bases

_MIN_LIMIT = 2000
_LIMIT_FOR_A_LOOKUP = 50


def all_names(key: str) -> str:
    """The list of the names in a scope or module."""
    return f"<names of> {key}"


def methods_named(name: str) -> str:
    return f"<methods named> {name}"


def namesakes_of(name: str) -> str:
    """Only the summary of the methods of a name, where `methods_named` stands for their list."""
    return f"<namesakes of> {name}"


def spellings_of(lowercase: str) -> str:
    """The ways in which functions and types spell a name, where its case does not matter."""
    return f"<spellings of> {lowercase}"


def declarers_of(name: str) -> str:
    """The modules and classes from which a wildcard import may bring the name."""
    return f"<declarers of> {name}"


def namespaces_in(path: str) -> str:
    return f"<namespaces in> {path}"


def content_of(path: str) -> str:
    """Everything in a file."""
    return f"<content of> {path}"


class Traced(Struct, eq=False, gc=False):
    """A memoised value with what was read to compute it. Whatever uses the value has read all that too."""

    value: object = None
    reads: "tuple[str | Traced, ...]" = ()


def packed(reads: "set[str | Traced]", lookups: int) -> bytes | None:
    """The hashes of all strings that some lookups have read, or None if they are too many for that number of lookups.

    The limit keeps the work linear where every file depends on a long chain of others.
    """
    seen, level, limit = reads.copy(), reads, _MIN_LIMIT + _LIMIT_FOR_A_LOOKUP * lookups
    while level:
        level = set[str | Traced]().union(*[one.reads for one in level if type(one) is Traced]) - seen
        seen |= level
        if len(seen) > limit:
            return None
    return array("I", [_hash(one) for one in seen if type(one) is str]).tobytes()


class Changes:
    def __init__(self, changes: Iterable[Change]) -> None:
        self._partners: dict[int, set[int]] = defaultdict(set)
        for first, second in changes:
            self._partners[_hash(first)].add(_hash(second))
        self._firsts = set(self._partners)

    def affect(self, reads: bytes | None) -> bool:
        """Whether any change touches the `packed` reads. Reads that were too many to keep are touched by all."""
        if reads is None or not self._firsts:
            return bool(self._firsts)
        hashes = set(memoryview(reads).cast("I"))
        return any(not hashes.isdisjoint(self._partners[first]) for first in hashes & self._firsts)


@cache
def _hash(read: str) -> int:
    return zlib.crc32(read.encode(errors="surrogatepass"))
