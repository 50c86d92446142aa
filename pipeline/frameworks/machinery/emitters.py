"""Node's `EventEmitter` and its likes: `emit("paid")` runs the listeners that `on("paid")` gave to the same emitter."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import nodes_in
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Instance, This

_PACKAGES = ("events", "node:events", "eventemitter", "emittery", "mitt", "tiny-emitter", "nanoevents")
_LISTENING = ("on", "once", "addListener", "prependListener", "prependOnceListener")


def link_listeners(scan: Scan) -> None:
    if not scan.code.mentions(*_PACKAGES):
        return
    listeners: dict[tuple[object, str], list[Symbol]] = defaultdict(list)
    for site in (site for site in scan.code.outside_calls(_LISTENING) if not scan.code.is_test(site)):
        call = Term.at(site)
        for emitter in _emitters(scan, call, with_ancestors=False):
            for event in scan.flow.constants(call.argument(0)):
                listeners[emitter, event] += run_by(scan, call.argument(1))
    for site in scan.code.outside_calls(["emit", "emitAsync"]) if listeners else ():
        call = Term.at(site)
        emitters = _emitters(scan, call, with_ancestors=True)
        read = partial(scan.flow.constants, call.argument(0))
        for events, at in scan.flow.credited(site, read, bool) if emitters else ():
            for listener in (one for emitter in emitters for event in events for one in listeners[emitter, event]):
                scan.findings.runs(at.enclosing, listener, at)


def _emitters(scan: Scan, call: Term, *, with_ancestors: bool) -> list[object]:
    """What tells a call's emitter from others: the repository's class that it is of, or else the call that made it."""
    flow, receiver = scan.flow, call.receiver()
    if receiver is None or not any(name.startswith(_PACKAGES) for name in flow.callee_names(call)):
        return []
    if isinstance(value := flow.value(receiver), Instance | This):
        above = flow.evaluator.ancestry.ancestors(value.cls.whole) if with_ancestors else ()
        return [*dict.fromkeys([value.cls.whole, *(one.cls.whole for one in above if type(one) is Instance)])]
    return [(origin.unit, origin.id) for origin in flow.origins(receiver) if origin.is_call]


def run_by(scan: Scan, callback: Term | None) -> Iterator[Symbol]:
    """The nodes that stand for a callback. An anonymous one is no node, so these are the definitions that it calls."""
    if callback is None:
        return
    yield from nodes_in(scan.flow, callback.receiver() or callback if callback.method_name() == "bind" else callback)
    for function in (one for one in scan.flow.functions(callback) if one.kind == "lambda"):
        for site in _sites_in(scan, function):
            yield from scan.flow.own_callees(Term.at(site))


def _sites_in(scan: Scan, function: Symbol) -> Iterator[Site]:
    lines = range(function.definition.start_line, function.definition.end_line + 1)
    by_line = scan.shared(_calls_by_line)(function.unit)
    return (site for line in lines for site in by_line.get(line, ()))


def _calls_by_line(scan: Scan) -> Callable[[Unit], dict[int, list[Site]]]:
    @cache
    def of(unit: Unit) -> dict[int, list[Site]]:
        found = defaultdict(list)
        for site in scan.code.sites(unit):
            found[site.line].append(site)
        return found

    return of
