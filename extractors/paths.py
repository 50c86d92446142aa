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


def joined(folder: str, *paths: str) -> str:
    """Join paths from a build file to a folder, giving a path from the repository's root. The root itself is empty."""
    path = posixpath.normpath(posixpath.join(folder, *(path.replace("\\", "/") for path in paths)))
    return "" if path == "." else path


def below(folder: str, path: str) -> str | None:
    """The path relative to the folder, or None if it is not inside it."""
    if not folder or path == folder:
        return path[len(folder) :]
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None


def nearest(candidates: Sequence[T], path: str, path_of: Callable[[T], str]) -> list[T]:
    """The candidates that have the longest leading part of their path in common with `path`."""
    if len(candidates) < 2:
        return list(candidates)
    own = path.split("/")
    shared = [len(posixpath.commonprefix([own, path_of(found).split("/")])) for found in candidates]
    most = max(shared)
    return [found for found, count in zip(candidates, shared, strict=True) if count == most]
