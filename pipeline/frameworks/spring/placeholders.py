"""Spring's placeholders for settings, such as `${shop.prefix:/api}`."""

import re

from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.calls import whole

_WITH_DEFAULT = re.compile(r"\$\{[^:{}]*:([^{}]*)\}")
_PLACEHOLDER = re.compile(r"[$#]\{([^{}]*)\}")


def interpolated(text: Text) -> Text:
    """Replaces `${key:default}` by its default, and `${key}` by a hole."""
    pieces = []
    for piece in text:
        parts = _PLACEHOLDER.split(_WITH_DEFAULT.sub(r"\1", piece.text)) if piece.path else [piece.text]
        pieces += [Piece(part, None if at % 2 else piece.path) for at, part in enumerate(parts) if part]
    return tuple(pieces)


def interpolated_name(text: Text) -> str | None:
    return whole(interpolated(text))
