"""An expression in, the strings that it may hold out: constants folded across files, with holes for the rest."""

from itertools import islice, product
from typing import NamedTuple

from extractors.facts import Op
from pipeline.overlays.tracing import Term, Tracer

MAX_ALTERNATIVES = 16
MAX_DEPTH = 12
MAX_PIECES = 200


class Piece(NamedTuple):
    text: str  # for a hole, the name of what fills it
    path: str | None  # the file in which the text is written; None for a hole


Text = tuple[Piece, ...]


def spell(text: Text) -> str:
    """Holes are written `{name}`."""
    return "".join(piece.text if piece.path else f"{{{piece.text}}}" for piece in text)


def is_constant(text: Text) -> bool:
    return all(piece.path for piece in text)


class Strings:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.nulls = tracer.evaluator.language.nulls

    def constants(self, term: Term | None) -> list[str]:
        return [spell(text) for text in self.fold(term) if is_constant(text)]

    def fold(self, term: Term | None, depth: int = 0) -> list[Text]:
        if term is None:
            return []
        origins = self.tracer.origins(term) if depth < MAX_DEPTH else []
        texts = [text for origin in origins[:MAX_ALTERNATIVES] for text in self._of_origin(origin, term, depth)]
        return list(dict.fromkeys(texts))[:MAX_ALTERNATIVES] or [_hole(term)]

    def _of_origin(self, origin: Term, asked: Term, depth: int) -> list[Text]:
        expression = origin.expression
        if expression[0] == Op.LITERAL and expression[1] in self.nulls:
            return []
        if expression[0] == Op.LITERAL and expression[2] is not None:
            return [(Piece(expression[2], origin.unit.path),)]
        if expression[0] == Op.TEMPLATE:
            return joined([self.fold(origin.part(part), depth + 1) for part in expression[1][:MAX_PIECES]])
        return [_hole(asked)]


def joined(parts: list[list[Text]]) -> list[Text]:
    return [sum(choice, ())[:MAX_PIECES] for choice in islice(product(*parts), MAX_ALTERNATIVES)]


def _hole(term: Term) -> Text:
    expression, name = term.expression, "value"
    if expression[0] in (Op.NAME, Op.MEMBER):
        name = expression[2]
    elif expression[0] == Op.PARAMETER:
        name = term.unit.symbols[expression[1]].definition.parameters[expression[2]].name or name
    return (Piece(name, None),)
