"""Adds a row to `api_calls` for each HTTP request, with the definition that supplies its URL as the caller."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from msgspec import Struct

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site, plain_name
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.loops import Iteration, iterations
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, Text, spell
from pipeline.frameworks.machinery.addresses import Address, read_address, without_bare
from pipeline.frameworks.machinery.computed_calls import computed_calls
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node

VERB = "(get|post|put|patch|delete|del|head|options)"  # for the pattern of a `Request`

_VERBS = VERB.strip("()").split("|")
_METHOD = re.compile(r"(?:.*HTTP\.(?:METHOD|HTTPMETHOD\.))?(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)")
_ABSOLUTE = re.compile(r"(\w+:)?//")


class Request(Struct, frozen=True):
    """Calls that send a request."""

    names: str  # a pattern for their plain external names; its first group, if it has one, is the HTTP method
    url: str = "0"  # a selector
    method: str = ""  # a selector; a request without a method is a GET
    # Method names, with spaces between them, that count in a test even where the receiver's type is unknown. The URL
    # must then start with a slash. A name that is an HTTP method gives the request's.
    untyped: str = ""


class Sent(NamedTuple):
    """What one call sends."""

    methods: list[str]
    addresses: list[Address]
    awaits_method: bool = False  # the method depends on a parameter

    def is_settled(self) -> bool:
        return not self.awaits_method and not any(address.is_open for address in self.addresses)


class HttpClient(Struct, frozen=True):
    """Declares an HTTP client library."""

    requests: Sequence[Request]  # the first that matches a call counts
    makers: tuple[str, ...] = ()  # how the external names end of the calls that make a client and send nothing
    base_url: str = ""  # the selector for the base URL in a call that makes a client
    own_base_url: str = ""  # the same in a call of the client itself, such as `client(config)`
    request_class: str = ""  # a class whose instances stand in for a URL, made as in `Request(url, { method })`
    is_local: Callable[[Dataflow, Term], bool] | None = None  # whether a URL's origin is local, not an endpoint

    def apply(self, scan: Scan) -> None:
        flow = scan.flow
        sites = list(scan.code.matching("|".join(request.names for request in self.requests)))
        untyped = {name: request for request in self.requests for name in request.untyped.split()}
        in_tests = [site for site in scan.code.outside_calls(untyped) if scan.code.is_test(site)] if untyped else []
        for site in dict.fromkeys([*sites, *self._instance_calls(flow, sites), *in_tests]):
            call = Term.at(site)
            names = [plain_name(name) for name in flow.callee_names(call) if not name.endswith(self.makers)]
            for request, name in product(self.requests, names):
                if match := re.fullmatch(request.names, name):
                    verb = match[1] if match.lastindex else ""
                    rows: Sequence[Iteration | None] = iterations(flow, call) if scan.code.is_test(site) else []
                    for row in rows or [None]:  # a test may loop over a table of requests
                        report_requests(scan, site, partial(self._read, flow, call, request, verb, row))
                    break
            if not names and (spelled := untyped.get(call.method_name())) and scan.code.is_test(site):
                report_requests(scan, site, partial(self._read_untyped, flow, call, spelled))

        for site, request, verb in self._handed_on(scan):
            report_requests(scan, site, partial(self._read_handed_on, flow, Term.at(site), request, verb))

        for site, owner, key in scan.shared(computed_calls) if scan.code.language == "typescript" else ():
            names = [f"{plain_name(name)}.get" for name in flow.external_names(owner)]
            for request, name in product(self.requests, names):
                if (match := re.fullmatch(request.names, name)) and match.lastindex:
                    report_requests(scan, site, partial(self._read_computed, flow, Term.at(site), request, key))
                    break

    def _read_computed(self, flow: Dataflow, call: Term, request: Request, key: Term) -> Sent:
        """Reads a call such as `client[method](url)`."""
        methods, awaits = flow.needs_caller(partial(_spelled_methods, flow, [key]))
        return Sent(methods, self._read(flow, call, request, "get").addresses, awaits)

    def _handed_on(self, scan: Scan) -> Iterator[tuple[Site, Request, str]]:
        """The calls of a parameter that is given a client's method, as `send` is by `retrying(client.post, url)`."""
        flow, code = scan.flow, scan.code
        functions: dict[tuple[Symbol, str], Request] = {}
        for site in code.named(_VERBS, Role.READ):
            names = map(plain_name, flow.external_names(Term.at(site)))
            for name, request in product(names, self.requests):
                if (match := re.fullmatch(request.names, name)) and match.lastindex:
                    calls = (Term.at(one) for one in scan.shared(_calls_by_argument)(site.unit).get(site.id, ()))
                    functions |= {(one, match[1]): request for c in calls for one in flow.own_callees(c)}
        for (function, verb), request in functions.items():
            for site in code.sites(function.unit):
                callee = Term.at(site).callee().expression
                if type(callee) is ex.Parameter and callee.function == function.index:
                    yield site, request, verb

    def _read_handed_on(self, flow: Dataflow, call: Term, request: Request, verb: str) -> Sent:
        """Reads the call of a parameter, under the callers that give it the method `verb`."""
        given, awaits = flow.needs_caller(partial(flow.origins, call.callee()))
        names = [name for one in given for name in flow.external_names(one)]
        if any((match := re.fullmatch(request.names, plain_name(name))) and match[1] == verb for name in names):
            return self._read(flow, call, request, verb)
        return Sent([], [], awaits)

    def _read_untyped(self, flow: Dataflow, call: Term, request: Request) -> Sent:
        """Reads a call that only looks like a request. One that is given a function declares a route instead."""
        name = call.method_name()
        if flow.own_callees(call) or any(flow.functions(argument) for argument in call.arguments()):
            return Sent([], [])
        found = self._read(flow, call, request, name if re.fullmatch(VERB, name.lower()) else "")
        return found._replace(addresses=[one for one in found.addresses if not one.is_relative])

    def _instance_calls(self, flow: Dataflow, sites: list[Site]) -> list[Site]:
        """The calls of a client itself, such as `api(config)`, which the resolver leads only to the variable."""
        made = [call for call in map(Term.at, sites) if any(n.endswith(self.makers) for n in flow.callee_names(call))]
        return [site for call in made for holder in call.holders() for site in flow.code.callers(holder)]

    def _read(self, flow: Dataflow, call: Term, request: Request, verb: str, row: Iteration | None = None) -> Sent:
        methods, awaits = flow.needs_caller(partial(self._methods, flow, call, request, verb, row))
        urls = [
            url
            for term in flow.select(call, request.url, row) or flow.select(call, request.url)
            for url in self._urls(flow, term)
        ]
        return Sent(methods, sent(flow, urls, [], self._bases(flow, call)).addresses, awaits)

    def _urls(self, flow: Dataflow, term: Term) -> list[Term]:
        """The URL itself, that of a request object, or the first item of a list, as a data hook's key may be."""
        origins = flow.origins(term)
        if self.is_local and any(self.is_local(flow, origin) for origin in origins):
            return []
        return [url for made in self._requests(flow, origins) for url in made.arguments()[:1]] or flow.items(term)[:1]

    def _requests(self, flow: Dataflow, origins: list[Term]) -> list[Term]:
        return [origin for origin in origins if self.request_class and flow.calls(origin, self.request_class)]

    def _methods(self, flow: Dataflow, call: Term, request: Request, verb: str, row: Iteration | None) -> list[str]:
        if verb:
            return ["DELETE" if verb == "del" else verb.upper()]
        objects = self._requests(flow, flow.shallow_origins(call.argument(0) or call))
        terms = flow.select(call, request.method, row) or flow.select(call, request.method)
        terms = terms or [one for made in objects for one in flow.select(made, "1.method")]
        return _spelled_methods(flow, terms)

    def _bases(self, flow: Dataflow, call: Term) -> list[Text]:
        """The base URLs of the client that is called, or of the one that it was made from."""
        terms, made = flow.select(call, self.own_base_url) if call.receiver() is None else [], [call]
        for _ in range(BUDGET.wrappers):
            clients = (_client_of(one) for one in made)
            makers = [one for client in clients for one in flow.shallow_origins(client) if one.is_call]
            made = [one for maker in makers for one in flow.origins(maker) if one.is_call]
            terms = terms or [term for one in made for term in flow.select(one, self.base_url)]
        texts = [text for term in terms for text in flow.texts(term)]
        return [text for text in texts if any(piece.path and piece.text for piece in text)] or [()]


