"""Leads from `dispatch` to the listeners of an event, and to the handlers of a message."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import classes_of, entries, method_named, setting
from pipeline.frameworks.machinery.types import parameter_types, supertypes, type_key
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import alternatives

Receivers = Iterator[tuple[list[Hashable], Symbol | None]]  # each with the classes or names of its events


def link_events(scan: Scan) -> None:
    receivers: dict[Hashable, list[Symbol]] = defaultdict(list)
    for keys, method in (*_subscribers(scan), *_marked(scan)):
        if method:
            scan.findings.entry_point(method, "listener")
            for key in keys:
                receivers[key].append(method)
    for site in scan.code.outside_calls(["dispatch"]) if receivers else ():
        given = Term.at(site).arguments()[:2]
        names = [name for term in given for name in scan.flow.constants(term)]
        types = [one for term in given[:1] for key in _keys(scan, term) for one in supertypes(scan.code, key)]
        for method in dict.fromkeys(one for key in names or types for one in receivers.get(key, ())):
            scan.findings.link(site, method, "calls")


def _keys(scan: Scan, event: Term | None) -> list[Hashable]:
    if event is None:
        return []
    return [*(scan.flow.constants(event) or classes_of(scan, event) or scan.flow.external_names(event))]


def _subscribers(scan: Scan) -> Receivers:
    """An event has a method's name, a name with a priority, or a list of those."""
    for cls in subclasses_of(scan, r"Symfony\..*\.EventSubscriberInterface"):
        tables = setting(scan, cls, "getSubscribedEvents")
        for event, listeners in (entry for table in tables for entry in entries(scan, table)):
            for item in scan.flow.elements(listeners):
                if ex.is_literal(item.expression, "string"):
                    yield _keys(scan, event), method_named(scan, cls, *scan.flow.constants(item))
    for cls in subclasses_of(scan, r"Symfony\..*\.MessageHandlerInterface"):
        yield _by_parameter(scan, method_named(scan, cls, "__invoke"))


def _marked(scan: Scan) -> Receivers:
    for site in scan.code.matching(r"Symfony\..*\.As(EventListener|MessageHandler)", Role.DECORATOR):
        keys, method = _by_parameter(scan, _method_of(scan, site))
        is_listener = scan.flow.calls(mark := Term.at(site), ".*Listener")
        yield _keys(scan, mark.argument(0 if is_listener else None, "event", "handles")) or keys, method


def _method_of(scan: Scan, site: Site) -> Symbol | None:
    """The marked method. For a class: the one that the attribute names, `onKernelRequest`, or `__invoke`."""
    if site.enclosing.kind == "method":
        return site.enclosing
    mark = Term.at(site)
    events = scan.flow.constants(mark.argument(0, "event"))
    by_event = ["on" + "".join(filter(str.isalnum, event)) for event in events]
    return method_named(scan, site.enclosing, *scan.flow.constants(mark.argument(1, "method")), *by_event, "__invoke")


def _by_parameter(scan: Scan, method: Symbol | None) -> tuple[list[Hashable], Symbol | None]:
    types = parameter_types(scan.code, method)[:1] if method else []
    return [type_key(one) for declared in types for one in alternatives(declared)], method
