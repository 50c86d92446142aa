"""Splits a document's text into chunks, and each chunk into windows that fit the embedding model."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from semantic_text_splitter import TextSplitter

from pipeline.documents.model import WINDOW, Model
from pipeline.documents.text import Text
from pipeline.identity import key

_WINDOW_OVERLAP = 24
_NAME_CHARACTERS = 60
_WORD = re.compile(r"\w+|\S")
_WIDEST_TOKEN = 40  # characters, with the space around it; bounds the search for an overlap's start


class Window(NamedTuple):
    start: int
    end: int
    input: str


def spans(text: str, count: Callable[[str], int], size: int, overlap: int) -> Iterator[tuple[int, int]]:
    """Cuts a text at the largest boundary that fits (paragraph, line, sentence, word), with overlapping spans.

    The overlap is added here. The splitter's own consists of whole paragraphs, so it is usually empty.
    """
    fits = len(text) < size * _WIDEST_TOKEN and count(text) <= size
    splitter, earlier = TextSplitter.from_callback(count, size if fits else size - overlap), 0
    for base, block in _blocks(text, size * _WIDEST_TOKEN):
        for offset, piece in splitter.chunk_indices(block):
            start = base + offset
            earliest = max(earlier, start - overlap * _WIDEST_TOKEN)
            yield _overlap_start(text, earliest, start, count, overlap), start + len(piece)
            earlier = start


def _blocks(text: str, length: int) -> Iterator[tuple[int, str]]:
    """The splitter takes quadratic time where boundaries are few, so it gets a long text in parts."""
    start = 0
    while len(text) - start > length:
        cuts = (text.rfind(gap, start + length // 2, start + length) for gap in ("\n\n", "\n", ". ", " "))
        end = next((cut + 1 for cut in cuts if cut > 0), start + length)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _overlap_start(text: str, earliest: int, start: int, count: Callable[[str], int], overlap: int) -> int:
    words = [*(word.start() for word in _WORD.finditer(text, earliest, start)), start]
    return words[bisect_left(words, True, key=lambda offset: count(text[offset:start]) <= overlap)]


def chunks(path: str, text: Text, model: Model, size: int, overlap: int) -> Iterator[tuple[str, int, Text]]:
    """The id, offset and text of each chunk of a document."""
    seen = Counter[str]()
    for start, end in spans(text.text, model.count, size, overlap):
        chunk = text.part(start, end)
        seen[chunk.text] += 1
        yield key(path, chunk.text, str(seen[chunk.text])), start, chunk


def windows(path: str, chunk: str, model: Model) -> Iterator[Window]:
    """A chunk may be longer than what the model reads. Each window starts with the file's name."""
    prefix = f"{PurePosixPath(path).name[:_NAME_CHARACTERS]}\n\n"
    room = max(WINDOW - 2 - model.count(prefix), 2 * _WINDOW_OVERLAP)
    for start, end in spans(chunk, model.count, room, _WINDOW_OVERLAP):
        yield Window(start, end, prefix + chunk[start:end])
