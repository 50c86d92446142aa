"""Decodes a file's bytes, and finds look-alike characters that cause syntax errors."""

import codecs
import math

import charset_normalizer

ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]

_STRAY = (
    ("\xa0", "a no-break space, which is not read as a space"),
    ("\ufeff", "a byte order mark after its start"),
    ("“”‘’", "curly quotes, which are not read as quotes"),  # noqa: RUF001
)


class NotSourceError(Exception):
    """Gives the file the status `skipped`. The message is stored as the reason."""


class MalformedError(Exception):
    """Gives the file the status `failed`. The message is stored as the reason."""


def decode(data: bytes) -> str:
    """Text with `\\n` line ends and no byte order mark."""
    data = data.removeprefix(codecs.BOM_UTF8)  # even if the rest is not UTF-8
    # Accept every encoding that can decode the bytes, and choose by our own order. The library's scoring can prefer
    # another encoding to valid UTF-8.
    readings = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=16, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    text = str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))
    if "\0" in text:
        raise NotSourceError("binary, or UTF-16 without a byte order mark")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stray_character(text: str) -> str:
    """A hint to append to a syntax error if the text holds a character from a word processor or web page."""
    return next((f"; it holds {name}" for characters, name in _STRAY if any(c in text for c in characters)), "")
