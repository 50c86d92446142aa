"""Ranks the source sets of a Kotlin Multiplatform module, which each may declare the same name."""

import re
from functools import lru_cache

RANKS = 4
_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+?)(?:Main|(?:Unit|Instrumented|Host|Device)?Test)/")


@lru_cache(maxsize=100_000)
def _platform(path: str) -> str:
    found = _SOURCE_SET.search(path)
    return found[1] if found else "jvm"


def platform_rank(importer: str, path: str) -> int:
    """Code sees its own platform's `actual` declaration, or else the common `expect`, and never another platform's."""
    own, theirs = _platform(importer), _platform(path)
    return 0 if own == theirs else 1 if (own, theirs) == ("android", "jvm") else 2 if theirs == "common" else 3
