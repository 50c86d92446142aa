"""Masks the secrets in text that is about to be stored: signatures, docs, names, URLs and documents.

Take `- {name: DB_PASSWORD, value: hunter2}`. `mentions` finds `DB_PASSWORD`, which `names` judges by its words to be
a secret's name. `records` sees that it labels a record and finds the record's `value`. `settings` reads `hunter2`
there, and `values` checks that it is not a reference such as `${PASSWORD}`. Its span becomes `***`.

Each of these modules gives spans to mask:

- `shapes`: what looks like a secret, such as a provider's token, a private key or the password in a URL;
- `settings`: the one value that a secret's name is given, as in `DB_PASSWORD=...`;
- `blocks`: the values below such a name, and the `data` of a Kubernetes Secret;
- `tables`: the cells beside and below such a name;
- `commands`: the short options by which known programs take a password.

They read text, not parsed YAML or code, since it may be a template, a comment or a part of a page. Each reads a
character a bounded number of times. What surrounds a secret stays, so a search for `DB_PASSWORD` still finds the place.
"""

from collections.abc import Iterable

from extractors.masking import blocks, commands, settings, shapes, tables
from extractors.masking.mentions import find_mentions
from extractors.masking.values import Span, Style

__all__ = ["MASK", "Style", "mask", "replaced", "secret_spans"]

MASK = "***"


def mask(text: str, style: Style) -> str:
    spans = secret_spans(text, style)
    return replaced(text, spans) if spans else text


def secret_spans(text: str, style: Style) -> list[Span]:
    """The spans to mask, sorted and without overlaps. None crosses a line end, so masking keeps line numbers."""
    found = [*shapes.spans(text)]
    if style is Style.VALUES:
        found += blocks.every_value(text)
    if style is not Style.NAME:
        lowered = text.encode("ascii", "replace").lower().decode()  # unlike `str.lower`, this keeps every offset
        found += commands.spans(text, lowered)
        if mentions := find_mentions(text, lowered, style):
            found += [*settings.spans(mentions), *blocks.spans(mentions), *tables.spans(mentions)]
            found += blocks.kubernetes_data(text)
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
