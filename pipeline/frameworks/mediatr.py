"""MediatR: a `calls` edge from each place that sends a message to the methods that handle it."""

import re
from collections import defaultdict

from extractors.expressions import Space
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import run_members, subclasses_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.types import are_deployed_together, is_test_code
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found, Instance

_HANDLER = re.compile(r"(MediatR\.)?I(Request|Notification)Handler")
_BEHAVIOUR = r"(MediatR\.(Pipeline\.)?)?I(PipelineBehavior|Request(Pre|Post)Processor|RequestExceptionHandler)"
_SENDER = re.compile(r"(MediatR\.)?I(Mediator|Sender|Publisher)\.\w+")


def _link_messages(scan: Scan) -> None:
    flow, handlers = scan.flow, _handlers(scan.code)
    behaviours = subclasses_of(scan, _BEHAVIOUR)
    for cls in behaviours:
        run_members(scan, cls, "Handle|Process", "middleware")
    for method in (method for methods in handlers.values() for method in methods if method.parent):
        scan.findings.entry_point(method, "task")
        for cls in filter(None, (method.parent, *behaviours)):  # the container makes them for each message
            may_use = is_test_code(scan.code, method) or not is_test_code(scan.code, cls)
            if may_use and are_deployed_together(scan.code, cls, method):
                scan.findings.runs(method, cls, Site.of(method))
    for site in scan.code.named(("Send", "Publish")) if handlers else ():
        call = Term.at(site)
        if (given := call.argument(0)) and any(map(_SENDER.fullmatch, flow.callee_names(call))):
            message = flow.value(given)
            for method in handlers.get(message.cls, ()) if type(message) is Instance else ():
                scan.findings.edge(site.enclosing, method, "calls", site, "ast_inferred")


def _handlers(code: Code) -> dict[Symbol, list[Symbol]]:
    """The `Handle` methods of each message's class."""
    evaluator, handlers = code.evaluator, defaultdict(list)
    for cls in (symbol for unit in code.units.values() for symbol in unit.symbols if symbol.definition.bases):
        for base in evaluator.ancestry.bases(cls.whole):
            message = base.arguments[0] if base.arguments else None
            if type(message) is not Instance or not _HANDLER.fullmatch(outside_name(base)):
                continue
            found = evaluator.members.of(Instance(cls.whole), "Handle", Space.CALLED, None)
            for method in found.symbols if type(found) is Found else ():
                taken = [evaluator.value(method.unit, first.type) for first in method.definition.parameters[:1]]
                if not method.unit.is_stub and taken == [message]:
                    handlers[message.cls].append(method)
    return handlers


FRAMEWORK = Framework(packages="MediatR", find=_link_messages)
