"""`Text`, a string of which some parts may be unknown."""

from itertools import islice, product
from typing import NamedTuple

from pipeline.dataflow.budget import BUDGET


class Piece(NamedTuple):
    """A known part of a string, or a hole for an unknown one."""

    text: str  # for a hole, the name of what fills it
    path: str | None  # the file in which the text is written; None for a hole


Text = tuple[Piece, ...]


def spell(text: Text) -> str:
    """The text as one string, with each hole written `{name}`."""
    return "".join(piece.text if piece.path else f"{{{piece.text}}}" for piece in text)


def is_constant(text: Text) -> bool:
    return all(piece.path for piece in text)


def is_partly_known(text: Text) -> bool:
    return any(piece.path for piece in text)


def joined(parts: list[list[Text]]) -> list[Text]:
    """Concatenates parts that each have alternatives, in every combination."""
    return [sum(choice, ())[: BUDGET.pieces] for choice in islice(product(*parts), BUDGET.alternatives)]
