"""What NestJS runs around a handler: guards, interceptors, pipes, filters, middleware and parameter decorators."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from extractors.facts import CLASS_KINDS, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site, plain_name
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.controllers import ControllerMethod
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import nodes_in
from pipeline.frameworks.nestjs.applications import Applications, covers
from pipeline.frameworks.nestjs.providers import Providers, classes_in, constructed
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Instance

# The methods of the interfaces, and those that the guards of Passport and the throttler let a subclass replace.
_CALLED = (
    "canActivate|intercept|transform|catch|use|handleRequest|getRequest|getResponse|getAuthenticateOptions|logIn"
    "|getTracker|getRequestResponse|shouldSkip|generateKey|throwThrottlingException|trackBy|createExceptionFactory"
)
_USE = ("UseGuards", "UseInterceptors", "UsePipes", "UseFilters")
_GLOBAL_TOKENS = {f"@nestjs/core.APP_{kind}" for kind in ("GUARD", "INTERCEPTOR", "PIPE", "FILTER")}
_GLOBAL_CALLS = ("useGlobalGuards", "useGlobalInterceptors", "useGlobalPipes", "useGlobalFilters")
_HANDLERS = r"@nestjs/.*\.(Query|Mutation|Subscription|ResolveField|SubscribeMessage|(Message|Event)Pattern|GrpcMethod)"
_STRATEGY_METHODS = "validate|authenticate|authorizationParams|userProfile"


class _Applied(NamedTuple):
    """Code that runs for all of an application's routes, or for those that `forRoutes` names."""

    symbols: list[Symbol]
    site: Site
    routes: list[Term] | None = None
    excluded: tuple[Term, ...] = ()


