"""NestJS's injector: it constructs classes, gives them what their tokens stand for, and calls their lifecycle hooks."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from extractors.facts import CLASS_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import functions_of, literals_with, properties
from pipeline.frameworks.machinery.types import parameter_types
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import nearest_node
from pipeline.resolve.values import Instance

_MANAGED = r"@nestjs/.*\.(Injectable|Controller|Module|Catch|Resolver|WebSocketGateway|Processor|\w+Handler)"
_LIFECYCLE = "onModule(Init|Destroy)|onApplication(Bootstrap|Shutdown)|beforeApplicationShutdown"
_OPTIONS_FACTORY = r"create\w*Options|createSharedConfiguration"  # of a class that is given to `forRootAsync`
_RECIPES = ("useClass", "useExisting", "useFactory", "useValue")


class Provider(NamedTuple):
    """An object such as `{ provide: TOKEN, useClass: Cart }`. The options of `forRootAsync` have no token."""

    tokens: list[Hashable]
    made_by: list[Symbol]  # the class, factory or variable
    site: Site
    classes: list[Symbol]  # of the value that it provides


class Providers:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow = scan, scan.flow

    @cached_property
    def all(self) -> list[Provider]:
        literals = literals_with(self.scan.code, _RECIPES.__contains__)
        return [self._read(term, literal) for term in literals if (literal := term.object_literal())]

    def _read(self, term: Term, literal: Symbol) -> Provider:
        keys = {one.name: one for one in properties(self.flow, term)}
        recipe = next(keys[name] for name in _RECIPES if name in keys)
        given = keys["provide"].values if "provide" in keys else []
        site = Site(term.unit, term.id, _holder(literal), literal.definition.start_line, 1)
        values = recipe.values or term.parts(recipe.symbol.definition.values)
        classes = [cls for value in values for cls in classes_in(self.flow, value)]
        made_by = classes if recipe.name in ("useClass", "useExisting") else functions_of(self.flow, recipe)
        return Provider([key for one in given for key in tokens(self.flow, one)], made_by, site, classes)


def _holder(literal: Symbol) -> Symbol:
    """The node that an object is written in. For one in a decorator, that is the class below."""
    node, line = nearest_node(literal), literal.definition.start_line
    if node.kind != "file":
        return node
    decorated = (one for one in literal.unit.symbols if one.kind == "class" and one.definition.decorators)
    return next((one for one in decorated if _first_line(one) <= line <= one.definition.end_line), node)


def _first_line(cls: Symbol) -> int:
    lines = (Term(cls.unit, mark).position[0] for mark in cls.definition.decorators)
    return min([cls.definition.start_line, *filter(None, lines)])


def tokens(flow: Dataflow, term: Term) -> list[Hashable]:
    """What identifies a token: its text, the class or variable that it is, or its name in a library."""
    named = flow.definition(term)
    return [*flow.constants(term)] or ([named] if named else [] if term.is_call else [*flow.external_names(term)])


def classes_in(flow: Dataflow, term: Term) -> list[Symbol]:
    """The repository's classes that a value is or is an instance of, also in a list or from a mixin function."""
    found = []
    for item in flow.elements(term):
        value = flow.value(item)
        found += [value.cls] if type(value) is Instance and not value.cls.unit.is_stub else flow.functions(item)
    return [cls for cls in dict.fromkeys(found) if cls.kind == "class"]


def constructed(scan: Scan, cls: Symbol) -> list[Symbol]:
    """A class with the constructor that makes it, which may be inherited."""
    return [cls, *members_named(scan, cls, "constructor")]


def link_providers(scan: Scan) -> None:
    findings = scan.findings
    for site in scan.code.matching(_MANAGED, Role.DECORATOR):
        if (cls := site.enclosing).kind in CLASS_KINDS:
            for member in (*constructed(scan, cls)[1:], *members_named(scan, cls, _LIFECYCLE)):
                findings.entry_point(member, "hook")
                findings.runs(cls, member, site)
    by_token: dict[Hashable, list[Symbol]] = defaultdict(list)
    for provider in scan.shared(Providers).all:
        factories = [] if provider.tokens else provider.classes
        options = [member for cls in factories for member in members_named(scan, cls, _OPTIONS_FACTORY)]
        for maker in (*provider.made_by, *options):
            findings.entry_point(maker, "provider")
            if maker is not provider.site.enclosing:
                findings.runs(provider.site.enclosing, maker, provider.site)
        for token in provider.tokens if not scan.code.is_test(provider.site) else ():
            by_token[token] += provider.made_by
    for site, token in _injections(scan):
        for maker in by_token.get(token, ()):
            findings.runs(site.enclosing, maker, site)


def _injections(scan: Scan) -> Iterator[tuple[Site, Hashable]]:
    """The tokens that are asked for, by `@Inject` or by the type of a constructor's parameter."""
    flow = scan.flow
    for site in scan.code.matching(r"@nestjs/common\.Inject", Role.DECORATOR):
        yield from ((site, token) for given in Term.at(site).arguments() for token in tokens(flow, given))
    for site in scan.code.matching(_MANAGED, Role.DECORATOR):
        for constructor in constructed(scan, site.enclosing)[1:] if site.enclosing.kind == "class" else ():
            for value in parameter_types(scan.code, constructor):
                if type(value) is Instance:
                    yield Site.of(constructor), value.cls
