"""Lists the declarations that are not nodes of their own, because the repository defines what they declare."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pipeline.resolve.program import Symbol
from pipeline.resolve.textual.linker import Linker, is_declaration

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


def defined_declarations(evaluator: "Evaluator") -> Iterator[tuple[Symbol, Symbol, bool]]:
    """Each declaration with each of its definitions, and whether that one is preferred. The preferred come first."""
    linker = Linker(evaluator)
    for unit in evaluator.program.units.values():
        evaluator.memo.start()
        for declaration in filter(is_declaration, unit.symbols):
            definitions = linker.definitions(declaration)
            preferred = linker.preferred(unit, definitions, declaration)
            yield from ((declaration, one, True) for one in preferred)
            yield from ((declaration, one, False) for one in definitions if one not in preferred)
