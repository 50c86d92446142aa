"""Tables that Python code fills with functions after it has made them, as `HANDLERS[name] = function` does.

The variable or field `references` each function, so a change to one reaches the code that calls through the table.
"""

from collections.abc import Iterator

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Role
from extractors.languages.python.registrations import STORED
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol


def _link_registries(scan: Scan) -> None:
    for site in scan.code.named([STORED], Role.NAMED):
        table, value = scan.flow.items(Term.at(site))
        holder = scan.flow.definition(table)
        if holder and holder.kind in VARIABLE_KINDS and scan.code.is_test(site) <= scan.code.is_test(Site.of(holder)):
            for function, at in _stored(scan, site, value):
                scan.findings.edge(holder, function, "references", at, "framework")


def _stored(scan: Scan, site: Site, value: Term) -> Iterator[tuple[Symbol, Site]]:
    """The functions and classes that a value is. For a decorator's parameter, those are the ones that it decorates."""
    expression = value.expression
    if type(expression) is ex.Parameter:
        decorator = value.unit.symbols[expression.function]
        for one in (decorator, decorator.parent):
            for use in scan.code.callers(one, Role.DECORATOR) if one and one.kind in FUNCTION_KINDS else ():
                if not scan.code.is_test(use):
                    yield use.enclosing, use
    elif (named := scan.flow.definition(value)) and named.kind in ("function", "method", "class"):
        yield named, site


FRAMEWORK = Framework(find=_link_registries)
