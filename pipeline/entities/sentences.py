"""Splits a document's text into sentences with their line numbers, leaving out code blocks and markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from markdown_it import MarkdownIt
from markdown_it.token import Token

LONGEST_SENTENCE = 1000  # characters; anything longer is data, not prose

_MARKDOWN = MarkdownIt().enable(["table", "strikethrough"]).disable("code")  # plain text indents prose too
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---$", re.DOTALL | re.MULTILINE)
_END = re.compile(
    r"`[^`\n]*`|\b(?:e\.g|i\.e|vs|Dr|Mrs?|Ms|[A-Z])\.|(?P<end>[.?!][\"”')]?\s+|\n(?=[A-Z][\w -]{1,20}: ))"
)
_RECORD_FILE = re.compile(r"(?:^|adr[-_ ]?(?:[a-z]+-)?)(\d{1,4})(?!\d|-\d\d-\d\d)(?:[-_ .]|$)", re.IGNORECASE)
_RECORD_PLACE = re.compile(r"(?<![a-z])(?:adrs?|decisions?)(?![a-z])", re.IGNORECASE)
_NUMBERING = re.compile(r"^\W*(?:[A-Z]+-)?(?:ADR\W*)?\d+\W+", re.IGNORECASE)
_NO_RECORD = re.compile(r"^(?:readme|index)\.|template|\.(?:nd)?jsonl?$", re.IGNORECASE)
_SPEAKER = re.compile(r"^(?:author|agent|user|who): (\S.{0,60})$", re.IGNORECASE | re.MULTILINE)
_LABEL = re.compile(r"^\w+: ")


@dataclass(frozen=True)
class Sentence:
    text: str  # inline code keeps its backticks
    line: int  # of the document's text, from 1
    links: tuple[tuple[int, int, int], ...] = ()  # the start and end of each link to a decision record, and its number
    speaker: str | None = None  # whom "I" means
    is_heading: bool = False


def is_record(path: str) -> bool:
    """Whether the path is a decision record's, such as `docs/adr/use-kafka.md` or `ADR-3.md`."""
    file = PurePosixPath(path)
    if _RECORD_PLACE.search(file.stem) and record_number(path) is not None:
        return True
    return bool(_RECORD_PLACE.search("/".join(file.parts[-3:-1]))) and not _NO_RECORD.search(file.name)


def record_number(path: str) -> int | None:
    numbered = _RECORD_FILE.search(PurePosixPath(path).stem)
    return int(numbered[1]) if numbered else None


def record_name(path: str, sentences: list[Sentence]) -> str:
    number, titles = record_number(path), [sentence.text for sentence in sentences if sentence.is_heading]
    title = titles[0].replace("`", "") if titles else PurePosixPath(path).stem
    return title if number is None else f"ADR {number}: {_NUMBERING.sub('', title)}"


def sentences_of(path: str, text: str) -> list[Sentence]:
    return list(_of_log(text) if path.lower().endswith((".jsonl", ".ndjson")) else _of_prose(text, is_record(path)))


def _of_prose(text: str, in_record: bool) -> Iterator[Sentence]:
    """Reads the text as Markdown, which also works for plain text."""
    if front := _FRONT_MATTER.match(text):
        for number, field in enumerate(front[1].split("\n"), 2):
            yield from _split(field, number, [])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tokens = _MARKDOWN.parse(text)
    for opening, token in pairwise(tokens):
        if token.type == "inline" and token.map:
            plain, links = _without_markup(token, in_record)
            if opening.type != "heading_open":
                yield from _split(plain, token.map[0] + 1, links)
            elif 0 < len(plain) <= LONGEST_SENTENCE:
                yield Sentence(plain.replace("\n", " "), token.map[0] + 1, is_heading=True)


def _of_log(text: str) -> Iterator[Sentence]:
    """JSON Lines as the documents' reader renders them: `key: value` lines, and a blank line after each record."""
    first = 1
    for record in text.split("\n\n"):
        speaker = _SPEAKER.search(record)
        for number, field in enumerate(record.split("\n"), first):
            if " " in (value := _LABEL.sub("", field)):
                yield from (
                    replace(each, speaker=speaker[1] if speaker else None) for each in _split(value, number, [])
                )
        first += record.count("\n") + 2


def _without_markup(inline: Token, in_record: bool) -> tuple[str, list[tuple[int, int, int]]]:
    text, links, opened, struck = "", [], None, False
    for token in inline.children or ():
        if token.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("text", "code_inline") and not struck:
            text += token.content if token.type == "text" else f"`{token.content}`"
        elif token.type == "link_open":
            target = str(token.attrs["href"]).partition("#")[0]
            leads_to_record = target.endswith(".md") and (is_record(target) or (in_record and "://" not in target))
            number = record_number(target) if leads_to_record else None
            opened = None if number is None else (len(text), number)
        elif token.type == "link_close" and opened:
            links.append((opened[0], len(text), opened[1]))
    return text, links


def _split(text: str, line: int, links: list[tuple[int, int, int]]) -> Iterator[Sentence]:
    def in_link(at: int) -> bool:
        before = bisect_right(links, (at, len(text), 0))
        return before > 0 and at < links[before - 1][1] - 1

    start = 0
    ends = [found.end() for found in _END.finditer(text) if found["end"] and not in_link(found.start())]
    for end in (*ends, len(text)):
        piece = text[start:end]
        if piece.strip() and len(piece) <= LONGEST_SENTENCE:
            inside = links[bisect_right(links, (start,)) : bisect_right(links, (end,))]
            shifted = tuple((first - start, last - start, number) for first, last, number in inside)
            yield Sentence(piece.replace("\n", " ").rstrip(), line, shifted)
        start, line = end, line + piece.count("\n")
