"""Rewrites the expressions of Angular's templates as TypeScript. They differ in their pipes and their microsyntax."""

import re
from collections.abc import Iterator

from extractors.templates.brackets import STRING
from extractors.templates.components import UNKNOWN_VALUE, quoted, value
from extractors.templates.projection import Part

PIPE = "<pipe>"  # the name of the reference that records a pipe's name

_TOKEN = re.compile(
    rf"""{STRING}|`[^`]*+`?|\|\||\?[.?]|\|\s*+(?P<pipe>\w+)|(?P<any>\$any\b)|(?P<open>[(\[{{])|(?P<close>[)\]}}])"""
    r"|(?P<sign>[?:,;])|(?<![\w$.])(?P<reserved>delete|new|class|default|function|import|export|switch|continue|return)"
    r"(?![\w$]|\s*+:)"
)
_CLAUSE = re.compile(
    r"\s*+(?:let\s++(?P<item>[\w$]+)\s++(?:of|in)\b:?|(?P<loop>[\w$]+)\s++of\b|(?P<let>let\s)"
    r"|(?P<trigger>(?:\w+\s+)?(?:on|never)\b|minimum\b|after\b)"
    r"|(?P<key>(?:\w+\s+)?when\b|[\w$]+\s*+(?::|(?<=\s)(?=[\w$'\"(\[{!])(?!as\s))))?"
)
_ALIAS = re.compile(r"(?:;\s*+|\s)as\s++([\w$]+)\s*+$")
_SEPARATOR = re.compile(rf"{STRING}|(;(?!\s*+as\s)|,(?=\s*+let\s)|\s(?=(?:else|then|trackBy)\b))")


def expression(text: str, span: slice) -> list[Part]:
    """`a | date: format` becomes `a | $$note("<pipe>", "date") | format`."""
    parts: list[Part] = []
    at, in_pipe, conditions = span.start, [False], [0]  # the last two for each open bracket
    for token in _TOKEN.finditer(text, span.start, span.stop):
        kind, replacement = token.lastgroup, None
        if kind == "open":
            in_pipe.append(False)
            conditions.append(0)
        elif kind == "close" and len(in_pipe) > 1:
            del in_pipe[-1], conditions[-1]
        elif kind == "pipe":
            in_pipe[-1], conditions[-1] = True, 0
            replacement = f"|$$note({quoted(PIPE)},{quoted(token['pipe'])})"
        elif kind == "any":
            replacement = ""
        elif kind == "reserved":  # only in JavaScript
            replacement = f"this.{token[0]}"
        elif token[0] == "?":
            conditions[-1] += 1
        elif token[0] == ":" and conditions[-1]:
            conditions[-1] -= 1
        elif token[0] == ":" and in_pipe[-1]:
            replacement = "|"
        elif kind == "sign":
            in_pipe[-1] = False
        if replacement is not None:
            start = token.start("pipe") if kind == "pipe" else token.start()
            parts += [slice(at, token.start()), slice(start, start), replacement]  # it stands for the pipe's name
            at = token.end()
    return [*parts, slice(at, span.stop)]


def clauses(text: str, span: slice) -> list[Part]:
    """The statements for `*ngFor="let a of b; trackBy: c"` or the head of a block, which may declare variables."""
    parts: list[Part] = []
    for number, clause in enumerate(_split(text, span)):
        head = _CLAUSE.match(text, clause.start, clause.stop)
        assert head
        kind, alias = head.lastgroup, _ALIAS.search(text, max(clause.start, clause.stop - 100), clause.stop)
        is_keyed = kind != "key" or number > 0 or head["key"].endswith("when")
        rest = slice(head.end() if is_keyed else clause.start, alias.start() if alias else clause.stop)
        if kind == "let":
            names = re.findall(r"(?:^|,)\s*+([\w$]+)", text[head.end() : clause.stop])
            parts += [f"const {name} = {UNKNOWN_VALUE};" for name in names]
        elif kind != "trigger" and text[rest].strip():
            given = value(*expression(text, rest))
            if kind in ("item", "loop"):
                parts += [f"const [{head[kind]}] = ", *given, ";"]
            else:
                parts += [f"const {alias[1]} = " if alias else "", *given, ";"]
    return parts


def _split(text: str, span: slice) -> Iterator[slice]:
    """The clauses between semicolons. `else` and `then` also start one."""
    at = span.start
    for token in _SEPARATOR.finditer(text, span.start, span.stop):
        if token[1]:
            yield slice(at, token.start())
            at = token.end()
    yield slice(at, span.stop)
