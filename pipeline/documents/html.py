"""Extracts the visible text of an HTML page, and keeps the source line of each piece."""

import re
from html.parser import HTMLParser

from pipeline.documents.text import Text

_UNSEEN = frozenset({"script", "style", "template", "svg"})
_BLOCK = re.compile(
    r"p|div|h[1-6]|[uod]l|li|d[td]|table|tr|pre|blockquote|section|article|header|footer|nav|main|aside|hr|title"
    r"|caption|figcaption|summary|option"
)
_CELLS = frozenset({"td", "th"})
_NO_CHARACTER = re.compile(r"&#[0-9]{20,}")  # the parser raises an error for a number of thousands of digits
_SPACE = re.compile(r"\s+")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[tuple[int, str]] = []
        self._unseen: list[str] = []
        self._verbatim = False
        self._gap = ""  # the separator to write before the next text
        self._row_has_text = self._starts_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        self._verbatim |= tag == "pre"
        self._starts_cell |= tag in _CELLS
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        self._verbatim &= tag != "pre"
        self._part(tag)

    def _part(self, tag: str) -> None:
        self._row_has_text &= tag not in ("tr", "table")
        self._widen("\n\n" if _BLOCK.fullmatch(tag) else "\n" * (tag == "br"))

    def _widen(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=["", " ", "\n", "\n\n"].index)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        for index, line in enumerate(data.split("\n")):
            if self._verbatim:  # indentation stays, since it says which values belong to a secret
                self._widen("\n" * bool(index))
                self._add(line.replace("\xa0", " "), index)
                continue
            if index or line[:1].isspace():
                self._widen(" ")
            if words := _SPACE.sub(" ", line).strip():
                self._add(words, index)
                self._widen(" " * line[-1].isspace())

    def _add(self, piece: str, lines_down: int) -> None:
        if piece:
            line = self.getpos()[0] + lines_down
            gap = " | " if self._starts_cell and self._row_has_text else self._gap
            self.pieces += [(line, gap if self.pieces else ""), (line, piece)]
            self._gap, self._starts_cell, self._row_has_text = "", False, True


def html_text(content: str) -> Text:
    reader = _Reader()
    # The parser rejects `<![...`, which browsers read as a comment. The final tag flushes the parser, because `close`
    # takes quadratic time on an unclosed tag. Such a tag hides the rest of the page in a browser too.
    reader.feed(_NO_CHARACTER.sub("&#0", content).replace("<![", "<!") + "<p>")
    return Text.joined("line", reader.pieces)
