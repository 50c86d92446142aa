"""Finds the files that a requirements file includes."""

import posixpath

from extractors.paths import joined
from pipeline.sources.tree import Tree


def requirements_of(tree: Tree, path: str) -> list[str]:
    from extractors.dependencies.includes import included
    from extractors.text import NotSourceError, decode

    try:
        text = decode(tree.read(path))
    except (OSError, NotSourceError):  # extraction reports it
        return []
    return [joined(posixpath.dirname(path), each) for each in included(text, "r")]
