"""Resolves one file's references: each gets an edge type and a target, or the reason why it has none."""

from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag, Role
from pipeline.resolve.dispatch import is_direct, unknown_read
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Module, Symbol, Unit, external_name
from pipeline.resolve.values import ClassOf, External, Found, Instance, This, Union, Value

Target = Symbol | Module | str  # a string names something external

_BY_ROLE = {
    Role.CALL: "calls",
    Role.EXTENDS: "extends",
    Role.IMPLEMENTS: "implements",
    Role.BASE: "base",  # becomes `extends` or `implements` in `tables`
    Role.TYPE_HINT: "type_hint_of",
    Role.DECORATOR: "decorates",
    Role.THROWS: "throws",
    Role.IMPORT: "imports",
    Role.RENDERS: "renders",
    Role.SENDS: "publishes",
    Role.RECEIVES: "subscribes",
    Role.OVERRIDES: "overrides",
}
DIRECT_CALL = "direct call"  # becomes `calls`, marked as one that no override can answer
NAMED = "named"  # becomes `references`, with the provenance `framework`
TYPE_IMPORT = "type import"  # becomes `imports`, with the provenance `type_only`
EDGE_TYPES = (*_BY_ROLE.values(), "references", "accesses_field", DIRECT_CALL, NAMED, TYPE_IMPORT)
_TYPE_ONLY = {Role.TYPE_IMPORT: Role.IMPORT, Role.TYPE_SUBMODULE: Role.SUBMODULE}
_READING_ROLES = frozenset({Role.READ, Role.NAMED})
_OPTIONAL_ROLES = frozenset(
    {Role.READ, Role.SUBMODULE, Role.SENDS, Role.RECEIVES, Role.OVERRIDES}
)  # no `unresolved` row


class Outcomes(NamedTuple):
    """A reference is given by its index in `Facts.references`."""

    resolved: list[tuple[int, str, Target]]  # reference, edge type, target
    unresolved: list[tuple[int, str, str, list[Target]]]  # reference, edge type, reason, candidates


def resolve_references(evaluator: Evaluator, unit: Unit) -> Outcomes:
    evaluator.memo.start(unit)
    outcomes = Outcomes([], [])
    for number, reference in enumerate(unit.facts.references):
        role, expression = _TYPE_ONLY.get(reference.role, reference.role), reference.expression
        try:
            if role in _READING_ROLES:
                if read := _read(evaluator, unit, expression):
                    outcomes.resolved.append((number, read[0] if role == Role.READ else NAMED, read[1]))
                elif role == Role.READ and (reason := unknown_read(evaluator, unit, expression)):
                    outcomes.unresolved.append((number, "references", reason, []))
                continue
            if role == Role.IMPLIED:
                operators = _targets(evaluator, unit, Role.CALL, expression)
                own = _distinct(evaluator, [one for one in map(as_target, operators) if type(one) is Symbol])
                if len(own) == 1 and all(type(as_target(one)) is Symbol for one in operators):
                    outcomes.resolved.append((number, "calls", own[0]))
                elif len(own) > 1:
                    outcomes.unresolved.append((number, "calls", "ambiguous", own))
                continue
            found = _targets(evaluator, unit, role, expression)
        except RecursionError:
            outcomes.unresolved.append((number, _BY_ROLE.get(role, "references"), "too_deep", []))
            continue
        targets = [target for target in map(as_target, found) if target is not None]
        edge_type = _BY_ROLE.get(role, "imports")
        if len(targets) > 1:
            targets = _distinct(evaluator, targets)
        if len(targets) == 1:
            if evaluator.language.calls_convert and role == Role.CALL and _is_conversion(unit, expression, targets[0]):
                edge_type = "references"
            elif evaluator.language.includes_text and role == Role.CALL and getattr(targets[0], "kind", "") == "type":
                edge_type = "references"  # a conversion to an alias of a number or a pointer
            elif role == Role.CALL and is_direct(evaluator, unit, expression, targets[0]):
                edge_type = DIRECT_CALL
            elif role != reference.role:
                edge_type = TYPE_IMPORT
            outcomes.resolved.append((number, edge_type, targets[0]))
        elif targets:
            outcomes.unresolved.append((number, edge_type, "ambiguous", targets))
        elif role not in _OPTIONAL_ROLES and not (found and role == Role.TYPE_HINT):
            outcomes.unresolved.append((number, edge_type, _reason(evaluator, unit, expression, found), []))
    return outcomes


def as_target(item: Symbol | Value) -> Target | None:
    """The item as the target of an edge. None if it cannot be a node: a lambda, a type parameter, a long external
    chain.
    """
    if type(item) is Symbol:
        if item.definition.flags & Flag.HIDDEN:
            return None
        return external_name(item) if item.unit.is_stub else item
    if type(item) is External:
        return item.name if item.name and item.name.count("()") <= 1 and "[]" not in item.name else None
    if type(item) is Module:
        return item if any(not scope.unit.is_stub for scope in item.scopes) else item.key if item.is_open else None
    return None


def _distinct(evaluator: Evaluator, targets: list[Target]) -> list[Target]:
    return list({_identity(evaluator, target): target for target in targets}.values())


def _identity(evaluator: Evaluator, target: Target) -> object:
    if type(target) is Symbol:
        return evaluator.program.package(target), target.definition.symbol, target.kind
    return target


