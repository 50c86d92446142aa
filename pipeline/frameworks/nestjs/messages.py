"""Leads NestJS's messages from their senders to their handlers: events, Bull's jobs, and commands and queries."""

from collections import defaultdict
from functools import partial

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import fits_parts
from pipeline.frameworks.nestjs.providers import classes_in, tokens
from pipeline.resolve.program import Symbol

_BULL = r"@nestjs/bull(mq)?"
_ANY_JOB = "*"


def link_events(scan: Scan) -> None:
    _link_emitters(scan)
    _link_buses(scan)


def _link_emitters(scan: Scan) -> None:
    """`emit("order.paid")` runs each `@OnEvent` method for that name, or for a pattern such as `order.*`."""
    flow, by_event, patterns = scan.flow, defaultdict(list), []
    for site in scan.code.matching(r"@nestjs/event-emitter\.OnEvent", Role.DECORATOR):
        scan.findings.entry_point(site.enclosing, "event")
        for event in (key for item in flow.items(Term.at(site).argument(0)) for key in tokens(flow, item)):
            by_event[event].append(site.enclosing)
            if isinstance(event, str) and "*" in event:
                patterns.append((event, site.enclosing))
    for site in scan.code.matching(r"(@nestjs/event-emitter|eventemitter2)(\.EventEmitter2)?\.emit(Async)?"):
        given = Term.at(site).argument(0)
        for events, at in flow.credited(site, partial(tokens, flow, given), bool) if given else ():
            for event in events:
                fitting = [one for pattern, one in patterns if isinstance(event, str) and _matches(pattern, event)]
                for handler in (*by_event.get(event, ()), *fitting):
                    scan.findings.runs(at.enclosing, handler, at)


def _matches(pattern: str, event: str) -> bool:
    """`*` stands for one word of a name, and `**` for any number."""
    return fits_parts(event, pattern.split("*"), "" if "**" in pattern else ".")


def _link_buses(scan: Scan) -> None:
    """`bus.execute(new Pay())` runs the `@CommandHandler(Pay)`, and likewise for queries and events."""
    flow, handlers = scan.flow, defaultdict(list)
    for site in scan.code.matching(r"@nestjs/cqrs\.(Command|Query|Events)Handler", Role.DECORATOR):
        for method in members_named(scan, site.enclosing, "execute|handle"):
            scan.findings.entry_point(method, "event")
            for message in (cls for given in Term.at(site).arguments() for cls in classes_in(flow, given)):
                handlers[message].append(method)
    for site in scan.code.matching(r"@nestjs/cqrs\.\w+\.(execute|publish|publishAll|apply)"):
        for message in (cls for given in Term.at(site).arguments()[:1] for cls in classes_in(flow, given)):
            for method in handlers.get(message, ()):
                scan.findings.runs(site.enclosing, method, site)


def link_queues(scan: Scan) -> None:
    """`queue.add("resize")` on an injected queue runs that queue's processor."""
    processors = _processors(scan)
    if not processors:
        return
    flow, injected = scan.flow, _injected_queues(scan)
    for site in scan.code.outside_calls(["add", "addBulk"]):
        call = Term.at(site)
        field = flow.definition(receiver) if (receiver := call.receiver()) else None
        for queue in injected.get(field, ()) if field else ():
            jobs, names = processors.get(queue, {}), flow.constants(call.argument(0))
            wanted = [name for name in (*names, _ANY_JOB) if name in jobs] if names else list(jobs)
            for method in (method for name in wanted for method in jobs[name]):
                scan.findings.runs(site.enclosing, method, site)


def _processors(scan: Scan) -> dict[str, dict[str, list[Symbol]]]:
    """Each queue's methods, by the name of the job."""
    marked: dict[Symbol | None, list[Site]] = defaultdict(list)
    for site in scan.code.matching(rf"{_BULL}\.Process", Role.DECORATOR):
        marked[site.enclosing.parent].append(site)
    queues: dict[str, dict[str, list[Symbol]]] = defaultdict(lambda: defaultdict(list))
    for site in scan.code.matching(rf"{_BULL}\.Processor", Role.DECORATOR):
        cls = site.enclosing
        jobs = [(job, one.enclosing) for one in marked[cls] for job in _names(scan, one, _ANY_JOB)]
        for job, method in jobs or [(_ANY_JOB, method) for method in members_named(scan, cls, "process")]:
            scan.findings.entry_point(method, "job")
            for queue in _names(scan, site, "default"):
                queues[queue][job].append(method)
    return queues


def _injected_queues(scan: Scan) -> dict[Symbol, list[str]]:
    """The queues by the fields that hold them. A parameter's decorator is matched to its field by their order."""
    marks: dict[Symbol, list[Site]] = defaultdict(list)
    for site in scan.code.matching(rf"{_BULL}\.InjectQueue", Role.DECORATOR):
        marks[site.enclosing].append(site)
    found = {}
    for marked, sites in marks.items():
        fields: list[Symbol | None] = [marked]
        if marked.kind == "constructor" and marked.parent:
            typed = ((one, Term(marked.unit, one.type)) for one in marked.definition.parameters)
            queues = (one for one, kind in typed if any("Queue" in name for name in scan.flow.external_names(kind)))
            fields = [scan.flow.member(marked.parent, parameter.name) for parameter in queues]
        for field, site in zip(fields, sorted(sites, key=lambda one: (one.line, one.col)), strict=False):
            if field:
                found[field] = _names(scan, site, "default")
    return found


def _names(scan: Scan, mark: Site, default: str) -> list[str]:
    return scan.flow.listed_constants(*scan.flow.select(Term.at(mark), "0.name 0")) or [default]
