"""One language's linked program in; the rows of `exports` out: what other repositories can import from it."""

from collections.abc import Callable, Iterator

from extractors.facts import FUNCTION_KINDS, Space
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Alias, Module, Symbol
from pipeline.resolve.references import as_target
from pipeline.resolve.values import Found, Instance

Export = tuple[str | None, str, int, str | None]  # module, name, row, and the module that it opens


def exports(evaluator: Evaluator, row_of: Callable[[Symbol | Module], int]) -> list[Export]:
    """Each module is listed once, however many names lead to it. `row_of` numbers a node."""
    program = evaluator.program

    def is_offered(module: Module) -> bool:
        return any(not scope.unit.is_stub and not program.language.is_test(scope.unit.path) for scope in module.scopes)

    pending: list[tuple[str | None, str, Symbol | Module]] = [
        (None, name, program.modules.get(key) or program.units[key].symbols[0])
        for name, key in program.layout.provides().items()
        if name and (key in program.modules or key in program.units)
    ]
    rows: list[Export] = []
    opened = set()
    for owner, name, target in pending:  # grows
        if isinstance(target, Symbol):
            rows.append((owner, name, row_of(target), None))
        elif is_offered(target):
            rows.append((owner, name, row_of(target), target.key))
            if target not in opened:
                opened.add(target)
                evaluator.memory.forget_provisional()
                pending += [(target.key, *member) for member in _members(evaluator, target)]
    return rows


def _members(evaluator: Evaluator, module: Module) -> Iterator[tuple[str, Symbol | Module]]:
    for name in sorted(_names(evaluator, module)):
        try:
            found = evaluator.modules.member(module, name, Space.VALUE, None)
            if type(found) is Module:
                yield name, found
            elif type(found) is Found:
                yield from _definition(evaluator, name, found)
        except RecursionError:  # the references to it are `too_deep` in `unresolved`
            continue


def _definition(evaluator: Evaluator, name: str, found: Found) -> Iterator[tuple[str, Symbol | Module]]:
    symbol = found.symbols[0]
    if as_target(symbol) is not symbol or any(s.definition.symbol != symbol.definition.symbol for s in found.symbols):
        return
    yield name, symbol.module or symbol
    if symbol.kind in FUNCTION_KINDS and symbol.definition.type and len(found.symbols) == 1:
        result = evaluator.value(symbol.unit, symbol.definition.type)
        if type(result) is Instance and as_target(result.cls) is result.cls:
            yield f"{name}()", result.cls


def _names(evaluator: Evaluator, module: Module) -> set[str]:
    """Its own names and those of the modules that it re-exports whole."""
    sources = [module]
    for source in sources:  # grows
        for alias in source.names.get("*", ()):
            inner = evaluator.value(alias.unit, alias.expression) if type(alias) is Alias else None
            if type(inner) is Module and inner not in sources:
                sources.append(inner)
    return {name for source in sources for name in source.names} - {"*"}
