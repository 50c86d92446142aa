"""Links the elements and pipes in Angular's templates to the classes that have their selectors and names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Role
from extractors.paths import nearest
from extractors.templates.angular import ELEMENT
from extractors.templates.angular_expressions import PIPE
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.findings import candidate
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import is_test_code
from pipeline.resolve.program import Symbol

_SELECTOR = re.compile(r"\s*([\w-]*)((?:\[[^\]]*\])*)")


class _Selector(NamedTuple):
    tag: str
    attributes: frozenset[str]
    cls: Symbol
    is_component: bool


def link_templates(scan: Scan) -> None:
    selectors: dict[str, list[_Selector]] = defaultdict(list)  # by the tag, or else by one attribute
    for selector in _selectors(scan):
        selectors[selector.tag or min(selector.attributes)].append(selector)
    for site, noted in _notes(scan, ELEMENT):
        tag, *attributes = noted.split()
        candidates = (selector for word in dict.fromkeys(noted.split()) for selector in selectors.get(word, ()))
        matching = [one for one in candidates if one.tag in ("", tag) and one.attributes <= {*attributes}]
        components = _chosen(scan, site, tag, "renders", [one.cls for one in matching if one.is_component])
        directives = [one.cls for one in matching if not one.is_component and _may_use(scan, site, one.cls)]
        for cls in dict.fromkeys([*components, *directives]):
            scan.findings.link(site, cls, "renders")
            for member in filter(None, (scan.flow.member(cls, name, Space.VALUE) for name in attributes)):
                if member.definition.decorators or member.kind == "field":  # an input or output
                    scan.findings.link(site, member, "accesses_field")
    pipes = defaultdict(list)
    for site in scan.code.matching(r"@angular/core\.Pipe", Role.DECORATOR):
        for name in scan.flow.listed_constants(*scan.flow.select(Term.at(site), "0.name")):
            pipes[name].append(site.enclosing)
    for site, name in _notes(scan, PIPE):
        for cls in _chosen(scan, site, name, "calls", pipes.get(name, [])):
            scan.findings.link(site, cls, "references")
            if transform := scan.flow.member(cls, "transform"):
                scan.findings.link(site, transform, "calls")


def _selectors(scan: Scan) -> Iterator[_Selector]:
    """Classes and `:not` in a selector are not tested, and one that has nothing else matches no element."""
    flow = scan.flow
    for site in scan.code.matching(r"@angular/core\.(?:Component|Directive)", Role.DECORATOR):
        call = Term.at(site)
        for written in flow.listed_constants(*flow.select(call, "0.selector")):
            for found in filter(None, map(_SELECTOR.match, written.split(","))):
                attributes = frozenset(re.findall(r"\[([\w-]+)", found[2]))
                if found[1] or attributes:
                    yield _Selector(found[1], attributes, site.enclosing, flow.calls(call, r".*\.Component"))


def _notes(scan: Scan, name: str) -> Iterator[tuple[Site, str]]:
    for site in scan.code.named([name], Role.READ):
        noted = site.expression
        if type(noted) is ex.Tuple and noted.items and (text := ex.text_of(site.unit.expressions[noted.items[0]])):
            yield site, text


def _may_use(scan: Scan, site: Site, cls: Symbol) -> bool:
    """A test's stand-in serves only its own file."""
    return cls.unit is site.unit or not is_test_code(scan.code, cls)


def _chosen(scan: Scan, site: Site, name: str, edge_type: str, classes: list[Symbol]) -> list[Symbol]:
    """Of the classes with one selector or name, the nearest is meant. Several that are as near are ambiguous."""
    usable = [cls for cls in dict.fromkeys(classes) if _may_use(scan, site, cls)]
    usable = [cls for cls in usable if cls.unit is site.unit] or usable
    found = list(nearest(usable, site.unit.path, lambda cls: cls.unit.path)) if len(usable) > 1 else usable
    if len(found) > 1:
        names = [candidate(cls) for cls in found]
        scan.findings.unresolved(site, name, edge_type, "ambiguous", names)
    return found if len(found) == 1 else []
