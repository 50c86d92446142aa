"""`PathSyntax`, which says how a framework spells a path and joins it to a prefix, and the parts to build one from.

The same text means different things: `/jobs/:id` has a parameter in one framework and none in another, and `/` under
`/jobs` may be `/jobs/` or `/jobs`. A `PathSyntax` turns a route's prefixes and path into URLs in which every parameter
is `{name}`. An optional part is kept, and a wildcard without a name stays `*`.
"""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import islice, product
from typing import NamedTuple

from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.texts import Text
from pipeline.frameworks.machinery.path_regexes import HOLE, HOLE_END, HOLE_START, regex_paths, unescaped

Reader = Callable[[str], list[str]]  # rewrites a path with its parameters marked; alternatives give several

# Parts of the patterns for `parameters`
IN_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"  # a constraint may have braces too, as `\d{3}` and `\d{{3}}` do
IN_PARENTHESES = r"\((?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)"
BRACED = rf"\{{\s*\**(?P<braced>[\w-]*){IN_BRACES}\}}"  # {id}, {id:int}, {id?}, {*rest}, {rest...}
DOUBLED = r"(?P<text_open>\{)\{|(?P<text_close>\})\}"  # `{{` for a plain brace
ESCAPE = r"\\(?P<text>.)"
TO_SLASH = rf"[^/\\{HOLE_START}]+"

_HOLES = str.maketrans({HOLE_START: "{", HOLE_END: "}"})


def parameter(name: str) -> str:
    """Marks a parameter, which `PathSyntax.urls` writes as `{name}`."""
    return f"{HOLE_START}{name}{HOLE_END}"


def spell_path(text: Text) -> str:
    """A folded text as a path, with each hole marked as a parameter."""
    return "".join(piece.text if piece.path else parameter(piece.text) for piece in text)


# Reading parameters


def parameters(pattern: str) -> Reader:
    """A reader that replaces each match of a regular expression, such as `:(?P<name>\\w+)`.

    A group whose name starts with `text` is kept as plain text, and any other holds a parameter's name. A match
    without a group is dropped.
    """

    def replace(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return ""
        written = found[found.lastgroup]
        return written if found.lastgroup.startswith("text") else parameter(written or "value")

    return lambda path: [re.sub(f"(?P<text_of_hole>{HOLE})|{pattern}", replace, unescaped(path))]


def grouped(tokens: str) -> Reader:
    """A reader for paths that have groups, `|` and `?` as a regular expression has.

    In the pattern `tokens`, the groups `name` and `quoted` hold a parameter's name, `wildcard` is a `*`, `colon` a
    plain colon, `kept` stays as it is and `group` is dropped. Any other match is a plain character.
    """

    def as_regex(found: re.Match[str]) -> str:
        if found.lastgroup in ("name", "quoted"):
            return parameter(found[found.lastgroup])
        spellings = {"kept": found[0], "colon": ":", "wildcard": r"\*", "group": ""}
        return spellings.get(found.lastgroup or "", f"\\{found[0]}")

    return lambda path: regex_paths(re.sub(tokens, as_regex, unescaped(path)), captures=False)


def as_written(path: str) -> list[str]:
    return [path]


brace_paths = parameters(BRACED)


# Joining a prefix and a path


def with_slash(prefix: str, path: str) -> str:
    """One slash stands between them, so `/` under `/a` is `/a/`."""
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if prefix and path else prefix or path


def nested(prefix: str, path: str) -> str:
    """`/` under `/a` is `/a`."""
    return prefix if prefix and path == "/" else with_slash(prefix, path)


def concatenated(prefix: str, path: str) -> str:
    """`.xml` under `/a` is `/a.xml`."""
    return prefix + path


def overlapped(prefix: str, path: str) -> str:
    """Concatenated, but a slash that both have is written once."""
    return prefix + (path.removeprefix("/") if prefix.endswith("/") else path)


class PathSyntax(NamedTuple):
    framework: str  # what the column `routes.framework` says
    read: Reader
    join: Callable[[str, str], str] = with_slash  # a prefix and a route's path
    join_prefixes: Callable[[str, str], str] | None = None  # where two prefixes are joined in another way
    drops_last_slash: bool = False
    keeps_empty_segments: bool = False

    def urls(self, prefixes: Sequence[str], path: str) -> list[str]:
        """The URLs of a path under prefixes, outermost first. There are several if a part has alternatives."""
        choices = islice(product(*map(self.read, (*prefixes, path))), BUDGET.paths)
        joined = (self.join(reduce(self.join_prefixes or self.join, parts[:-1], ""), parts[-1]) for parts in choices)
        return list(dict.fromkeys(map(self._finished, joined)))

    def _finished(self, url: str) -> str:
        url = url if self.keeps_empty_segments else re.sub("/+", "/", url)
        return "/" + (url.strip("/") if self.drops_last_slash else url.lstrip("/")).translate(_HOLES)
