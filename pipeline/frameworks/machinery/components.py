"""Finds the components behind a value, for the frameworks in which a component is a file or a class."""

from collections.abc import Iterable, Iterator

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import properties
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import own_symbol

COMPONENT_FILES = (".vue", ".svelte", ".astro")


def loaded_by(flow: Dataflow, terms: Iterable[Term]) -> list[Symbol]:
    """The files, classes and variables that values stand for, through lazy imports and the calls that wrap them."""
    found: list[Symbol] = []
    for term in terms:
        found += _loaded(flow, term, set())
    return list(dict.fromkeys(found))


def _loaded(flow: Dataflow, term: Term, seen: set[Term]) -> list[Symbol]:
    if term in seen or len(seen) > BUDGET.items:
        return []
    seen.add(term)
    denoted = flow.evaluator.denote(term.unit, term.id) if not term.is_call else None
    if type(denoted) is Module:
        file = flow.code.units.get(denoted.key)
        if file and file.path.endswith(COMPONENT_FILES):
            return [file.symbols[0]]
        denoted = flow.evaluator.modules.as_value(denoted, term.unit)
        if type(denoted) is Module and (file := flow.code.units.get(denoted.key)):
            return [file.symbols[0]]
    symbol = own_symbol(denoted)
    if symbol and symbol.kind in CLASS_KINDS:
        return [symbol] if is_node(symbol) else []
    steps = values_of(symbol) if symbol else _steps(flow, term)
    found = [one for step in steps for one in _loaded(flow, step, seen)]
    return found or ([symbol] if symbol and symbol.kind in VARIABLE_KINDS and is_node(symbol) else [])


def _steps(flow: Dataflow, term: Term) -> list[Term]:
    match expression := term.expression:
        case ex.Sequence(type_name="Promise"):
            return term.parts(expression.items)
        case ex.Through():
            return [term.part(expression.value)]
        case ex.First() | ex.Union():
            return term.parts(expression.alternatives)
        case ex.Call():
            wrapped = [*term.arguments()[:1], *flow.shallow_fields(term.argument(0), "loader", "component")]
            return wrapped if term.method_name() != "catch" else list(filter(None, [term.receiver()]))
    return []


def link_component_values(scan: Scan, unit: Unit) -> None:
    """A component shows those that it loads lazily or names as values, as in `tabs = [Home]`."""
    for site in (*scan.code.sites(unit, Role.IMPORT), *scan.code.sites(unit, Role.READ)):
        written = site.expression
        if type(written) is ex.Name or (type(written) is ex.Module and written.form == "import"):
            denoted = scan.flow.evaluator.denote(unit, site.id)
            file = scan.code.units.get(denoted.key) if type(denoted) is Module else None
            if file and file.path.endswith(COMPONENT_FILES):
                scan.findings.link(site, file.symbols[0], "renders")


def entries(flow: Dataflow, owner: Term) -> Iterator[Symbol]:
    """The members of an object literal, with those that are spread into it."""
    return (held.symbol for held in properties(flow, owner))


def function_of(flow: Dataflow, member: Symbol) -> Symbol:
    """The function that a member of an object stands for, as in `{ save }`, or else the member."""
    held = [] if member.kind in FUNCTION_KINDS else [one for term in values_of(member) for one in flow.functions(term)]
    return held[0] if len(held) == 1 and is_node(held[0]) else member


def top_of(unit: Unit) -> Site:
    """The first line of a file."""
    return Site.of(unit.symbols[0])
