"""The limits that make every search end, on generated and hostile code too."""

from typing import Final

from msgspec import Struct


class Budget(Struct, frozen=True):
    """What lies beyond a limit is treated as unknown."""

    steps: int = 5000  # expressions visited for one query
    recursion: int = 512  # queries that wait for one another; each takes several of the resolver's stack frames
    nesting: int = 32  # lists in lists, routers in routers, blocks in blocks
    string_nesting: int = 12  # strings that are made of other strings
    wrappers: int = 4  # functions that only pass a value on, one inside the other
    assumptions: int = 6  # those and receivers together, once a receiver is assumed
    contexts: int = 20_000  # choices of callers under which one site is read
    callers: int = 200  # calls of one function that an object is tracked into
    items: int = 2000  # of one list
    alternatives: int = 16  # texts that one expression may fold to
    pieces: int = 200  # of one text
    paths: int = 32  # that one route pattern expands to
    prefixes: int = 64  # under which one router is served
    declarations: int = 100_000  # read from one table of routes


BUDGET: Final = Budget()
