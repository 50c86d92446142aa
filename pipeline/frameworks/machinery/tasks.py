"""Background tasks: functions that a decorator registers, and that code queues instead of calling."""

from collections import defaultdict

from msgspec import Struct

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import class_setting
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.findings import candidate
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol


class Tasks(Struct, frozen=True):
    """Declares a task queue. Queueing a task gives a `calls` edge to it."""

    decorators: str  # a pattern for the plain external names of the decorators that make a task
    senders: str  # the methods of a task that queue it
    name: str = ""  # the selector for the name that a decorator gives; the default is the function's dotted path
    by_name: str = ""  # the functions and methods that queue the task whose name is their first argument
    bases: str = ""  # a pattern for the base of the tasks that are classes, with a `name` and a method `run`

    def apply(self, scan: Scan) -> None:
        flow, layout = scan.flow, scan.code.evaluator.program.layout
        named: dict[str, list[Symbol]] = defaultdict(list)
        for site in scan.code.matching(self.decorators, Role.DECORATOR):
            task = site.enclosing
            scan.findings.entry_point(task, "task")
            given = [name for term in flow.select(Term.at(site), self.name) for name in flow.constants(term)]
            for name in given or [f"{layout.qualifier(task.unit.path, '')}.{task.definition.name}"]:
                named[name].append(task)
        for cls in subclasses_of(scan, self.bases) if self.bases else ():
            if declared := class_setting(flow, cls, "name"):
                named[declared].append(flow.member(cls, "run") or cls)
        tasks = {task for found in named.values() for task in found}
        for site in scan.code.outside_calls(self.senders.split()) if tasks else ():
            if len(sent := tasks.intersection(flow.functions(Term.at(site).receiver()))) == 1:
                scan.findings.link(site, sent.pop(), "calls")
        for site in scan.code.outside_calls(self.by_name.split()) if tasks else ():
            for name in flow.constants(Term.at(site).argument(0, "name")):
                fitting = list(dict.fromkeys(named.get(name, ())))
                if len(fitting) > 1:
                    scan.findings.unresolved(site, name, "calls", "ambiguous", list(map(candidate, fitting)))
                elif fitting:
                    scan.findings.link(site, fitting[0], "calls")
        for site in scan.code.named(named, Role.NAMED):  # as in a schedule
            for name in flow.constants(Term.at(site)):
                for task in named.get(name, ()):
                    scan.findings.link(site, task, "references")
