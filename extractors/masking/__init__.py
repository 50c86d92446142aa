"""Masks the secrets in text that is about to be stored. Signatures, docs, names, URLs and documents all come here.

A secret is known in one of three ways, and each has a module that gives the spans to mask:

- `shapes`: by how it looks, such as a provider's token, a private key or the password in a URL;
- `settings`: by the name that it is given, as in `DB_PASSWORD=...`;
- `blocks`: by where it stands, such as the `data` of a Kubernetes Secret.

What surrounds a secret stays, so a search for `DB_PASSWORD` still finds the place.
"""

from collections.abc import Iterable
from enum import Enum

from extractors.masking import blocks, settings, shapes

MASK = "***"
Span = tuple[int, int]


class Style(Enum):
    """What kind of text it is, which decides what counts as a value."""

    NAME = "name"  # such as the script `token:create`: only shapes count
    CODE = "code"  # a value is a literal
    PROSE = "prose"  # or a lone word, unlike the sentence in `token: the token to send`
    CONFIG = "config"  # or the rest of the line
    VALUES = "values"  # a file of nothing but a deployment's values: every one counts


def mask(text: str, style: Style) -> str:
    spans = secret_spans(text, style)
    return replaced(text, spans) if spans else text


def secret_spans(text: str, style: Style) -> list[Span]:
    """In order and apart. None crosses a line end, so masking keeps each line's number."""
    found = [*shapes.spans(text)]
    if style is Style.VALUES:
        found += blocks.every_value(text)
    if style is not Style.NAME and settings.may_have_secret(text):
        found += settings.spans(text, is_code=style is Style.CODE, is_config=style is Style.CONFIG)
        found += blocks.spans(text, is_config=style is Style.CONFIG)
    return [line for span in _merged(found) for line in _lines(text, *span)] if found else []


def replaced(text: str, spans: list[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _lines(text: str, start: int, end: int) -> Iterable[Span]:
    for line in text[start:end].split("\n"):
        if line.strip():
            yield start + len(line) - len(line.lstrip()), start + len(line.rstrip())
        start += len(line) + 1
