"""Fits the sections of a tool's answer into a token budget, and says what was left out."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pipeline.display import printable
from pipeline.lake.connection import Result
from pipeline.query.context import CHARACTERS_PER_TOKEN

MAX_CELL_CHARACTERS = 300


class Section(NamedTuple):
    name: str  # what the lines are, in the plural
    lines: Sequence[str]
    head: str = ""


def table(name: str, result: Result) -> Section:
    """Tab-separated, which costs the fewest tokens."""
    return Section(name, [_row(row) for row in result.rows], f"{name} ({len(result.rows):,}):\n{_row(result.columns)}")


def clip(text: str, length: int = MAX_CELL_CHARACTERS) -> str:
    return text if len(text) <= length else f"{text[:length]}…[{len(text) - length:,} more characters]"


def fit(sections: Sequence[Section], budget: int, notes: Sequence[str] = ()) -> str:
    """The short sections stay whole, and the long ones share the rest evenly. Each keeps its first lines."""
    room = budget * CHARACTERS_PER_TOKEN
    counts = [len(section.lines) for section in sections]
    notes = [printable(note) for note in notes]
    if len(whole := _text(sections, counts, notes)) <= room:
        return whole
    notes = [clip(note, room // (4 * len(notes))) for note in notes]
    room -= _size([*notes, _left_out(sections, [0] * len(sections))])
    by_size = sorted(range(len(sections)), key=lambda at: _size([sections[at].head, *sections[at].lines]))
    for place, at in enumerate(by_size):
        counts[at], used = _taken(sections[at], room // (len(sections) - place))
        room -= used
    return _text(sections, counts, notes)


def _taken(section: Section, room: int) -> tuple[int, int]:
    """How many lines fit, and their size with the head."""
    count, used = 0, _size([section.head])
    for line in section.lines:
        if used + len(line) + 1 > room:
            break
        count, used = count + 1, used + len(line) + 1
    return count, used if count else 0


def _text(sections: Sequence[Section], counts: Sequence[int], notes: Sequence[str]) -> str:
    shown = (
        line
        for section, count in zip(sections, counts, strict=True)
        if count
        for line in (section.head, *section.lines[:count])
    )
    return "\n".join(filter(None, [*shown, *notes, _left_out(sections, counts)]))


def _left_out(sections: Sequence[Section], counts: Sequence[int]) -> str:
    parts = ", ".join(
        f"{len(section.lines) - count:,} of {len(section.lines):,} {section.name}"
        for section, count in zip(sections, counts, strict=True)
        if count < len(section.lines)
    )
    return parts and f"Left out: {parts}. Raise `budget`, or ask for less."


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _row(values: Iterable[Any]) -> str:
    return "\t".join(map(_cell, values))


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return "-" if value is None else clip(printable(str(value))) or '""'
