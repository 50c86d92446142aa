"""Reads each call on a router, and adds the routes and mounts that it declares to the route table."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.loops import Iteration, in_iteration, iterations
from pipeline.dataflow.names import name_of_value
from pipeline.dataflow.terms import Entry, Term
from pipeline.dataflow.texts import Piece, Text, is_partly_known
from pipeline.frameworks.machinery.computed_calls import computed_calls
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import spell_path
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.frameworks.machinery.routers.arguments import http_methods, paths_at
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Middleware, Mount, verb_ending
from pipeline.frameworks.machinery.routers.handlers import Handlers, Operation
from pipeline.frameworks.machinery.routers.objects import Router, Routers, are_constant
from pipeline.resolve.program import Symbol

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.routers.api import RouterApi


class _Reading(NamedTuple):
    """What one call declares: paths with their handlers, or prefixes with a router under them."""

    parent: Router
    entry: Endpoint | Mount
    texts: list[Text]
    operations: Sequence[Operation] = ()
    child: Router | None = None
    awaits_handler: bool = False  # the handler is a parameter, whose value the callers may know
    middleware: tuple[Symbol, ...] = ()
    name: str = ""


class RouteReader:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code, self.routes, self.findings = scan.flow, scan.code, scan.routes, scan.findings
        self.routers = Routers(scan)
        self._computed_calls = scan.shared(computed_calls) if scan.code.language == "typescript" else []
        self._attributed: dict[Symbol, Router] = {}  # the functions that an attribute makes routes
        self._limiters: dict[Term, Term] = {}  # each limiter call, by the calls that come before it in its chain

    def register(self, api: "RouterApi") -> None:
        self.routers.register(api)
        for site in self.code.named([*VERBS.split(), "route"], Role.DECORATOR) if api.attributes else ():
            self._read_attribute(site, api)
        for call in map(Term.at, self.code.named(api.limiter.split())):
            self._limiters |= dict.fromkeys(call.chain(), call)

    def read(self, api: "RouterApi") -> None:
        for entry in api.middleware:
            self._read_middleware(api, entry)
        entries = [entry for entry in api.methods if isinstance(entry, Endpoint | Mount)]
        called = {
            name for entry in entries if type(entry) is not Endpoint or entry.handler for name in entry.names.split()
        }
        for site in self.code.outside_calls({name for entry in entries for name in entry.names.split()}):
            call = Term.at(site)
            may_declare = _decorates(site) or (call.called_name() in called and not _is_lookup(call))
            if may_declare and self._is_on_router(call, api):
                self._read_call(site, api)
        for site, owner, _ in self._computed_calls:
            if any(router.api is api for router in self.routers.held(owner)) and not self._is_inherited(owner):
                self._read_call(site, api)

    def _is_inherited(self, router: Term) -> bool:
        """Whether it is a field of a base class. Its subclasses' routers are not told apart."""
        field = self.flow.definition(router)
        return bool(field and field.parent and self.code.callers(field.parent, Role.EXTENDS))

    def _is_on_router(self, call: Term, api: "RouterApi") -> bool:
        receiver = call.receiver()
        if receiver is None or not (call.arguments() or call.keyword_arguments()) or self.flow.own_callees(call):
            return False
        routers = self.routers.by_type(receiver) if self._is_library_member(receiver) else self.routers.held(receiver)
        return any(router.api is api for router in routers)

    def _is_library_member(self, term: Term) -> bool:
        """Whether it is a member of a library's object that a call returned, such as `(await request()).headers`.

        Only its type can make that a router, and tests have so many that following each back would be slow.
        """
        member = term.expression
        if type(member) is not ex.Member:
            return False
        owner = term.part(member.owner)
        return isinstance(owner.expression, ex.Call | ex.Through) and bool(name_of_value(self.flow.value(owner)))

    def _read_call(self, site: Site, api: "RouterApi") -> None:
        def read() -> tuple[list[_Reading], bool]:
            unrolled, awaits_list = self.flow.needs_caller(lambda: iterations(self.flow, Term.at(site)))
            rounds: Sequence[Iteration | None] = unrolled
            readings = [reading for one in rounds or [None] for reading in self._readings(site, api, one)]
            return readings, _are_settled(readings) and (bool(unrolled) or not awaits_list)

        for (readings, _), callers in self.flow.for_each_caller(read, lambda found: found[1]):
            if all(self.routers.counts_for(Term.at(caller), site.unit, site.line) for caller in callers):
                for reading in readings:
                    self._record(site, reading)
                    handlers = (handler for _, handler in reading.operations if handler)
                    for caller, function in product(callers, (*handlers, *reading.middleware)):
                        self.findings.handed_over(caller.enclosing, function)

    def _readings(self, site: Site, api: "RouterApi", iteration: Iteration | None) -> list[_Reading]:
        call, found = Term.at(site), []
        receiver, names = call.receiver(), [call.called_name()]
        if type(callee := call.callee().expression) is ex.Index:  # as in `app[route.method](route.path, handler)`
            receiver, key = call.part(callee.owner), call.part(callee.key)
            keys = in_iteration(self.flow, key, iteration) if iteration else [key]
            names = [name for one in keys for name in self.flow.constants(one)]
        parents = self.routers.held(receiver)
        if not names:  # the callers may know it
            return [_Reading(parent, Endpoint(VERBS), [], awaits_handler=True) for parent in parents]
        for parent, name in product(parents, names):
            for entry in api.methods_named(name) if parent.api is api else ():
                readings = self._mounts(call, parent, entry, iteration) if type(entry) is Mount else []
                if type(entry) is Endpoint:
                    readings = self._endpoints(site, name, parent, entry, iteration)
                found += readings
                if readings:  # a router that is passed as a handler is mounted, and is not also a route
                    break
        return found

    def _record(self, site: Site, reading: _Reading) -> None:
        parent, entry, texts = reading.parent, reading.entry, reading.texts
        for child in reading.child.roots or (reading.child,) if reading.child else ():
            if type(entry) is Mount and self.routers.counts_for(Term.at(site), child.unit, child.line):
                for prefix in map(spell_path, texts or [()]):
                    self.routes.mount(child.key, parent.key, prefix, replaces_own=entry.replaces_own and bool(texts))
                self.routers.add_middleware(parent.api, child.key, Term.at(site), entry.middleware)
        for text in texts if reading.operations else ():
            if not is_partly_known(text):
                self.findings.unresolved(site, "route", "handles_route", "dynamic_value")
                continue
            written, path = parent.api.split(spell_path(text))
            for method, handler in reading.operations:
                method = written if written and method == ANY else method
                route = Route(parent.api.syntax, parent.key, method, path, handler, site, reading.middleware)
                self.routes.add(route._replace(name=reading.name or (handler.definition.name if handler else "")))

    def _read_middleware(self, api: "RouterApi", entry: Middleware) -> None:
        handlers = Handlers(self.flow, api)
        for site in self.code.named(entry.names.split(), Role.CALL if entry.functions else Role.DECORATOR):
            call = Term.at(site)
            arguments = self.flow.select(call, entry.functions)
            if entry.functions and not arguments:
                continue
            for router in (router for router in self.routers.held(call.owner()) if router.api is api):
                given = [term for term in arguments if not self.routers.held(term)]
                paths = [spell_path(text) for text in paths_at(self.flow, call, entry.path) if is_partly_known(text)]
                functions = handlers.middleware(given) if entry.functions else [site.enclosing]
                for function, path in product(functions, paths or [""]):
                    self.routes.use(router.key, function, site, path)

    # Mounts

    def _mounts(self, call: Term, parent: Router, entry: Mount, iteration: Iteration | None) -> list[_Reading]:
        given = self.flow.select(call, entry.child, iteration)
        first = self.flow.select(call, entry.prefix, iteration)[:1]
        texts = paths_at(self.flow, call, entry.prefix, iteration)
        if first and first[0] in given and not any(map(is_partly_known, texts)):
            texts = texts if len(given) > 1 and self._may_be_path(first[0]) else []  # `use(middleware, router)`
        return [
            _Reading(parent, entry, stripped if _sees_whole_path(child, parent, entry) else texts, child=child)
            for term in given
            for children, stripped in self._children(term, parent.api, entry)
            for child in children
        ]

    def routers_in(self, given: Term, api: "RouterApi", entry: Mount) -> list[Router]:
        """The routers that a value holds, also inside middleware."""
        return [router for routers, _ in self._children(given, api, entry) for router in routers]

    def _may_be_path(self, term: Term) -> bool:
        """Whether an unknown argument may turn out to be a path, which only a parameter can."""
        origins = self.flow.origins(term)
        return all(type(origin.expression) is ex.Parameter for origin in origins) and not self.routers.held(term)

    def _children(self, given: Term, api: "RouterApi", entry: Mount) -> Iterator[tuple[list[Router], list[Text]]]:
        """The routers in a value, with the prefix that middleware takes off on the way to them."""
        pending: list[tuple[Term, list[Text]]] = [(given, [])]
        for term, stripped in islice(pending, BUDGET.items):  # the list grows meanwhile
            if (items := self.flow.items(term)) != [term]:
                pending += [(item, stripped) for item in items]
            elif self._attributed and (function := Handlers(self.flow, api).function(term)) in self._attributed:
                yield [self._attributed[function]], stripped
            elif routers := self.routers.held(term):
                yield routers, stripped
            elif entry.prefix_stripper:
                if entry.prefix_stripper in self.flow.callee_names(term):
                    stripped = list(filter(is_partly_known, paths_at(self.flow, term, "0")))
                served = term.owner_of(api.handler_method)  # as in `mux.ServeHTTP`
                pending += [(inner, stripped) for inner in ([served] if served else self._wrapped(term))]

    def _wrapped(self, term: Term) -> list[Term]:
        """What middleware may wrap. It goes one step at a time, as the origin of `logged(mux)` is only a closure."""
        expression = term.expression
        if type(expression) is ex.Union:
            return term.parts(expression.alternatives)
        if type(expression) is not ex.Call:
            return [origin for origin in self.flow.origins(term) if origin != term]
        called = self.code.evaluator.calls.callee(term.unit, expression).functions
        return term.arguments() + (term.results(Entry(called.symbols[0], term)) if called and called.symbols else [])

    # Routes

    def _endpoints(
        self, site: Site, called: str, parent: Router, entry: Endpoint, iteration: Iteration | None
    ) -> list[_Reading]:
        call, api = Term.at(site), parent.api
        given = self.flow.select(call, entry.handler, iteration)
        if not (given or (not entry.handler and _decorates(site))):
            return []
        texts = self._paths(Term(call.unit, call.id, parent.entered), parent, entry, iteration)
        handlers = Handlers(self.flow, api)
        if entry.operations:
            return [_Reading(parent, entry, texts, entry.operations(handlers, given[0]))]
        handler = handlers.function(given[0]) if given else site.enclosing
        methods = self._methods(call, api, entry, iteration)
        names = (name for term in self.flow.select(call, entry.name, iteration) for name in self.flow.constants(term))
        reading = _Reading(parent, entry, texts, name=next(names, ""))
        if handler and handler.kind in CLASS_KINDS and api.class_operations:
            operations = api.class_operations(self.flow, handler, methods)
            return [reading._replace(operations=operations, middleware=(handler,))]
        methods = methods or [entry.default or verb_ending(called) or ANY]
        awaits = handler is None and type(given[0].expression) is ex.Parameter
        others = [term for term in call.arguments() if term not in self.flow.select(call, entry.path)] if given else []
        others += self.flow.select(call, entry.middleware)
        middleware = tuple(function for function in handlers.middleware(others) if function is not handler)
        operations = [(method, handler) for method in methods]
        return [reading._replace(operations=operations, awaits_handler=awaits, middleware=middleware)]

    def _methods(self, call: Term, api: "RouterApi", entry: Endpoint, iteration: Iteration | None) -> list[str]:
        """The HTTP methods that the call lists, or that the limiter in its chain does."""
        if not api.limiter:
            return http_methods(self.flow, self.flow.select(call, entry.methods, iteration))
        earlier = (link for link in call.chain() if link.called_name() == api.limiter)
        limiter = self._limiters.get(call) or next(earlier, None)
        return http_methods(self.flow, self.flow.select(limiter, "0:", iteration)) if limiter else []

    def _paths(self, call: Term, parent: Router, entry: Endpoint, iteration: Iteration | None) -> list[Text]:
        terms = self.flow.select(call, entry.path, iteration)
        if parent.is_path or not entry.path or (entry.operations and not terms):
            return [(Piece("", call.unit.path),)]
        is_only_argument = entry.handler and terms == self.flow.select(call, entry.handler, iteration)
        if not is_only_argument and not (terms and self.flow.functions(terms[0])):
            return paths_at(self.flow, call, entry.path, iteration)
        # No path is given. `app.get("/a", f).post(g)` reuses the last one. `app.get("port")` is not a route.
        earlier = call.receiver()
        while earlier and verb_ending(earlier.called_name()) and not self.flow.constants(terms[0]):
            if texts := list(filter(is_partly_known, paths_at(self.flow, earlier, entry.path))):
                return texts
            earlier = earlier.receiver()
        return []

    def _read_attribute(self, site: Site, api: "RouterApi") -> None:
        """Reads an attribute such as `#[get("/a")]`. Its function is a router of its own, which others mount."""
        call, function = Term.at(site), site.enclosing
        for name in self.flow.callee_names(call)[:1]:
            fitting = (one for one in self.routers.apis if one.attributes and re.fullmatch(one.attributes, name))
            if next(fitting, None) is api:
                self._attributed[function] = Router(api, function, site.unit, site.line)
                methods = [verb] if (verb := verb_ending(name)) else _listed_methods(call)
                for text, method in product(paths_at(self.flow, call, "uri path 0"), methods):
                    self.routes.add(Route(api.syntax, function, method, api.split(spell_path(text))[1], function, site))


def _listed_methods(attribute: Term) -> list[str]:
    """The methods of `route("/a", method = "GET", method = "HEAD")` or of `route(GET, uri = "/a")`."""
    terms = [value for keyword, value in attribute.keyword_arguments() if keyword == "method"]
    given = (term.expression for term in terms or attribute.arguments()[:1])
    words = (one.name if type(one) is ex.Name else ex.text_of(one) for one in given)
    return [word for word in words if word and word.isalpha()] or [ANY]


def _sees_whole_path(child: Router, parent: Router, entry: Mount) -> bool:
    return bool(entry.prefix_stripper) and (not entry.prefix or child.api is not parent.api)


def _is_lookup(call: Term) -> bool:
    """Whether its only argument is a literal, as in `headers.get("ETag")`. That is neither a handler nor a router."""
    written = call.expression
    arguments = written.arguments if type(written) is ex.Call else ()
    return len(arguments) == 1 and type(call.unit.expressions[arguments[0]]) is ex.Literal


def _decorates(site: Site) -> bool:
    return site.id in site.enclosing.definition.decorators


def _are_settled(readings: list[_Reading]) -> bool:
    return all(are_constant(reading.texts) and not reading.awaits_handler for reading in readings)
