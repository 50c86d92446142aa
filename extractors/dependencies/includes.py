"""Finds the files that one of pip's requirements files includes. Discovery needs them before anything is extracted."""

import re

_INCLUDE = re.compile(r"""^[ \t]*(?:-([rc])|--(r)equirement|--(c)onstraint)[ \t=]*["']?([^\s"'#]+)""", re.MULTILINE)


def included(text: str, option: str) -> list[str]:
    """The paths after `-r` or `-c`, as the `option` says, each from the including file's folder."""
    return [found[4] for found in _INCLUDE.finditer(text) if option in found.groups()[:3]]
