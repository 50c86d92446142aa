"""JavaScript's modules as values. Code that hands one on, or indexes it, may use any of its exports."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Role
from extractors.languages.typescript.expressions import WHOLE_MODULE
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found


def link_whole_modules(scan: Scan) -> None:
    """Adds `references` to the exports of each module that is used whole. A test does that only to replace one."""
    flow, code = scan.flow, scan.code
    uses = [(site, flow.items(Term.at(site))[0]) for site in code.named([WHOLE_MODULE], Role.READ)]
    for site, term in (*uses, *_indirect_uses(code)):
        if not code.is_test(site) and type(module := flow.value(term)) is Module:
            for _, symbol in exported_values(flow, module):
                scan.findings.link(site, symbol, "references")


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
