"""JavaScript's modules as values. Code that hands one on, or indexes it, may use any of its exports."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from extractors import expressions as ex
from extractors.facts import FILE, Role
from extractors.languages.typescript.expressions import WHOLE_MODULE
from extractors.languages.typescript.modules import EXPORTED
from extractors.packed import may_mention
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.exports import assigned_exports, exported_values
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import functions_of, properties
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.rows import is_node


def link_whole_modules(scan: Scan) -> None:
    """Adds `references` to the exports of each module that is used whole. A test does that only to replace one."""
    flow, code = scan.flow, scan.code
    uses = [(site, flow.items(Term.at(site))[0]) for site in code.named([WHOLE_MODULE], Role.READ)]
    exporting = _exporting_lines(scan)
    for site, term in (*uses, *_indirect_uses(code)):
        if not code.is_test(site) and type(module := flow.value(term)) is Module:
            is_exported = site.enclosing.kind == "file" and site.line in exporting.get(site.unit, ())
            listed = [one for held in assigned_exports(flow, module) for one in functions_of(flow, held)]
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
    written = unit.expressions if may_mention(unit.facts, "require") else []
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