def _read(evaluator: Evaluator, unit: Unit, expression: int) -> tuple[str, Symbol] | None:
    """Resolves a read of a variable, field or function. Only the repository's own definitions get an edge."""
    found = evaluator.denote(unit, expression)
    if type(found) is not Found:
        return None
    symbol = found.symbols[0]
    flags = symbol.definition.flags
    if flags & Flag.HIDDEN or symbol.unit.is_stub or symbol.kind == "module":
        return None
    if found.is_accessor and symbol.kind in FUNCTION_KINDS:
        return "calls", symbol
    if symbol.kind in ("field", "property") or flags & Flag.PROPERTY:
        return "accesses_field", symbol
    unique = all(other.definition.symbol == symbol.definition.symbol for other in found.symbols)
    if evaluator.language.includes_text:  # namesakes in several files are several nodes
        unique = unique and all(other.unit is symbol.unit for other in found.symbols)
    return ("references", symbol) if unique else None


def _targets(evaluator: Evaluator, unit: Unit, role: int, index: int) -> list[Symbol | Value]:
    """Everything that a reference may mean, by its role."""
    expression = unit.expressions[index]
    if role == Role.CALL and type(expression) is ex.Call:
        return list(evaluator.calls.callee(unit, expression).targets)
    if role in (Role.SENDS, Role.RECEIVES) and not _is_channel(evaluator, evaluator.value(unit, index)):
        return []
    if role == Role.OVERRIDES and type(expression) is ex.Call:
        inherited = evaluator.calls.callee(unit, expression).targets
        return [method for method in inherited if type(method) is Symbol and not method.unit.is_stub]
    if role == Role.THROWS:
        return _types(evaluator.value(unit, index))
    if role in (Role.IMPORT, Role.SUBMODULE):
        return _imported(evaluator, unit, role, index)
    arity = None
    while (inner := _named_part(expression)) is not None:
        arity = len(expression.type_arguments) if type(expression) is ex.Instance else arity
        index, expression = inner, unit.expressions[inner]
    denoted = evaluator.denote(unit, index)
    if type(denoted) is Module:
        denoted = evaluator.modules.as_value(denoted, unit) or denoted
    if type(denoted) is not Found:
        return _types(denoted)
    symbols = denoted.symbols
    if role in (Role.EXTENDS, Role.IMPLEMENTS, Role.BASE) and symbols[0].kind not in CLASS_KINDS:
        return [found for found in _types(evaluator.read(denoted)) if as_target(found)] or [symbols[0]]
    return [s for s in symbols if len(s.definition.type_parameters) == (arity or 0)] or list(symbols)


def _named_part(expression: ex.Expression) -> int | None:
    """The part that names a decorator or type: `retry` in `@retry(3)`, and `List` in `List[Cart]`."""
    if type(expression) is ex.Call:
        return expression.callee
    if type(expression) is ex.Instance:
        return expression.cls
    if type(expression) is ex.ClassOf:
        return expression.instance
    return expression.owner if type(expression) is ex.Index else None


def _is_channel(evaluator: Evaluator, value: Value) -> bool:
    channel = evaluator.builtin(evaluator.language.channel) if evaluator.language.channel else None
    return type(channel) is Instance and evaluator.ancestry.view(value, channel.cls) is not None


def _is_conversion(unit: Unit, index: int, target: Target) -> bool:
    """Whether a call is a conversion such as `Celsius(x)`. A composite literal calls a `ClassOf` instead of a name."""
    call = unit.expressions[index]
    by_name = type(call) is ex.Call and type(unit.expressions[call.callee]) is not ex.ClassOf
    return by_name and type(target) is Symbol and target.kind in CLASS_KINDS


def _types(value: Value) -> list[Symbol | Value]:
    if type(value) is Union:
        return [found for item in value.items for found in _types(item)]
    if type(value) is ClassOf:
        return _types(value.instance)
    if isinstance(value, Instance | This):
        return [value.cls]
    return [] if value is None else [value]


def _imported(evaluator: Evaluator, unit: Unit, role: int, index: int) -> list[Symbol | Value]:
    """The modules that an import names. Importing a definition counts as importing the file that holds it."""
    denoted = evaluator.denote(unit, index)
    if role == Role.SUBMODULE:
        return [denoted] if type(denoted) is Module and not denoted.is_open else []
    if denoted is None and type(expression := unit.expressions[index]) is ex.Module:
        keys = evaluator.layout.candidates(unit.path, expression.specifier, expression.form)
        evaluator.memo.reads.update(keys)
        program = evaluator.program  # a file whose names are pooled has no module of its own
        pooled = [program.units[key].symbols[0] for key in keys if key in program.units and key not in program.modules]
        return [*pooled] or [program.module(key) for key in keys]
    if type(denoted) is not Found:
        return [] if denoted is None else [denoted]
    symbol = denoted.symbols[0]
    return [symbol if symbol.unit.is_stub else symbol.unit.symbols[0]]


def _reason(evaluator: Evaluator, unit: Unit, index: int, found: list[Symbol | Value]) -> str:
    """Why a reference has no target, as `unresolved.reason` gives it."""
    if found:
        external = type(found[0]) is External
        return "external" if external else "namespace_only" if type(found[0]) is Module else "dynamic_value"
    expression = unit.expressions[index]
    while isinstance(expression, (ex.Call, ex.Instance, ex.First)):
        if type(expression) is ex.First:
            index = expression.alternatives[0]
        else:
            index = expression.callee if type(expression) is ex.Call else expression.cls
        expression = unit.expressions[index]
    if evaluator.denote(unit, index) is not None:
        return "dynamic_value"
    if type(expression) is ex.Member:
        return "unknown_receiver" if evaluator.value(unit, expression.owner) is None else "no_such_member"
    if type(expression) is ex.Name:
        return "undefined_name"
    return "no_such_module" if type(expression) is ex.Module else "dynamic_value"
