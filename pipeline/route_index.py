"""Finds the routes that a called URL can reach, and how well each fits.

Either side may lack a prefix, such as a client's base URL or a gateway's mount, so URLs are compared from their ends.
"""

import ipaddress
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
HOLE = "{}"
MAX_CANDIDATES = 20  # routes that are listed for one request
_PARAMETER = re.compile(r"\{[^{}]*\}")
_PRIVATE_HOST = re.compile(r"[^.]*|.*\.(local|localhost|localdomain|internal|svc|lan|consul|home\.arpa)")


class Fit(NamedTuple):
    """How well a route fits a URL. A greater one is better."""

    is_exact: bool
    overlap: int  # in segments
    literal: tuple[bool, ...]  # for each of them, whether both sides spell it
    is_whole: bool  # neither side has a prefix left over

    @property
    def name(self) -> str:
        return "exact" if self.is_exact else "parameter" if self.is_whole else "tail"


def segments(url: str) -> list[str]:
    return [segment for segment in _PARAMETER.sub(HOLE, url.lower()).split("/") if segment]


def are_one_route(rows: Sequence[Mapping[str, Any]], *, route: str, handler: str) -> bool:
    """Whether rows of `routes` are of one route, or of one handler's spellings of a URL, as `/orders` and `/orders/`.

    `route` and `handler` name the columns that identify the two.
    """
    handlers = {(row[handler], row["handler_start_line"], *segments(row["url"])) for row in rows}
    return 1 in (len(handlers), len({row[route] for row in rows}))


def is_public_host(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_global
    except ValueError:
        return not _PRIVATE_HOST.fullmatch(host or "")


class _Tail(Generic[T]):
    """The routes that end in the same segments."""

    def __init__(self) -> None:
        self.literals: dict[str, _Tail[T]] = {}
        self.patterns: dict[str, _Tail[T]] = {}
        self.whole: list[T] = []
        self.prefixed: list[T] = []  # routes with more segments in front, all literal, which may be a mount point

    def before(self, called: str) -> Iterator[tuple["_Tail[T]", bool, bool]]:
        """The tails that are one segment longer and accept `called`, with whether it matched literally and exactly."""
        # A hole that is glued to the end, as in `/orders{query}`, may be empty.
        for spelling in dict.fromkeys((called, called.removesuffix(HOLE))):
            if spelling in self.literals:
                yield self.literals[spelling], True, spelling == called
        for pattern, tail in self.patterns.items():
            if pattern == called or _fills(called, pattern):
                yield tail, pattern != HOLE, pattern == called


def _fills(called: str, pattern: str) -> bool:
    start, *_, end = pattern.split(HOLE)
    return called.startswith(start) and called.endswith(end) and len(called) > len(start) + len(end)


class RouteIndex(Generic[T]):
    def __init__(self) -> None:
        self._root: _Tail[T] = _Tail()

    def add(self, url: str, route: T) -> None:
        tail, left = self._root, segments(url)
        while left:
            segment = left.pop()
            tail = (tail.patterns if HOLE in segment else tail.literals).setdefault(segment, _Tail())
            if left and not any(HOLE in earlier for earlier in left):
                tail.prefixed.append(route)
        tail.whole.append(route)

    def fitting(self, url: str) -> Iterator[tuple[Fit, T]]:
        called = segments(url)
        if not called:
            yield from ((Fit(True, 0, (), True), route) for route in self._root.whole)
        base = 1 if called[:1] == [HOLE] else 0  # a hole at the start may be the base URL
        reached: list[tuple[_Tail[T], tuple[bool, ...], bool]] = [(self._root, (), True)]
        for left in reversed(range(len(called))):
            reached = [
                (longer, (spelled, *literal), same and all_same)
                for tail, literal, all_same in reached
                for longer, spelled, same in tail.before(called[left])
            ]
            for tail, literal, all_same in reached:
                if not any(literal) or any(HOLE in earlier for earlier in called[base:left]):
                    continue
                whole = Fit(all_same and not left, len(literal), literal, not left)
                yield from ((whole, route) for route in tail.whole)
                if left <= base:
                    yield from ((Fit(False, len(literal), literal, False), route) for route in tail.prefixed)
