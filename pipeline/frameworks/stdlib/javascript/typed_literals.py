"""Joins the functions of JavaScript's object literals and classes to the members of the types that they declare.

In `const json: Codec = { encode() {} }`, a call of `json.encode` has its edge to `Codec.encode`.
"""

from collections import defaultdict
from collections.abc import Iterator

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node, nearest_node
from pipeline.resolve.values import Found, Instance


def link_typed_literals(scan: Scan) -> None:
    implementations: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
    for literal in _lasting_literals(scan):
        for member, function in _implemented(scan.flow, literal):
            implementations[member][function] = None
    for member, functions in implementations.items():
        calls = scan.code.callers(member)
        if not calls and not scan.code.callers(member, Role.READ):
            continue  # only a library uses it, for the code that hands the literal on
        for function in functions:
            if function.kind == "method" and not _is_in_function(function):
                scan.findings.edge(function, member, "overrides", Site.of(function), "framework")
            else:
                scan.findings.runs(member, function, Site.of(function))
        _link_known_receivers(scan, member, calls)


def link_function_properties(scan: Scan) -> None:
    """A class's method overrides the property of its name in an interface, such as `encode: () => string`."""
    ancestry = scan.code.evaluator.ancestry
    for unit in scan.code.units.values():
        for cls in (one for one in unit.symbols if one.kind == "class" and one.definition.bases):
            above = [one.cls for one in ancestry.ancestors(cls.whole) if type(one) is Instance]
            declared = [entry for one in above if one.kind != "class" for entry in (one.names or {}).items()]
            methods = {one.definition.name: one for one in members_named(scan, cls, ".*")} if declared else {}
            for name, member in ((name, member) for name, entries in declared for member in entries):
                method = methods.get(name)
                if not method or method.kind != "method" or _is_abstract(method):
                    continue
                if type(member) is Symbol and member.kind == "field" and is_node(member):
                    scan.findings.edge(method, member, "overrides", Site.of(method), "framework")


def _lasting_literals(scan: Scan) -> Iterator[Symbol]:
    """The literals with an expected type that are made at the top level, or are a function's result.

    Props and options are left out. They belong to the call that they are given to, not to all users of the type.
    """
    for unit in scan.code.units.values():
        for literal in () if scan.code.evaluator.program.is_test(unit.path) else unit.symbols:
            if literal.kind == "object" and literal.definition.expected and literal.names:
                whole = _whole_type(Term(unit, literal.definition.expected))
                if not _is_in_function(literal) or _is_result(literal, whole):
                    yield literal


def _whole_type(expected: Term) -> Term:
    """The type that is expected of the outermost literal, given that of one inside it."""
    while True:
        match part := expected.expression:
            case ex.First():
                expected = expected.part(part.alternatives[0])
            case ex.Member() | ex.Index():
                expected = expected.part(part.owner)
            case ex.Through():
                expected = expected.part(part.value)
            case _:
                return expected


def _function_around(symbol: Symbol) -> Symbol | None:
    around = symbol.parent
    while around and around.kind not in FUNCTION_KINDS and around.kind != "lambda":
        around = around.parent
    return around


def _is_in_function(symbol: Symbol) -> bool:
    return _function_around(symbol) is not None


def _is_result(literal: Symbol, expected: Term) -> bool:
    """Whether a literal is returned by a named function, or by a top-level callback such as a store's initializer."""
    function = _function_around(literal)
    if function is None or (function.kind == "lambda" and _is_in_function(function)):
        return False
    if type(expected.expression) is ex.Call:
        return expected.callee().id == function.definition.expected
    return expected.id == _whole_type(expected.part(function.definition.type)).id


def _implemented(flow: Dataflow, literal: Symbol) -> Iterator[tuple[Symbol, Symbol]]:
    """Each member of a literal's type with the function that the literal gives for it."""
    functions = [(name, one) for name in literal.names or () for one in _functions_at(flow, literal, name)]
    declared = flow.value(Term(literal.unit, literal.definition.expected)) if functions else None
    for name, function in functions if declared else ():
        found = flow.evaluator.members.of(declared, name, Space.VALUE, literal.unit)
        if type(found) is Found and is_node(member := found.symbols[0]) and _is_abstract(member):
            yield member, function


def _is_abstract(member: Symbol) -> bool:
    """Whether a member is one of an interface or an object type."""
    owner = member.parent and nearest_node(member.parent)
    while owner and owner.kind == "field":
        owner = owner.parent and nearest_node(owner.parent)
    return owner is not None and owner.kind in ("interface", "type")


def _functions_at(flow: Dataflow, literal: Symbol, name: str) -> Iterator[Symbol]:
    """The function that is written under a key, or named there."""
    for entry in (one for one in (literal.names or {}).get(name, ()) if type(one) is Symbol):
        values = [Term(entry.unit, value) for value in entry.definition.values] if entry.kind == "field" else []
        named = [one.defined() or (flow.definition(one) if ex.name_of(one.expression) else None) for one in values]
        yield from (one for one in (entry, *named) if one and one.kind in FUNCTION_KINDS and is_node(one))


def _link_known_receivers(scan: Scan, member: Symbol, calls: list[Site]) -> None:
    """A call on a constant that holds a literal runs that literal's function, and none of the others."""
    by_caller = defaultdict(list)
    for site in calls:
        by_caller[site.enclosing].append((site, _own_functions(scan.flow, Term.at(site), member.definition.name)))
    for caller, found in by_caller.items():
        for site, functions in found:
            for function in functions:
                scan.findings.runs(caller, function, site)
        if all(functions for _, functions in found):
            scan.findings.direct(caller, member)


def _own_functions(flow: Dataflow, call: Term, name: str) -> list[Symbol]:
    receiver = call.receiver()
    constant = flow.definition(receiver) if receiver else None
    if constant is None or constant.kind != "constant":
        return []
    pending = [Term(constant.unit, value) for value in constant.definition.values]
    seen = set(pending)
    for term in pending:  # the list grows meanwhile, by the objects that are spread into it
        literals = [origin.object_literal() for origin in flow.origins(term)]
        if len(literals) != 1 or not (literal := literals[0]):
            break
        if name in (literal.names or ()):
            return list(_functions_at(flow, literal, name))
        spread = [one for base in literal.definition.bases if (one := Term(literal.unit, base)) not in seen]
        seen.update(spread)
        pending += spread
    return []
