"""Pluggy: a call of a hook calls each of its implementations."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol


def _marked(scan: Scan, marker: str) -> Iterator[Site]:
    """The uses of a marker as a decorator. A host makes its own, and a plug-in imports the host's."""
    for made in scan.code.matching(rf"pluggy\.(\w+\.)?Hook{marker}Marker"):
        for holder in Term.at(made).holders():
            yield from scan.code.callers(holder, Role.DECORATOR)
    yield from scan.code.matching(rf".*\.hook{marker}", Role.DECORATOR)


def _is_on_relay(scan: Scan, call: Term) -> bool:
    """Whether a call is made on something like `manager.hook`. Any other method may share a hook's name."""
    receiver = call.receiver()
    terms = [receiver, *scan.flow.origins(receiver)] if receiver else []
    names = [*scan.flow.callee_names(call), *(term.spelled_name() or term.called_name() for term in terms)]
    return any("hook" in name.lower() for name in names)


def _link_hooks(scan: Scan) -> None:
    hooks: dict[str, list[tuple[Symbol, str]]] = defaultdict(list)
    for marker, edge_type in (("impl", "calls"), ("spec", "references")):
        for site in _marked(scan, marker):
            scan.findings.entry_point(site.enclosing, "hook")
            names = scan.flow.constants(Term.at(site).argument(None, "specname")) or [site.enclosing.definition.name]
            hooks[names[0]].append((site.enclosing, edge_type))
    for site in scan.code.outside_calls(hooks):
        call = Term.at(site)
        for function, edge_type in hooks.get(call.method_name(), ()) if _is_on_relay(scan, call) else ():
            if scan.code.is_test(site) or not scan.code.is_test(Site.of(function)):
                scan.findings.link(site, function, edge_type)


FRAMEWORK = Framework(find=_link_hooks)
