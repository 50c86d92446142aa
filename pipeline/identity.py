"""The hashes that identify things in a lake: lower-case hex SHA-256 over UTF-8 fields joined by NUL."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from pipeline.normal_form import normal_form

KEY_LENGTH = 20
Identity = tuple[str, str, str]  # a node's package, symbol and kind


def shared_identity(kind: str, symbol: str) -> Identity:
    """A node that belongs to no file, such as an environment variable: one for each name in a repository."""
    return f"shared:{kind}", symbol, kind


def digest(*fields: str) -> str:
    return hashlib.sha256("\0".join(fields).encode()).hexdigest()


def key(*fields: str) -> str:
    """A shortened digest, for the name of a build or layer."""
    return digest(*fields)[:KEY_LENGTH]


def code_version(files: Iterable[Path]) -> str:
    """Hash the code that makes a layer. It serves as the version, so nobody has to remember to raise a number."""
    return code_key((file.name, file.read_bytes()) for file in sorted(files))


def code_key(files: Iterable[tuple[str, bytes]]) -> str:
    """Hash files by name and content. The comments, docstrings and layout of Python files do not count."""
    contents = ((name, normal_form(data) if name.endswith(".py") else data) for name, data in files)
    return key(*(f"{name} {hashlib.sha256(data).hexdigest()}" for name, data in contents))
