"""One language's linked program in; the rows of `exports` out: what other repositories can import from it."""

from collections.abc import Iterable, Iterator
from functools import cache

from extractors.facts import FUNCTION_KINDS, Space
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Alias, Module, Symbol
from pipeline.resolve.references import as_target
from pipeline.resolve.rows import Place, Rows
from pipeline.resolve.values import Found, Instance

Member = tuple[str, Place, str | None]  # name, node, and the module that it opens
Exports = dict[str | None, list[Member]]  # by module; None for the names that an import starts with


def exports(evaluator: Evaluator, rows: Rows, known: Exports) -> Exports:
    """Each module is listed once, however many names lead to it. What is `known` is not looked up again."""
    program = evaluator.program

    @cache
    def is_offered(module: Module) -> bool:
        return any(not scope.unit.is_stub and not program.language.is_test(scope.unit.path) for scope in module.scopes)

    def listed(members: Iterable[tuple[str, Symbol | Module]]) -> list[Member]:
        return [
            (name, rows.place(target), None if isinstance(target, Symbol) else target.key)
            for name, target in members
            if isinstance(target, Symbol) or is_offered(target)
        ]

    pending = listed(
        (name, program.modules.get(key) or program.units[key].symbols[0])
        for name, key in program.layout.provides().items()
        if name and (key in program.modules or key in program.units)
    )
    found: Exports = {None: pending.copy()}
    for _, _, key in pending:  # grows
        if key is not None and key not in found:
            evaluator.memory.forget_provisional()
            found[key] = known[key] if key in known else listed(_members(evaluator, program.modules[key]))
            pending += found[key]
    return found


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
