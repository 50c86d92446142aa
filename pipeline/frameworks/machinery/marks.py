"""Finds the definitions that a library's annotation marks, by the annotation's simple name.

Java's wildcard imports and C#'s `using` often hide an annotation's package, so its whole name cannot be relied on.
"""

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.framework import Scan


def marked(scan: Scan, names: str) -> list[Site]:
    """The uses of the annotations, and of the repository's own annotations that are composed of them."""
    sites = [one for one in scan.code.named(names.split(), Role.DECORATOR) if scan.flow.callee_names(Term.at(one))]
    composed = set()
    for site in sites:  # the list grows meanwhile
        if is_annotation(site) and site.enclosing not in composed:
            composed.add(site.enclosing)
            sites += scan.code.callers(site.enclosing, Role.DECORATOR)
    return [site for site in sites if site.enclosing not in composed]


def is_annotation(site: Site) -> bool:
    """Whether the marked definition is itself an annotation."""
    return "@interface " in site.enclosing.definition.signature


def mark_at(site: Site) -> Term | None:
    """The annotation at a site, with its arguments."""
    return next((mark for mark in decorators_of(site.enclosing) if mark.position == (site.line, site.col)), None)
