"""Compares and takes apart paths. They are relative to the repository's root and always use `/`."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def folders_above(path: str) -> Iterator[str]:
    """Each folder that holds the path, innermost first; the root is the empty string."""
    while path := path.rpartition("/")[0]:
        yield path
    yield ""


def nearest(candidates: Sequence[T], path: str, path_of: Callable[[T], str]) -> list[T]:
    """The candidates that have the longest leading part of their path in common with `path`."""
    if len(candidates) < 2:
        return list(candidates)
    own = path.split("/")
    shared = [len(posixpath.commonprefix([own, path_of(found).split("/")])) for found in candidates]
    most = max(shared)
    return [found for found, count in zip(candidates, shared, strict=True) if count == most]
