"""Lists what other repositories can import from this one, for the table `exports`."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from msgspec import Struct

from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS
from extractors.traversal import reachable
from pipeline.resolve import reads
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.references import as_target
from pipeline.resolve.rows import Place, Rows
from pipeline.resolve.values import Found, Instance
from pipeline.resolve.wildcards import aliases

Member = tuple[str, Place, str | None]  # name, node, and the module that it opens


class Exported(Struct, array_like=True, gc=False):
    members: list[Member]
    reads: bytes | None = None
    rest: list[Member] = []  # the entries `name?` and `.`, which every run lists anew


Exports = dict[str | None, Exported]  # by module; None holds the top-level names that can be imported

_COPIES_OF_A_NAME = 10  # the budget: how often, on average, a name may be copied through wildcards
_MIN_COPIES = 2000


def exports(evaluator: Evaluator, rows: Rows, known: Exports) -> Exports:
    """Lists each module's members once, however many names lead to it. Modules in `known` are taken as they are,
    unless they have wildcards, which share a budget.

    If all modules import each other by wildcards, listing every name in every module is quadratic. So imported names
    are copied only while a budget lasts, outermost modules first. After that each wildcard is listed as one member
    named `*`, which the reader of the table follows.

    A name that leads to no node, such as one that is imported from a library, is listed as `name?`. A module whose
    names are all listed gets a member named `.`, so that a reader can tell that a name is missing.
    """
    program = evaluator.program
    budget = _MIN_COPIES + _COPIES_OF_A_NAME * sum(len(module.names) for module in program.modules.values())

    @cache
    def is_offered(module: Module) -> bool:
        return any(
            not scope.unit.is_stub and not scope.unit.language.is_test(scope.unit.path) for scope in module.scopes
        )

    def listed(members: Iterable[tuple[str, Symbol | Module]]) -> list[Member]:
        return [
            (name, rows.place(target), None if isinstance(target, Symbol) else target.key)
            for name, target in members
            if isinstance(target, Symbol) or name == "*" or is_offered(target)
        ]

    def traced(module: Module) -> Exported:
        evaluator.memo.reads.update((module.key, reads.all_names(module.key)))
        members = listed(_members(evaluator, module, []))
        return Exported(members, reads.packed(evaluator.memo.reads, len(module.names)))

    def completed(module: Module, sources: list[Module], exported: Exported) -> Exported:
        if not all(_has_known_names(evaluator, source) for source in (module, *sources)):
            return Exported(exported.members, exported.reads)
        names = {name for source in (module, *sources) for name in source.names}
        others, place = sorted(names - {"*", *(name for name, _, _ in exported.members)}), rows.place(module)
        rest: list[Member] = [*((f"{name}?", place, None) for name in others), (".", place, None)]
        return Exported(exported.members, exported.reads, rest)

    pending = listed(
        (name, program.modules.get(key) or program.units[key].symbols[0])
        for name, key in sorted(program.layout.provides().items(), key=lambda item: (item[0].count("."), item[0]))
        if name and (key in program.modules or key in program.units)
    )
    found: Exports = {None: Exported(pending.copy())}
    for _, _, key in pending:  # grows
        if key is None or key in found:
            continue
        evaluator.memo.start()
        module = program.modules[key]
        if "*" not in module.names:
            found[key] = completed(module, [], known.get(key) or traced(module))
        elif budget > 0:
            sources = reachable([module], partial(_sources, evaluator))[1:]
            budget -= sum(1 + len(source.names) for source in sources)
            found[key] = completed(module, sources, Exported(listed(_members(evaluator, module, sources))))
        else:
            sources = [source for source in _sources(evaluator, module) if _is_in_repository(source)]
            own = listed([*_members(evaluator, module, []), *(("*", source) for source in sources)])
            found[key] = completed(module, [], Exported(own))
        pending += found[key].members
    return found


def _members(evaluator: Evaluator, module: Module, sources: list[Module]) -> Iterator[tuple[str, Symbol | Module]]:
    """What each name of the module, and of the modules that its wildcards reach, denotes in the module."""
    for name in sorted({name for source in (module, *sources) for name in source.names} - {"*"}):
        try:
            found = evaluator.modules.member(module, name, Space.VALUE, None)
            if type(found) is Module:
                yield name, found
            elif type(found) is Found:
                yield from _definition(evaluator, name, found)
        except RecursionError:  # the references to it are `too_deep` in `unresolved`
            continue


def _definition(evaluator: Evaluator, name: str, found: Found) -> Iterator[tuple[str, Symbol | Module]]:
    """The definition itself and, for a function that returns one of the repository's classes, `name()` for
    that class.
    """
    symbol = found.symbols[0]
    if as_target(symbol) is not symbol or any(s.definition.symbol != symbol.definition.symbol for s in found.symbols):
        return
    if symbol.module:
        evaluator.memo.reads.add(symbol.module.key)
    yield name, symbol.module or symbol
    if symbol.kind in FUNCTION_KINDS and symbol.definition.type and len(found.symbols) == 1:
        result = evaluator.value(symbol.unit, symbol.definition.type)
        if type(result) is Instance and as_target(result.cls) is result.cls:
            yield f"{name}()", result.cls


def _has_known_names(evaluator: Evaluator, module: Module) -> bool:
    """Whether a module has no names but those that it declares, and those of the modules that its wildcards import."""
    sources = evaluator.wildcards.direct(module.names)
    return (
        _is_in_repository(module)
        and not any(scope.unit.is_stub or scope.unit.facts.status != "indexed" for scope in module.scopes)
        and len(sources) >= len(aliases(module.names))
        and all(type(source) is Module and _is_in_repository(source) for source in sources)
    )


def _is_in_repository(module: Module) -> bool:
    return any(not scope.unit.is_stub for scope in module.scopes)


def _sources(evaluator: Evaluator, module: Module) -> list[Module]:
    """The modules that a module imports by wildcards."""
    return [source for source in dict.fromkeys(evaluator.wildcards.direct(module.names)) if type(source) is Module]
