"""Matches paths against the wildcard patterns of build files. It never backtracks, so no pattern can make it slow."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"(?:^|(?<=/))\*\*/|\*+|\?|[^*?]+")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 64


def matches(pattern: str, path: str, *, optional_folders: bool = True) -> bool:
    """Whether a glob matches the whole path. `*` and `?` stay within a name, and `**` crosses folders.

    With `optional_folders`, `a/**/b` also matches `a/b`.
    """
    for literal in _literals(pattern):  # most paths are ruled out here
        if literal not in path:
            return False
    ends = {0}  # the offsets in the path that the pattern so far can reach
    for token in _tokens(pattern):
        first = min(ends)
        if token == "**/":
            after_slashes = {at + 1 for at in range(first, len(path)) if path[at] == "/"}
            ends = after_slashes | ends if optional_folders else after_slashes
        elif token.startswith("**"):
            ends = set(range(first, len(path) + 1))
        elif token == "*":
            for at in range(first, len(path)):
                if at in ends and path[at] != "/":
                    ends.add(at + 1)
        elif token == "?":
            ends = {at + 1 for at in ends if path[at : at + 1] not in ("", "/")}
        else:
            ends = {at + len(token) for at in ends if path.startswith(token, at)}
        if not ends:
            return False
    return len(path) in ends


@lru_cache(maxsize=4096)
def _tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(pattern)


@lru_cache(maxsize=4096)
def _literals(pattern: str) -> list[str]:
    return [token for token in _tokens(pattern) if token[0] not in "*?"]


def without_braces(pattern: str) -> list[str]:
    """Expand `{apps,libs}/*` to `apps/*` and `libs/*`."""
    done, pending = list[str](), [pattern]
    while pending and len(done) + len(pending) <= _MAX_ALTERNATIVES:
        current = pending.pop()
        if braces := _BRACES.search(current):
            pending += [current[: braces.start()] + one + current[braces.end() :] for one in braces[1].split(",")]
        else:
            done.append(current)
    return done
