"""Writes Markdown tables. Indexed text goes in code spans, so that it cannot act as markup or HTML."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pipeline.display import LINE_BREAKING


def code(text: str) -> str:
    text = LINE_BREAKING.sub(" ", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield _row(columns)
    yield "|---" * len(columns) + "|"
    yield from map(_row, rows)
    yield ""


def _row(cells: Sequence[object]) -> str:
    # Renderers differ on a bar after a backslash, so the two are kept apart.
    return "| " + " | ".join(str(cell).replace("\\|", "\\ |").replace("|", "\\|") for cell in cells) + " |"
