"""A document's text, with a map from offsets in it to lines, pages or slides of the file."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from extractors.masking import MASK, Style, replaced, secret_spans
from extractors.text import MalformedError


def limited(texts: Iterable[str], max_characters: int) -> Iterator[str]:
    length = 0
    for text in texts:
        if (length := length + len(text)) > max_characters:
            raise MalformedError(f"oversized: over {max_characters:,} characters of text")
        yield text


class Text(NamedTuple):
    text: str
    unit: str  # line, page, slide or paragraph
    starts: list[int]
    numbers: list[int]

    @classmethod
    def joined(cls, unit: str, pieces: Iterable[tuple[int, str]]) -> "Text":
        """Builds a text from its pieces in order, each given with its line, page or slide number."""
        texts, starts, length = [], [], 0
        numbers: list[int] = []
        for number, written in pieces:
            piece = unicodedata.normalize("NFC", written)  # macOS and PDFs may keep an accent apart from its letter
            if piece.strip() and numbers[-1:] != [number]:
                starts.append(length)
                numbers.append(number)
            texts.append(piece)
            length += len(piece)
        return cls("".join(texts), unit, starts, numbers)

    def masked(self, style: Style) -> "Text":
        spans = secret_spans(self.text, style)
        ends = [end for _, end in spans]
        shifts = [0, *accumulate(len(MASK) - (end - start) for start, end in spans)]
        # A place that begins inside a secret begins at its mask.
        firsts = [*(start for start, _ in spans), len(self.text)]
        before = (bisect_right(ends, start) for start in self.starts)
        starts = [min(start, firsts[count]) + shifts[count] for start, count in zip(self.starts, before, strict=True)]
        return self._replace(text=replaced(self.text, spans), starts=starts)

    def number_at(self, offset: int) -> int:
        return self.numbers[max(bisect_right(self.starts, offset) - 1, 0)]

    def place_at(self, offset: int) -> str:
        """Such as `line 12` or `page 3`."""
        return f"{self.unit} {self.number_at(offset)}"

    def part(self, start: int, end: int) -> "Text":
        within = slice(max(bisect_right(self.starts, start) - 1, 0), bisect_left(self.starts, end))
        starts = [max(offset - start, 0) for offset in self.starts[within]]
        return Text(self.text[start:end], self.unit, starts, self.numbers[within])
