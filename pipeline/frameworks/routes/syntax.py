"""How each framework spells a path, and how it joins a path to a prefix.

The same text means different things: `/jobs/:id` has a parameter in Express and none in FastAPI, and `/` under
`/jobs` is `/jobs/` in Flask but `/jobs` in Axum. A `Syntax` turns a route's prefixes and path into URLs in which
every parameter is `{name}`. What is optional is kept, and a wildcard without a name stays `*`.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import islice, product
from typing import NamedTuple

from pipeline.frameworks.routes.regexes import HOLE, HOLE_END, HOLE_START, MAX_PATHS, regex_paths, unescaped
from pipeline.frameworks.strings import Text

Reader = Callable[[str], list[str]]

_HOLES = str.maketrans({HOLE_START: "{", HOLE_END: "}"})
_IN_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"  # a constraint may count, as `\d{3}` and `\d{{3}}` do
_IN_PARENTHESES = r"\((?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)"
_NAME = r"[^\W\d]\w*"
_ESCAPE = r"\\(?P<text>.)"


def spell_path(text: Text) -> str:
    """Marks the holes, which `Syntax.urls` writes as `{name}`."""
    return "".join(piece.text if piece.path else _parameter(piece.text) for piece in text)


def _parameter(name: str) -> str:
    return f"{HOLE_START}{name}{HOLE_END}"


# Parameters


def _replaced(pattern: str, path: str) -> list[str]:
    """In the pattern, a group whose name starts with `text` is plain text, and any other is a parameter's name."""

    def replace(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return ""
        written = found[found.lastgroup]
        return written if found.lastgroup.startswith("text") else _parameter(written or "value")

    return [re.sub(f"(?P<text_of_hole>{HOLE})|{pattern}", replace, unescaped(path))]


def _reader(pattern: str) -> Reader:
    return partial(_replaced, pattern)


_BRACED = rf"\{{\s*\**(?P<braced>[\w-]*){_IN_BRACES}\}}"  # {id}, {id:int}, {id?}, {*rest}, {rest...}
_DOUBLED = r"(?P<text_open>\{)\{|(?P<text_close>\})\}"
_TO_SLASH = rf"[^/\\{HOLE_START}]+"

_braces = _reader(_BRACED)
_aspnet = _reader(rf"^~(?=/)|{_DOUBLED}|{_BRACED}")
_actix = _reader(rf"{_BRACED}\*?")
_axum = _reader(rf"{_DOUBLED}|{_BRACED}|(?<![^/])[:*](?P<name>{_TO_SLASH})")  # 0.8, and before it
_gin = _reader(rf"{_ESCAPE}|[:*](?P<name>{_TO_SLASH})")
_echo = _reader(rf"{_ESCAPE}|:(?P<name>{_TO_SLASH})")
_fastify = _reader(rf"(?P<text>:):|:(?P<name>\w+)(?:{_IN_PARENTHESES})?\??")
_hono = _reader(rf":(?P<name>[^/{{}}?{HOLE_START}]+)(?:\{{{_IN_BRACES}\}})?\??")
_rails = _reader(rf"{_ESCAPE}|\(\.:format\)|[()]|[:*](?P<name>\w+)")
_rocket = _reader(r"<(?P<name>\w+)(?:\.\.)?>")
_werkzeug = _reader(r"<(?:\w+(?:\(.*?\))?:)?(?P<name>\w+)>")
django_paths = _reader(r"<(?:[^<>:]+:)?(?P<name>\w+)>")
next_paths = _reader(r"\[\[?(?:\.\.\.)?(?P<name>[^\[\]/]+)\]\]?")

_EXPRESS_TOKEN = re.compile(
    rf"""(?P<kept>{HOLE}|\\.|\[[^\[\]]*\]|\(\?:)|(?P<colon>::)|(?P<wildcard>\(\.\*\)|\.\*(?![\w"])|\*(?![\w"]))"""
    rf"""|(?::|(?<!\w)\*)(?:"(?P<quoted>[^"]+)"|(?P<name>[\w$]+))(?:{_IN_PARENTHESES})?[*+]?|(?P<group>[{{}}])|[*.$]"""
)
_SINATRA_TOKEN = re.compile(
    rf"(?P<kept>{HOLE}|\\.)|[:*](?P<name>{_NAME})|\{{\+?(?P<quoted>\w+)\}}|(?P<wildcard>\*)|[.$^+\[\]]"
)


def _grouped(tokens: re.Pattern[str], path: str) -> list[str]:
    """For paths that have groups, `|` and `?` as a regular expression has."""

    def as_regex(found: re.Match[str]) -> str:
        if found.lastgroup in ("name", "quoted"):
            return _parameter(found[found.lastgroup])
        spellings = {"kept": found[0], "colon": ":", "wildcard": r"\*", "group": ""}
        return spellings.get(found.lastgroup or "", f"\\{found[0]}")

    return regex_paths(tokens.sub(as_regex, unescaped(path)), captures=False)


express_paths: Reader = partial(_grouped, _EXPRESS_TOKEN)  # of versions 4 and 5
sinatra_paths: Reader = partial(_grouped, _SINATRA_TOKEN)


def react_router_paths(path: str) -> list[str]:
    """A parameter that is a whole segment may have hyphens in its name. Before version 6, paths were Express's."""
    return express_paths(re.sub(r"(?<![^/]):(\w+(?:-\w+)+)(?![^/?])", lambda found: _parameter(found[1]), path))


def _as_written(path: str) -> list[str]:
    return [path]


# Prefixes


def with_slash(prefix: str, path: str) -> str:
    """One slash stands between them, so `/` under `/a` is `/a/`."""
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if prefix and path else prefix or path


def _nested(prefix: str, path: str) -> str:
    """`/` under `/a` is `/a`."""
    return prefix if prefix and path == "/" else with_slash(prefix, path)


def _concatenated(prefix: str, path: str) -> str:
    """`.xml` under `/a` is `/a.xml`."""
    return prefix + path


def _overlapped(prefix: str, path: str) -> str:
    """Concatenated, but a slash that both have is written once."""
    return prefix + (path.removeprefix("/") if prefix.endswith("/") else path)


def _cleaned(prefix: str, path: str) -> str:
    """Also resolves `.` and `..`."""
    joined = with_slash(prefix, path)
    return with_slash(posixpath.normpath(with_slash("/", joined)), "/" * joined.endswith("/"))


def _spring_joined(prefix: str, path: str) -> str:
    """A method's path takes the place of the `*` that ends its class's."""
    return with_slash(prefix.removesuffix("/*") if path else prefix, path)


class Syntax(NamedTuple):
    read: Reader
    join: Callable[[str, str], str] = with_slash  # a prefix and a route's path
    join_prefixes: Callable[[str, str], str] | None = None  # where two prefixes are joined in another way
    drops_last_slash: bool = False
    keeps_empty_segments: bool = False

    def urls(self, prefixes: Sequence[str], path: str) -> list[str]:
        """The prefixes are given from the outermost. There are several URLs where a part has alternatives."""
        choices = islice(product(*map(self.read, (*prefixes, path))), MAX_PATHS)
        joined = (self.join(reduce(self.join_prefixes or self.join, parts[:-1], ""), parts[-1]) for parts in choices)
        return list(dict.fromkeys(map(self._finished, joined)))

    def _finished(self, url: str) -> str:
        url = url if self.keeps_empty_segments else re.sub("/+", "/", url)
        return "/" + (url.strip("/") if self.drops_last_slash else url.lstrip("/")).translate(_HOLES)


SYNTAXES = {
    "actix": Syntax(_actix),
    "aspnet": Syntax(_aspnet),
    "axum": Syntax(_axum, _nested),
    "chi": Syntax(_braces),
    "django": Syntax(_as_written, _concatenated, keeps_empty_segments=True),  # read entry by entry: some are regexes
    "echo": Syntax(_echo, _concatenated, keeps_empty_segments=True),
    "express": Syntax(express_paths),
    "fastapi": Syntax(_braces, _overlapped),
    "fastify": Syntax(_fastify, _overlapped, with_slash),
    "flask": Syntax(_werkzeug),
    "gin": Syntax(_gin, _cleaned),
    "gorilla": Syntax(_braces),
    "hono": Syntax(_hono, _nested),
    "nestjs": Syntax(express_paths, drops_last_slash=True),
    "net/http": Syntax(_braces),
    "nextjs": Syntax(next_paths),
    "rails": Syntax(_rails, drops_last_slash=True),
    "rocket": Syntax(_rocket, _nested),
    "sinatra": Syntax(_as_written),  # read route by route, as Django's are
    "spring": Syntax(_braces, _spring_joined),
}
