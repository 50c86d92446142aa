"""Decodes a file's bytes, and names the characters that only look right."""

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
    """The file is skipped; the message is its reason."""


class MalformedError(Exception):
    """The file has failed; the message is its reason."""


def decode(data: bytes) -> str:
    """Text with `\\n` line ends and no byte order mark."""
    data = data.removeprefix(codecs.BOM_UTF8)  # also where a later byte is not UTF-8
    # Every reading is let through and ours is the order of preference: judged by looks, valid UTF-8 can lose.
    readings = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=16, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    text = str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))
    if "\0" in text:
        raise NotSourceError("binary, or UTF-16 without a byte order mark")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stray_character(text: str) -> str:
    """To follow a syntax error: what a word processor or web page may have left in the text, if anything."""
    return next((f"; it holds {name}" for characters, name in _STRAY if any(c in text for c in characters)), "")
