"""Node's `EventEmitter` and its likes: `emit("paid")` runs the listeners that `on("paid")` gave to the same emitter."""

from collections import defaultdict
from functools import partial

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.callbacks import run_by
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol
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