def _client_of(call: Term) -> Term:
    """`a` for `a.get()`, `a[verb]()` and `a()`."""
    callee = call.callee().expression
    return call.part(callee.owner) if type(callee) is ex.Index else call.receiver() or call.callee()


def _calls_by_argument(scan: Scan) -> Callable[[Unit], dict[int, list[Site]]]:
    @cache
    def of(unit: Unit) -> dict[int, list[Site]]:
        found = defaultdict(list)
        for site in scan.code.sites(unit):
            for argument in Term.at(site).arguments():
                found[argument.id].append(site)
        return found

    return of


def sent(flow: Dataflow, urls: list[Term], methods: list[Term], bases: list[Text]) -> Sent:
    """The request for some values, for a library that is given them in another way than as a call's arguments."""
    paths, needs_receiver = flow.needs_receiver(lambda: [text for url in urls for text in flow.texts(url)])
    if needs_receiver and any(spell(path).lstrip("/").startswith("{") for path in paths):
        return Sent(_spelled_methods(flow, methods), [Address("")])  # it starts with a subclass's path, not with a host
    texts = [_under(base, path) for path in paths for base in bases or [()]]
    return Sent(_spelled_methods(flow, methods), without_bare(list(filter(None, map(read_address, texts)))))


def report_requests(scan: Scan, site: Site, read: Callable[[], Sent], *, asks_callers: bool = True) -> None:
    """Adds the rows for what `read` finds at a site, for each caller that its URL or method depends on."""
    for found, at in scan.flow.credited(site, read, Sent.is_settled) if asks_callers else [(read(), site)]:
        known = [address for address in found.addresses if address.url]
        if found.addresses and not known:
            scan.findings.unresolved(at, "url", "consumes_endpoint", "dynamic_value")
        for address, method in product(known, found.methods):
            scan.findings.row(
                "api_calls",
                method=method,
                url=address.url,
                path=address.path or at.unit.path,
                is_test=scan.code.is_test(at),
                line=at.line,
                caller_path=at.unit.path,
                caller=at.enclosing if at == site else _wrapper_user(at),
                host=address.host,
            )


