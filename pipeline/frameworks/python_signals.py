"""The signals of Blinker and Django: objects that code sends, and to which other code connects its receivers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol

_LIBRARIES = ("django.", "blinker.", "flask.", "flask_login.", "allauth.")
_SENDERS = ("send", "send_robust", "asend", "asend_robust", "send_async")


class Connection(NamedTuple):
    site: Site
    signal: Symbol | str  # the repository's variable that holds it, or its external name
    receiver: Symbol
    sender: Term | None


def connections(scan: Scan) -> list[Connection]:
    """Finds the receivers of Django's and Blinker's signals, and links their senders. Use it through `scan.shared`."""
    found = list(_connections(scan))
    receivers: dict[Symbol | str, list[Connection]] = defaultdict(list)
    for one in found:
        scan.findings.entry_point(one.receiver, "signal")
        receivers[one.signal].append(one)
    for site in scan.code.outside_calls(_SENDERS) if found else ():
        call = Term.at(site)
        sent_by = scan.flow.functions(call.argument(0, "sender"))
        for one in (one for signal in _signals(scan.flow, call.receiver()) for one in receivers.get(signal, ())):
            wanted = scan.flow.functions(one.sender)
            is_for_it = not wanted or not sent_by or wanted[0] in sent_by
            if is_for_it and (site.unit is one.site.unit or not scan.code.is_test(one.site)):
                scan.findings.link(site, one.receiver, "calls")
    return found


def _connections(scan: Scan) -> Iterator[Connection]:
    flow = scan.flow
    for site in scan.code.matching(r"django\.dispatch\.(dispatcher\.)?receiver", Role.DECORATOR):
        mark = Term.at(site)
        for signal in (one for item in flow.items(mark.argument(0, "signal")) for one in _signals(flow, item)):
            yield Connection(site, signal, site.enclosing, mark.argument(None, "sender"))
    for site in scan.code.named(["connect", "connect_via"], Role.DECORATOR):
        for signal in _signals(flow, Term.at(site).owner()):
            yield Connection(site, signal, site.enclosing, None)
    for site in scan.code.outside_calls(["connect"]):
        call = Term.at(site)
        for signal in _signals(flow, call.receiver()):
            for receiver in flow.functions(call.argument(0, "receiver")):
                yield Connection(site, signal, receiver, call.argument(1, "sender"))


def _signals(flow: Dataflow, term: Term | None) -> list[Symbol | str]:
    names = [name for name in flow.external_names(term) if name.startswith(_LIBRARIES)] if term else []
    if term is None or not any("signal" in name.lower() for name in names):
        return []
    variable = flow.definition(term)
    return [variable] if variable else [*names]


def _find(scan: Scan) -> None:
    scan.shared(connections)


# Django and Flask ask for the connections themselves.
FRAMEWORK = Framework(packages="blinker", find=_find)
