"""Links a container or function to its environment variables, image and hosts. No variable's value is stored."""

import hashlib
import re
from collections.abc import Iterator

from extractors.facts import Link
from extractors.infra.outline import Outline

_HOST = r"[A-Za-z0-9_.-]++"
_ADDRESS = re.compile(rf"(?:[\w+:.-]+?://+(?:[^/@\s]*+@)?({_HOST})|({_HOST}):\d++(?=/|$))")
_NAMES_A_HOST = re.compile(r"(?:host|hostname|addr|address|server|endpoint)s?$", re.IGNORECASE)
_DEFAULT = re.compile(r"\$\{\w+:?-([^${}]*)\}")


def set_variable(outline: Outline, owner: int, name: str, line: int) -> None:
    if re.fullmatch(r"[\w.:-]+", name):
        outline.link(Link(owner, "configures", line, name, otherwise=("env_var", name)))


def use_image(outline: Outline, owner: int, reference: str, line: int, edge_type: str = "depends_on") -> None:
    """Link to an image, without its tag or digest. An image whose name is computed gets no node."""
    name = re.sub(r":[^/]*$", "", with_defaults(reference).partition("@")[0])
    if re.fullmatch(r"[\w./:-]+", name):
        outline.link(Link(owner, edge_type, line, name, otherwise=("image", name)))


def with_defaults(text: str) -> str:
    """Replace each `${NAME:-default}` with its default."""
    return _DEFAULT.sub(r"\1", text)


def hosts(variable: str, value: str) -> Iterator[str]:
    """The hosts that a value names: in URLs, before a port, or alone if the variable's name says so."""
    for part in map(str.strip, with_defaults(value).split(",")):
        if address := _ADDRESS.match(part):
            yield address[1] or address[2]
        elif _NAMES_A_HOST.search(variable) and re.fullmatch(_HOST, part):
            yield part


def host_digest(host: str) -> str:
    """A hash to use in keys instead of the host, since a host is part of a variable's value."""
    return hashlib.sha256(host.lower().encode(errors="replace")).hexdigest()[:16]