def _wrapper_user(site: Site) -> Symbol:
    """At the top level, `const useCarts = makeHook("/carts")` makes its variable the one that sends the request."""
    holders = Term.at(site).holders() if site.enclosing.kind == "file" else []
    return next(filter(is_node, holders), site.enclosing)


def _spelled_methods(flow: Dataflow, terms: list[Term]) -> list[str]:
    if not terms:
        return ["GET"]
    spelled = [word for term in terms for word in (*flow.constants(term), *_library_constants(flow, term))]
    return sorted({found[1] for word in spelled if (found := _METHOD.fullmatch(word.upper()))}) or [ANY]


def _library_constants(flow: Dataflow, term: Term) -> list[str]:
    """The external names of the constants that a value may be, such as `http.MethodPost`."""
    named = (origin for origin in flow.origins(term) if ex.name_of(origin.expression))
    return [name for origin in named for name in flow.external_names(origin)]


def _under(base: Text, url: Text) -> Text:
    """A URL under a base. No slash is put before a leading hole, since that may stand for a whole path."""
    if not base or _ABSOLUTE.match(spell(url)):
        return url
    first = next((piece for piece in url if piece.text), None)
    if first is None or first.path is None:
        return (*base, *url) if len(url) > 1 else url
    return (*base, Piece("/", first.path), *url)
