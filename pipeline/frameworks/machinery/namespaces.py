"""JavaScript's modules as values. Code that hands one on, or indexes it, may use any of its exports."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FILE, VARIABLE_KINDS, Role
from extractors.languages.typescript.expressions import WHOLE_MODULE
from extractors.languages.typescript.modules import EXPORTED
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import Property, functions_of, properties
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found


def link_whole_modules(scan: Scan) -> None:
    """Adds `references` to the exports of each module that is used whole. A test does that only to replace one."""
    flow, code = scan.flow, scan.code
    uses = [(site, flow.items(Term.at(site))[0]) for site in code.named([WHOLE_MODULE], Role.READ)]
    exporting = _exporting_lines(scan)
    for site, term in (*uses, *_indirect_uses(code)):
        if not code.is_test(site) and type(module := flow.value(term)) is Module:
            is_exported = site.enclosing.kind == "file" and site.line in exporting.get(site.unit, ())
            listed = [one for held in _whole_export(flow, module) for one in functions_of(flow, held)]
            for symbol in dict.fromkeys([*(symbol for _, symbol in exported_values(flow, module)), *listed]):
                scan.findings.link(site, symbol, "references")
                if is_exported:
                    scan.findings.handed_over(site.enclosing, symbol)
    for unit, lines in exporting.items():
        _mark_exports(scan, unit, lines)


def _exporting_lines(scan: Scan) -> dict[Unit, set[int]]:
    """The lines of statements such as `export default App` and `module.exports = { add, remove }`."""
    found: dict[Unit, set[int]] = defaultdict(set)
    for site in scan.code.named([EXPORTED], Role.READ):
        literal = (
            Term(site.unit, site.expression.items[0]).object_literal() if type(site.expression) is ex.Tuple else None
        )
        found[site.unit].update(range(site.line, (literal.definition.end_line if literal else site.line) + 1))
    return found


def _mark_exports(scan: Scan, unit: Unit, lines: set[int]) -> None:
    """To export a definition by name is not to use it, so a change to it does not concern all that load the file."""
    is_only_exported: dict[Symbol, bool] = {}
    values = [Term(unit, binding.value) for binding in unit.facts.bindings if binding.exported]
    values += [one for value in values for held in properties(scan.flow, value) for one in held.values]
    exported = {value.id for value in values}
    for site in (site for site in scan.code.sites(unit, Role.READ) if site.enclosing.kind == "file"):
        if named := scan.flow.definition(Term.at(site)):
            is_only_exported[named] = is_only_exported.get(named, True) and site.line in lines and site.id in exported
    for named in (named for named, holds in is_only_exported.items() if holds and is_node(named)):
        scan.findings.handed_over(unit.symbols[FILE], named)


def _whole_export(flow: Dataflow, module: Module) -> Iterator[Property]:
    """The properties of the object that a module assigns to `module.exports`."""
    whole = (entry for entry in module.names.get("default", ()) if type(entry) is Alias)
    return (one for entry in whole for one in properties(flow, Term(entry.unit, entry.expression)))


def exported_values(flow: Dataflow, module: Module) -> Iterator[tuple[str, Symbol]]:
    """The values that a module exports, also through `export *`, with their names."""
    pending = [module]
    for one in islice(pending, BUDGET.items):  # the list grows meanwhile
        stars = (entry for entry in one.names.get("*", ()) if type(entry) is Alias)
        sources = (flow.value(Term(star.unit, star.expression)) for star in stars)
        pending += [source for source in sources if type(source) is Module and source not in pending]
        for name in one.names:
            found = flow.evaluator.modules.exported(one, name, Space.VALUE, None, set())
            if type(found) is Found and is_node(own := found.symbols[0]) and own.kind not in ("type", "interface"):
                yield name, own


def members_of(flow: Dataflow, value: Term) -> Iterator[Property]:
    """The properties of an object, or the exports of a module that stands in its place."""
    if found := list(properties(flow, value)):
        yield from found
    elif type(module := flow.value(value)) is Module:
        yield from _whole_export(flow, module)
        for name, symbol in exported_values(flow, module):
            yield Property(name, symbol, values_of(symbol) if symbol.kind in VARIABLE_KINDS else [])


def exported_code(flow: Dataflow, unit: Unit) -> list[Symbol]:
    """The definitions that a file exports, with the functions of an object that is its `module.exports`."""
    values = [Term(unit, binding.value) for binding in unit.facts.bindings if binding.exported]
    found = [value.defined() or flow.definition(value) for value in values]
    literals = (value for value in values if value.object_literal())
    found += [function for one in literals for held in properties(flow, one) for function in functions_of(flow, held)]
    return list(dict.fromkeys(one for one in found if one and is_node(one) and one.kind not in ("type", "interface")))


def _indirect_uses(code: Code) -> Iterator[tuple[Site, Term]]:
    """The uses that the walker cannot tell from others: of a namespace that a barrel exports, and of `import()`."""
    handed_on = cache(_handed_on)
    for site in code.named({name for unit in code.units.values() for name in _exported_namespaces(unit)}, Role.READ):
        if site.id in handed_on(site.unit):
            yield site, Term.at(site)
    for unit in code.units.values():
        imports = (one.expression for one in unit.facts.references if one.role == Role.IMPORT)
        if any(type(one := unit.facts.expressions[index]) is ex.Module and one.form == "import" for index in imports):
            yield from ((site, Term.at(site)) for site in code.sites(unit, Role.IMPORT) if site.id in handed_on(unit))
        if required := _required_arguments(unit):
            yield from ((site, Term.at(site)) for site in code.sites(unit, Role.IMPORT) if site.id in required)


def _required_arguments(unit: Unit) -> set[int]:
    """The modules that are required in a call's arguments, as in `register(require("./moves"))`."""
    written = unit.expressions
    required = {at for at, one in enumerate(written) if type(one) is ex.Module and one.form == "require"}
    bound = {binding.value for binding in unit.facts.bindings}
    calls = (one for one in written if type(one) is ex.Call) if required - bound else ()
    return {given for call in calls for given in call.arguments if given in required}


def _exported_namespaces(unit: Unit) -> Iterator[str]:
    expressions, bindings = unit.facts.expressions, unit.facts.bindings
    exported = [binding for binding in bindings if binding.exported and binding.name not in ("*", "default")]
    imported = {one.name for one in bindings if exported and type(expressions[one.value]) is ex.Module}
    return (binding.name for binding in exported if binding.name in imported)


def _handed_on(unit: Unit) -> set[int]:
    """The expressions that are arguments, spread or indexed, or whose promise is given a named callback."""
    expressions, found = unit.expressions, set[int]()
    for one in expressions:
        if type(one) is ex.Call:
            found.update(one.arguments)
            is_named = all(type(expressions[given]) is not ex.Defined for given in one.arguments)
            if type(callee := expressions[one.callee]) is ex.Member and callee.name == "then" and is_named:
                found.add(callee.owner)
        elif type(one) is ex.Index and type(expressions[one.key]) is not ex.Literal:
            found.add(one.owner)
    for definition in unit.facts.definitions:
        if definition.kind in ("object", "field"):
            found.update(definition.bases, definition.values)
    found.update([one.value for index in found if type(one := expressions[index]) is ex.Through])
    promises = [one for index in found if type(one := expressions[index]) is ex.Sequence and one.type_name == "Promise"]
    return found.union(*(promise.items for promise in promises))
