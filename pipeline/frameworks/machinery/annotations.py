"""Reads a library's annotations, attributes and decorators.

`marked` goes from an annotation to the definitions that have it. `Annotations` and `annotations_named` go from a
definition to its annotations, the first also through those that the repository composes of them. Java's wildcard
imports and C#'s `using` often hide an annotation's package, so all three take simple names.
"""

from collections.abc import Iterable, Iterator

from extractors.facts import CLASS_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol

Marks = list[tuple[str, Term]]  # annotations, each with its simple name


def simple_name(external_name: str) -> str:
    """`HttpGet` for `Web.HttpGetAttribute`."""
    return external_name.rpartition(".")[2].removesuffix("Attribute")


class Annotations:
    def __init__(self, flow: Dataflow, packages: tuple[str, ...]) -> None:
        self._flow, self._packages = flow, packages
        self._found: dict[Symbol, Marks] = {}

    def nearest(self, symbols: Iterable[Symbol], *names: str) -> Marks:
        """The annotations with these names on the first of the symbols that has any."""
        found = ([(name, mark) for name, mark in self.of(symbol) if name in names] for symbol in symbols)
        return next(filter(None, found), [])

    def of(self, symbol: Symbol) -> Marks:
        if symbol not in self._found:
            found = self._found[symbol] = []  # stored before it is filled, as annotations may annotate each other
            for mark in (origin for written in decorators_of(symbol) for origin in self._flow.origins(written)):
                names = [name for name in self._flow.callee_names(mark) if name.startswith(self._packages)]
                found += [(simple_name(name), mark) for name in names]
                if not names and (composed := self._flow.definition(mark.callee())) and composed.kind in CLASS_KINDS:
                    found += list(self.of(composed))
        return self._found[symbol]


def annotations_named(flow: Dataflow, cls: Symbol, packages: str, *names: str) -> Iterator[Term]:
    """A class's annotations with these names, from those packages or, after a wildcard import, from an unknown one."""
    for mark in decorators_of(cls):
        for found in flow.callee_names(mark):
            if ("." not in found or found.startswith(tuple(packages.split()))) and simple_name(found) in names:
                yield mark


def annotated_name(flow: Dataflow, cls: Symbol, packages: str, annotation: str) -> str | None:
    """The name that an annotation gives, as in `@Table(name = "pets")` or `@Entity({ name: "pets" })`."""
    for mark in annotations_named(flow, cls, packages, annotation):
        for given in flow.select(mark, "name value 0.name 0")[:1]:
            for name in flow.constants(given):
                return name.strip('`"\\') or None
    return None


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
    return any(words in site.enclosing.definition.signature for words in ("@interface ", "annotation class "))


def mark_at(site: Site) -> Term | None:
    """The annotation at a site, with its arguments."""
    return next((mark for mark in decorators_of(site.enclosing) if mark.position == (site.line, site.col)), None)
