"""Finds secrets in tables with `|` between the cells: in the row or column that has a secret's name as its heading."""

import re
from collections.abc import Iterator

from extractors.masking.mentions import LOOK_AROUND, Mention
from extractors.masking.values import Span, Style, secrets_among

_REST_OF_ROW = re.compile(r"[`*]{0,2}[ \t]*(\|[^\n]{0,500}|$)", re.MULTILINE)
_RULER = re.compile(r"\n[ \t]*+\|?[ :]*+-{2,}+[ :]*+\|[^\n]*")
_ROW = re.compile(r"\n([^\n|]*+\|[^\n]*)")
_ONE_VALUE = re.compile(r"[ \t]*+(?:`([^`]++)`|(?=[^\s`]*\w)([^\s`]++))(?: \([^()]*\))?[ \t]*")


def spans(mentions: list[Mention]) -> Iterator[Span]:
    for mention in mentions:
        text, (earlier, bar, own_cell) = mention.text, mention.before.rpartition("|")
        is_heading = len(own_cell.strip(" \t`*").split()) <= 1 and len(mention.before) < LOOK_AROUND
        if mention.style is not Style.PROSE or not is_heading:
            continue
        if not (rest := mention.followed_by(_REST_OF_ROW)) or not (bar or rest[1].startswith("| ")):
            continue
        if ruler := _RULER.match(text, rest.end()):
            cells = _column(text, ruler.end(), (earlier + bar).count("|"))
        elif mention.before.lstrip().startswith("|") or not mention.before:
            cells = _cells(text, *rest.span(1))
        else:
            continue
        values = (_ONE_VALUE.fullmatch(text, *cell) for cell in cells if cell[1] - cell[0] < 500)
        found = [value.span(1 if value[1] else 2) for value in values if value]
        yield from secrets_among(text, found, mention.secrecy, is_quoted=False)


def _cells(text: str, start: int, end: int) -> list[Span]:
    cells = []
    for cell in text[start:end].split("|"):
        cells.append((start, start + len(cell)))
        start += len(cell) + 1
    return cells


def _column(text: str, at: int, number: int) -> list[Span]:
    cells = []
    while not _RULER.match(text, at) and (row := _ROW.match(text, at)):
        cells += _cells(text, *row.span(1))[number : number + 1]
        at = row.end()
    return cells
