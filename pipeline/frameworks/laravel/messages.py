"""Leads from the code that dispatches a job or an event, or runs a command, to the method that handles it."""

from collections import defaultdict
from collections.abc import Hashable

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import declared_members, production_classes
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import classes_of, entries, listed, method_named, named_method, setting
from pipeline.frameworks.machinery.types import parameter_types, supertypes, type_key
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import alternatives

COMMAND = r"Illuminate\.Console\.(Generator)?Command"
_HANDLERS = ("handle", "__invoke")
_OF_CLASS = ("dispatch", "dispatchSync", "dispatchNow", "dispatchIf", "dispatchUnless", "dispatchAfterResponse")
_OF_OBJECT = ("dispatch_sync", "dispatch_now", "event", "broadcast", "job", "chain", "batch", "withChain")
_LISTEN = r"(Illuminate\.Support\.Facades\.)?Event\.listen|Illuminate\.(Contracts\.)?Events\.Dispatcher\.listen"


def link_messages(scan: Scan) -> None:
    listeners = _listeners(scan)
    for site in scan.code.outside_calls([*_OF_CLASS, *_OF_OBJECT]):
        for message in _messages(scan, Term.at(site)):
            heard = [one for key in supertypes(scan.code, message) for one in listeners.get(key, ())]
            for listener in dict.fromkeys(heard):
                scan.findings.link(site, listener, "calls")
            if not heard and type(message) is Symbol and (handler := method_named(scan, message, *_HANDLERS)):
                scan.findings.entry_point(handler, "job")
                scan.findings.link(site, handler, "calls")
    _link_commands(scan)


def _messages(scan: Scan, call: Term) -> list[Hashable]:
    """The class in `Job::dispatch($id)`, or those of the objects in `dispatch(new Job)` and `Bus::chain([...])`."""
    receiver = call.receiver()
    for cls in classes_of(scan, receiver) if call.method_name() in _OF_CLASS else ():
        outside = (str(key) for key in supertypes(scan.code, cls) if type(key) is str)
        if any(name.endswith((".Dispatchable", "Queue.Queueable")) for name in outside):
            return [cls]
    given = [[item, *item.chain()][-1] for item in listed(scan, call.argument(0))]  # `(new Job)->delay(5)`
    return [key for item in given for key in _keys(scan, item)]


def _keys(scan: Scan, event: Term) -> list[Hashable]:
    """An event's class, or its name if it is a string."""
    return [*(classes_of(scan, event) or scan.flow.constants(event) or scan.flow.external_names(event))]


def _listeners(scan: Scan) -> dict[Hashable, list[Symbol]]:
    """By event: those that a provider lists, that code registers, or that Laravel discovers by their parameter."""
    found: dict[Hashable, list[Symbol]] = defaultdict(list)

    def add(keys: list[Hashable], listener: Symbol | None) -> None:
        if listener:
            scan.findings.entry_point(listener, "listener")
            for key in keys:
                found[key].append(listener)

    for provider in subclasses_of(scan, r".*\.EventServiceProvider"):
        for event, listeners in (one for table in setting(scan, provider, "$listen") for one in entries(scan, table)):
            for listener in listed(scan, listeners):
                add(_keys(scan, event), named_method(scan, listener, *_HANDLERS))
    for site in scan.code.matching(_LISTEN):
        call = Term.at(site)
        for event in listed(scan, call.argument(0)) if call.argument(1) else ():
            add(_keys(scan, event), named_method(scan, call.argument(1), *_HANDLERS))
    for cls in (cls for cls in scan.shared(production_classes) if "/Listeners/" in cls.unit.path):
        for method in (one for one in declared_members(cls, "method") if one.definition.name.startswith(_HANDLERS)):
            for declared in parameter_types(scan.code, method)[:1]:
                add(list(map(type_key, alternatives(declared))), method)
    return found


def _link_commands(scan: Scan) -> None:
    commands: dict[str | Symbol, Symbol] = {}  # by name and by class
    for cls in subclasses_of(scan, COMMAND):
        if handler := method_named(scan, cls, *_HANDLERS):
            names = scan.flow.listed_constants(*setting(scan, cls, "$signature"), *setting(scan, cls, "$name"))
            commands |= dict.fromkeys([cls, *(word for name in names for word in name.split()[:1])], handler)
    for site in scan.code.outside_calls(["call", "callSilent", "queue", "command", "artisan"]) if commands else ():
        _link_command(scan, site, commands)


def _link_command(scan: Scan, site: Site, commands: dict[str | Symbol, Symbol]) -> None:
    given = Term.at(site).argument(0)
    words = [word for line in scan.flow.constants(given) for word in line.split()[:1]]
    for key in (*words, *classes_of(scan, given)):
        if key in commands:
            scan.findings.link(site, commands[key], "calls")
