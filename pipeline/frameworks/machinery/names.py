"""Respells names, and matches those that are only partly known."""

import glob
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from pipeline.dataflow.texts import Text, is_constant, spell


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def glob_of(text: Text) -> str:
    """A glob for the strings that a text may be."""
    return spell(text) if is_constant(text) else "".join(piece.text if piece.path else "*" for piece in text)


def fits_parts(name: str, parts: Iterable[str], separator: str = "/") -> bool:
    """Whether a name is the parts with any text but the separator between them.

    A regular expression would take exponential time for many parts, and `fnmatch` does not.
    """
    pattern = "*".join(map(glob.escape, parts))
    return (not separator or name.count(separator) == pattern.count(separator)) and fnmatchcase(name, pattern)