class Enhancers:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code = scan, scan.flow, scan.code
        self._applications = scan.shared(Applications)
        self.declared_on = cache(self._declared_on)
        self._parameter_marks = cache(self._find_parameter_marks)
        self._strategies = self._find_strategies()
        self.applied = [*self._global(), *self._middleware()]

    def of_route(self, method: ControllerMethod, verb: str, url: str) -> Iterator[Symbol]:
        controller, application = method.controller, self._applications.of
        yield from constructed(self.scan, controller.cls)[1:]
        for symbol in (method.handler, *controller.lineage):
            yield from self.declared_on(symbol)
        for one in self.applied:
            if self.code.is_test(one.site) or application(one.site.unit.path) != application(controller.cls.unit.path):
                continue
            is_named = one.routes is None or self._names(one.routes, method, verb, url)
            if is_named and not self._names(one.excluded, method, verb, url, exactly=True):
                yield from one.symbols

    def used(self, terms: Iterable[Term]) -> list[Symbol]:
        """What runs when these classes, instances or functions are used as enhancers."""
        found: list[Symbol] = []
        for term in terms:
            classes = classes_in(self.flow, term)
            for cls in classes:
                found += [*constructed(self.scan, cls), *members_named(self.scan, cls, _CALLED)]
            bases = [base for cls in classes for base in self._bases(cls)]
            for guard in (*self.flow.elements(term), *bases):
                found += self._authenticating(guard)
            found += self.flow.own_callees(term) if classes else nodes_in(self.flow, term)
        return list(dict.fromkeys(found))

    # Decorators

    def _declared_on(self, symbol: Symbol) -> list[Symbol]:
        """What the decorators of a class, or of a method and its parameters, make run."""
        flow, found = self.flow, []
        marks = [origin for written in decorators_of(symbol) for origin in flow.origins(written)]
        for mark in islice(marks, BUDGET.items):  # the list grows meanwhile
            name = next((one.rpartition(".")[2] for one in flow.callee_names(mark) if one.startswith("@nestjs/")), "")
            if name == "applyDecorators":
                marks += [inner for given in mark.arguments() for inner in flow.elements(given)]
            elif name in _USE:
                found += self.used(mark.arguments())
        for mark in self._parameter_marks(symbol.unit).get(symbol, ()):
            found += filter(None, [flow.definition(mark.callee())])
            found += self.used(given for given in mark.arguments() if classes_in(flow, given))
        return found

    def _find_parameter_marks(self, unit: Unit) -> dict[Symbol, list[Term]]:
        found = defaultdict(list)
        for site in self.code.sites(unit, Role.DECORATOR):
            if site.id not in site.enclosing.definition.decorators:
                found[site.enclosing].append(Term.at(site))
        return found

    # Passport

    def _bases(self, cls: Symbol) -> list[Term]:
        """What a class and its ancestors extend, which may be a call such as `AuthGuard("jwt")`."""
        ancestors = (one.cls for one in self.code.evaluator.ancestry.ancestors(cls) if type(one) is Instance)
        bases = (Term(one.unit, base) for one in ancestors for base in one.definition.bases)
        return [base.part(getattr(base.expression, "cls", base.id)) for base in bases]

    def _find_strategies(self) -> dict[str, list[Symbol]]:
        """What each strategy runs, by its name. The default name is that of its package: `jwt` for `passport-jwt`."""
        found: dict[str, list[Symbol]] = defaultdict(list)
        for site in self.code.matching(r"@nestjs/passport\.PassportStrategy"):
            call, cls = Term.at(site), site.enclosing
            packages = [name for given in call.arguments()[:1] for name in self.flow.external_names(given)]
            defaults = [_strategy_name(plain_name(name)) for name in packages]
            members = list(members_named(self.scan, cls, _STRATEGY_METHODS)) if cls.kind in CLASS_KINDS else []
            for member in members:
                self.scan.findings.entry_point(member, "middleware")
            for name in self.flow.constants(call.argument(1)) or defaults:
                found[name] += members
        return found

    def _authenticating(self, guard: Term) -> list[Symbol]:
        """The strategies behind `AuthGuard(name)`. Without a name, any may be the default."""
        if not self._strategies or not self.flow.calls(guard, r"@nestjs/passport\.AuthGuard"):
            return []
        names = self.flow.listed_constants(*guard.arguments()) or list(self._strategies)
        return [member for name in names for member in self._strategies.get(name, ())]

    # The whole application

    def _global(self) -> Iterator[_Applied]:
        for provider in self.scan.shared(Providers).all:
            if not _GLOBAL_TOKENS.isdisjoint(provider.tokens):
                given = [
                    term for key in ("useClass", "useExisting") for term in self.flow.field(Term.at(provider.site), key)
                ]
                members = [one for cls in provider.classes for one in members_named(self.scan, cls, _CALLED)]
                yield _Applied([*self.used(given), *provider.made_by, *members], provider.site)
        for site in self.code.outside_calls(_GLOBAL_CALLS):
            yield _Applied(self.used(Term.at(site).arguments()), site)
        for site in self.code.matching(r"@nestjs/.*(Application|NestFactory\.create)(\.\w+)*\.(use|addHook)"):
            yield _Applied(self.used(term for term in Term.at(site).arguments() if not self.flow.constants(term)), site)

    def _middleware(self) -> Iterator[_Applied]:
        """Reads `consumer.apply(A).exclude(...).forRoutes(...)`, of which several may be chained."""
        for site in self.code.outside_calls(["forRoutes"]):
            call = Term.at(site)
            excluded: list[Term] = []
            for link in call.chain():
                if link.called_name() != "exclude":
                    yield _Applied(self.used(link.arguments()), site, call.arguments(), tuple(excluded))
                    break
                excluded += link.arguments()

    def _names(
        self, routes: Iterable[Term], method: ControllerMethod, verb: str, url: str, *, exactly: bool = False
    ) -> bool:
        """Whether a route is among some controllers, paths and `{ path, method }` objects."""
        flow, cls = self.flow, method.controller.cls
        for item in (item for term in routes for item in flow.elements(term)):
            verbs = [name for term in flow.field(item, "method") for name in flow.external_names(term)]
            if cls in flow.functions(item):
                return True
            if not verbs or verbs[0].endswith((".ALL", f".{verb}")):
                paths = flow.listed_constants(*(flow.field(item, "path") or [item]))
                patterns = paths if exactly or verbs else [*paths, *(f"{path}/*" for path in paths)]
                inner = self._applications.without_prefix(cls, url)
                if any(covers(pattern, path) for pattern in patterns for path in (url, inner)):
                    return True
        return False


def _strategy_name(external_name: str) -> str:
    package = external_name.partition(".")[0].rpartition("/")[2]
    return package.removeprefix("passport-").removeprefix("http-").partition("-oauth")[0].removesuffix("2")


def link_enhancers(scan: Scan) -> None:
    """Records what does not hang on an HTTP route: the enhancers of other handlers, and those that a test sets up."""
    enhancers, findings = scan.shared(Enhancers), scan.findings
    for one in enhancers.applied:
        for symbol in one.symbols:
            findings.entry_point(symbol, "middleware")
            if scan.code.is_test(one.site):
                findings.runs(one.site.enclosing, symbol, one.site)
    for site in scan.code.matching(rf"@nestjs/common\.({'|'.join(_USE)})", Role.DECORATOR):
        owner = site.enclosing if site.enclosing.kind == "class" else site.enclosing.parent or site.enclosing
        for cls in (cls for given in Term.at(site).arguments() for cls in classes_in(scan.flow, given)):
            findings.runs(owner, cls, Site.of(owner))  # it is constructed with the controller, before any request
    for site in scan.code.outside_calls(["useClass"]):  # as in `overrideGuard(Real).useClass(Fake)`
        for symbol in enhancers.used(Term.at(site).arguments()):
            findings.runs(site.enclosing, symbol, site)
    for site in scan.code.matching(_HANDLERS, Role.DECORATOR):
        handler = site.enclosing
        if site.id in handler.definition.decorators and handler.parent:
            for symbol in (*enhancers.declared_on(handler), *enhancers.declared_on(handler.parent)):
                findings.entry_point(symbol, "middleware")
                findings.runs(handler, symbol, site)
