"""Reads the host and path of a folded URL, leaving out credentials, the query string and the fragment."""

import re
from functools import lru_cache
from typing import NamedTuple

from pipeline.dataflow.texts import Text, spell

_KEPT_LENGTH = 500  # of a URL in the lake

_HOLE = r"\{[^{}/]*\}"
_ORIGIN = re.compile(
    rf"(?:(?:https?|{_HOLE}):)?//(?:[^/]*@)?(?P<host>[^/?#:]*)(?::(?:\d+|{_HOLE}))?(?=[/?#{{]|$)", re.I
)
_HOST = re.compile(rf"[\w.-]+|(?:[\w.-]|{_HOLE})+\.[\w-]+\.[a-z]+", re.I)  # also `{tenant}.example.com`
_SCHEME = re.compile(r"[a-z][\w+.-]*:", re.IGNORECASE)
_QUERY = re.compile(rf"[?#]|(?:{_HOLE})?&")
_BASE = re.compile(rf"(?:{_HOLE})+(?=/[^{{]|[a-z])")
_ONLY_A_BASE = re.compile(rf"(?:/|api\b|rest\b|v\d+\b|{_HOLE})*")
_GLUED = re.compile(r"(?<=[^\W_]|\})\{([^{}/]*)\}$")
_LAST_HOLE = re.compile(r"\{([^{}/]*)\}/?$")
_NAMES_A_PATH = re.compile(r"url|uri|path|endpoint|route|resource|href", re.IGNORECASE)
_NAMES_A_CHOICE = re.compile(r"(type|kind|action|entity|collection|operation)$", re.IGNORECASE)  # not an id
_NAMES_A_QUERY = re.compile(r"query|^qs?$|param|search|filter", re.IGNORECASE)


class Address(NamedTuple):
    url: str  # the path, such as `/users/{id}`; empty if too little is known
    host: str | None = None
    path: str | None = None  # the file in which the end of the URL is written
    is_open: bool = True  # a hole may stand for several segments, so a caller may know more
    is_relative: bool = False


@lru_cache(maxsize=4096)  # a wrapper gives the same texts for many of its callers
def read_address(text: Text) -> Address | None:
    """The address that a text spells, or None if it is not an HTTP address."""
    from extractors.masking.shapes import without_tokens  # slow to load, and most programs have no URL

    whole, start, host = spell(text).rstrip()[:_KEPT_LENGTH], 0, None
    if origin := _ORIGIN.match(whole):
        name = origin["host"]
        if "{" in name and whole.endswith("}") and "/" not in whole[origin.end() :]:  # as in `https://shop.test${path}`
            return Address("")
        start, host = origin.end(), name.lower() if _HOST.fullmatch(name) else None
    elif _SCHEME.match(whole):
        return None
    elif base := _BASE.match(whole):
        start = base.end()
    end = query.start() if (query := _QUERY.search(whole, start)) else len(whole)
    url, last = whole[start:end], _LAST_HOLE.search(whole, start, end)
    if re.search(r"\s", url) or not (url or start):
        return None
    if last and _ONLY_A_BASE.fullmatch(url) and not (start == 0 and re.fullmatch(f"/{_HOLE}", url)):
        return Address("")
    is_open = bool(last and _NAMES_A_PATH.search(last[1]))
    if glued := _GLUED.search(url):
        if is_open:
            return Address("")
        url, is_open = url[: glued.start()], not _NAMES_A_QUERY.search(glued[1])
    else:
        is_open = is_open or bool(last and _NAMES_A_CHOICE.search(last[1]))
    segments = [part for part in without_tokens(url).split("/") if part not in ("", ".")]
    plain = "/" + "/".join(segments) + "/" * bool(segments and url.endswith("/"))
    return Address(plain, host, _written_in(text, end), is_open, not start and not url.startswith("/"))


def without_bare(addresses: list[Address]) -> list[Address]:
    """Drops a path that is also there with a base, as both are after `url.startsWith("http") ? url : BASE + url`."""

    def extends(full: str, bare: str) -> bool:
        return full != bare and full.endswith(bare) and bool(_ONLY_A_BASE.fullmatch(full.removesuffix(bare)))

    return [one for one in addresses if one.host or not one.url or not any(extends(o.url, one.url) for o in addresses)]


def _written_in(text: Text, end: int) -> str | None:
    """The file of the last known piece of a text before the offset `end`."""
    path, at = None, 0
    for piece in text:
        if piece.path and (path is None or piece.text[: max(0, end - at)].strip("/")):
            path = piece.path
        at += len(spell((piece,)))
    return path
