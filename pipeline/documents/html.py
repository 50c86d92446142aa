"""HTML in; the text that a browser shows out, with the line of the file that each piece is on."""

import re
from html.parser import HTMLParser

from pipeline.documents.text import Text

_UNSEEN = frozenset({"script", "style", "template", "svg"})
_BLOCK = re.compile(
    r"p|div|h[1-6]|[uod]l|li|d[td]|table|tr|pre|blockquote|section|article|header|footer|nav|main|aside|hr|title"
    r"|caption|figcaption|summary|option"
)
_GAPS = {"br": "\n", "td": " ", "th": " "}
_NO_CHARACTER = re.compile(r"&#[0-9]{20,}")  # the parser raises an error for a number of thousands of digits
_SPACE = re.compile(r"\s+")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[tuple[int, str]] = []
        self._unseen: list[str] = []
        self._verbatim = False
        self._gap = ""  # put off until text follows

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        self._verbatim |= tag == "pre"
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        self._verbatim &= tag != "pre"
        self._part(tag)

    def _part(self, tag: str) -> None:
        self._widen("\n\n" if _BLOCK.fullmatch(tag) else _GAPS.get(tag, ""))

    def _widen(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=["", " ", "\n", "\n\n"].index)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        for index, line in enumerate(data.split("\n")):
            if index or line[:1].isspace():
                self._widen("\n" if index and self._verbatim else " ")
            if words := _SPACE.sub(" ", line).strip():
                self.pieces += [(0, self._gap if self.pieces else ""), (self.getpos()[0] + index, words)]
                self._gap = " " * line[-1].isspace()


def html_text(content: str) -> Text:
    reader = _Reader()
    # The parser refuses marked sections that browsers take for comments. A last tag flushes it: `close` would take
    # quadratic time over an unclosed tag, which hides the rest in a browser too.
    reader.feed(_NO_CHARACTER.sub("&#0", content).replace("<![", "<!") + "<p>")
    return Text.joined("line", reader.pieces)
