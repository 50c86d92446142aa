"""Finds the calls that read or write a table through the methods that an ORM declares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.chains import chain_of, receiver_of
from pipeline.frameworks.machinery.orm.held import Form, Held, Model, Open
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE, record_access
from pipeline.resolve.program import Symbol, Unit


def selection_of(mapping: Mapping, call: Term) -> Iterator[Term]:
    """The calls that build the query on which a call is made. The chain ends at a row that was loaded."""
    for link in list(chain_of(call))[1:]:
        if (held := mapping.held(link)) and held.form is Form.ROW:
            break
        yield link


def link_calls(mapping: Mapping) -> None:
    """Records the calls of the declared methods. A query that only selects the rows for a write is no read."""
    orm = mapping.orm
    row_reads, row_writes, links = (set(one.split()) for one in (orm.row_reads, orm.row_writes, orm.links))
    reading: dict[Term, tuple[Site, Held]] = {}
    feeding: set[Term] = set()
    for site, call in mapping.calls(sorted(mapping.reads | mapping.writes | row_reads | row_writes | links)):
        name, receiver = call.called_name(), receiver_of(call)
        is_parameter = receiver is not None and type(receiver.expression) is ex.Parameter
        on = mapping.held_or_open(receiver) if name in row_writes and is_parameter else mapping.held(receiver)
        if on is None:
            continue
        if on.form is Form.ROW:
            mapping.use(site, on, *[READ] * (name in row_reads), *[WRITE] * (name in row_writes))
        elif name in links and on.through:
            record_access(mapping.scan, site, [on.through], WRITE)
            mapping.writers.add(site.enclosing)
        elif not mapping.is_query(on):
            continue
        elif name in mapping.writes or name in links:
            mapping.use(site, on, *[READ] * (name in mapping.reads), WRITE)
            record_access(mapping.scan, site, [on.through], WRITE)
            feeding.update(selection_of(mapping, call))
        elif name in mapping.reads:
            reading[call] = site, on
        for path in orm.joins(mapping, call) if orm.joins and mapping.is_query(on) else ():
            mapping.use_path(site, on, path)
    _link_overrides(mapping, row_writes)
    for call, (site, on) in reading.items():
        earlier = reading.get(receiver_of(call) or call)
        is_first = earlier is None or earlier[1].model != on.model or receiver_of(call) in feeding
        if call not in feeding and is_first:
            mapping.use(site, on, READ)
            record_access(mapping.scan, site, [on.through], READ)


def _link_overrides(mapping: Mapping, row_writes: set[str]) -> None:
    """A model's own `save`, or a manager's own `create`, is taken to call the library's."""
    for site in mapping.code.named(sorted(row_writes | mapping.writes)):
        call = Term.at(site)
        own = [] if mapping.code.is_test(site) else mapping.flow.own_callees(call)
        if any(one.parent and one.parent.kind != "interface" for one in own):
            on = mapping.held(receiver_of(call))
            if on and call.called_name() in {Form.ROW: row_writes, Form.QUERY: mapping.writes}.get(on.form, ()):
                mapping.use(site, on, WRITE)


def link_tracked_changes(mapping: Mapping, commits: Iterable[Site]) -> None:
    """A function that commits with no write of its own has changed the one model that it handles."""
    by_unit: dict[Unit, dict[Symbol, Site]] = defaultdict(dict)
    for site in commits:
        if site.enclosing not in mapping.writers and site.enclosing.kind in FUNCTION_KINDS:
            by_unit[site.unit].setdefault(site.enclosing, site)
    for unit, functions in by_unit.items():
        handled: dict[Symbol, set[Model | Open]] = defaultdict(set)
        for site in (*mapping.code.sites(unit, Role.READ), *mapping.code.sites(unit)):
            if site.enclosing in functions and (owner := Term.at(site).owner()):
                held = mapping.held(owner)
                handled[site.enclosing] |= {held.model} if held and held.form is Form.ROW else set()
        for function, models in handled.items():
            if len(models) == 1:
                mapping.use(functions[function], Held(models.pop(), Form.ROW), WRITE)
