"""Decides whether a call goes to the project's own server, or to another whose URL only looks the same.

Many servers have a `/login` or a `/users/{id}`. So a public host, and a prefix that only one side has, need evidence:
they name the project or the route's repository, or several different routes fit the calls that share them.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from pipeline.projects.members import Row
from pipeline.route_index import HOLE, Fit, is_public_host, segments

MIN_ROUTES = 3  # that must fit before a host or a prefix counts as the project's

Candidate = tuple[Fit, Row]

_USUAL_PREFIX = re.compile(r"_?apis?|rest|backend|server|gateway|proxy|bff|v\d+(\.\d+)*((alpha|beta)\d*)?")
_USUAL_NAMES = frozenset({"api", "app", "web", "www", "service", "svc", "server", "backend", "client", "frontend"})
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?")


class Servers:
    def __init__(self, project: str, calls: Sequence[tuple[Row, list[Candidate]]]) -> None:
        """Each call comes with the routes that fit its URL and method."""
        self._project = project
        self._called: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._fitted: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._routes: dict[Hashable, set[str]] = defaultdict(set)
        for call, candidates in calls:
            path = tuple(segments(call["url"]))
            request = call["method"], path
            for length in range(len(path) + 1):
                self._called[_origin(call), path[:length]].add(request)
            best = max((fit for fit, _ in candidates), default=None)
            for route, fit in ((route, fit) for fit, route in candidates if fit == best):
                for key in ((_origin(call), ()), _prefixes(call, fit, route)):
                    self._fitted[key].add(request)
                    self._routes[key].add(route["route_hash"])

    def is_own_host(self, call: Row, route: Row) -> bool:
        host = (call["host"] or "").lower()
        if not is_public_host(host) or any(self._names_us(label, route) for label in host.split(".")[:-1]):
            return True
        whole = _origin(call), ()
        return self._has_evidence(whole, self._called[whole])

    def is_own_prefix(self, call: Row, fit: Fit, route: Row) -> bool:
        key = origin, called, served, _ = _prefixes(call, fit, route)
        if called not in ((), (HOLE,)) and _is_one_server(call, route):
            return self._has_evidence(key, self._called[origin, called])  # a server knows its own URLs
        left = (segment for segment in (*called, *served) if segment != HOLE)
        if all(_USUAL_PREFIX.fullmatch(segment) or self._names_us(segment, route) for segment in left):
            return True
        return self._has_evidence(key, self._called[origin, called])

    def _has_evidence(self, key: Hashable, requests: set[Hashable]) -> bool:
        """Whether the evidence suffices: enough different routes fit, and they cover most of the requests."""
        fitted = len(self._fitted[key])
        return min(fitted, len(self._routes[key])) >= MIN_ROUTES and 2 * fitted > len(requests)

    def _names_us(self, text: str, route: Row) -> bool:
        """`orders` and `orders-service` both name the repository `orders-api`."""
        return bool(words := _words(text)) and words in (_words(self._project), _words(route["repo"]))


def _origin(call: Row) -> tuple[str, str | None]:
    return call["repo"], call["host"]


def _prefixes(call: Row, fit: Fit, route: Row) -> tuple[Hashable, tuple[str, ...], tuple[str, ...], str]:
    """The caller, the unmatched prefixes of the called and the served URL, and the serving repository."""
    called, served = (tuple(segments(row["url"])[: -fit.overlap or None]) for row in (call, route))
    return _origin(call), called, served, route["repo"]


def _is_one_server(call: Row, route: Row) -> bool:
    """Whether call and route are in one repository and one language, and the caller cannot be running in a browser."""
    suffixes = {posixpath.splitext(row["path"])[1] for row in (call, route)}
    return call["repo"] == route["repo"] and len(suffixes) == 1 and not _SCRIPT.fullmatch(suffixes.pop())


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", name.lower()) if word not in _USUAL_NAMES]
