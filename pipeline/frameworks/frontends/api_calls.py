"""Calls of HTTP clients in; a row of `api_calls` for each request out, credited to the node that names the endpoint."""

import re
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.frameworks.code import Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.frontends import clients
from pipeline.frameworks.frontends.addresses import Address, read_address, without_bare
from pipeline.frameworks.frontends.clients import CLIENTS, Client
from pipeline.frameworks.frontends.tracing import ComponentTracer, plain_name
from pipeline.frameworks.routes.routers import ANY
from pipeline.frameworks.strings import Piece, Strings, Text, spell
from pipeline.frameworks.tracing import Term

MAX_DERIVATIONS = 4  # of a client from another

_METHOD = re.compile(r"(?:NET/HTTP\.METHOD|HTTP\.HTTPMETHOD\.)?(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)")
_ABSOLUTE = re.compile(r"(\w+:)?//")


class Request(NamedTuple):
    methods: list[str]
    addresses: list[Address]
    awaits_method: bool = False  # a caller may yet give another

    def is_settled(self) -> bool:
        return not self.awaits_method and not any(address.is_open for address in self.addresses)


def find_api_calls(tracer: ComponentTracer, findings: Findings) -> None:
    known = CLIENTS.get(tracer.code.language, ())
    sites = list(tracer.reaching("|".join(client.names for client in known))) if known else []
    reader = _Reader(tracer)
    reads = [(site, partial(reader.of_key, Term.at(site))) for site in reader.join_hooks()]
    for site in dict.fromkeys([*sites, *reader.instance_calls(sites)]):
        names = [plain_name(name) for name in tracer.api(Term.at(site)) if not _makes_client(name)]
        matches = ((client, re.fullmatch(client.names, name)) for client in known for name in names)
        if found := next(((client, match) for client, match in matches if match), None):
            verb = found[1][1] if found[1].lastindex else ""
            reads.append((site, partial(reader.of_call, Term.at(site), found[0], verb)))
    for site, read in reads:
        for request, at in tracer.credited(site, read, Request.is_settled):
            _report(request, at, tracer.is_test(at), findings)


def _makes_client(external_name: str) -> bool:
    return external_name.endswith((".create", ".extend", ".Axios"))


def _report(request: Request, at: Site, is_test: bool, findings: Findings) -> None:
    if request.addresses and not any(address.url for address in request.addresses):
        findings.unresolved(at, "url", "consumes_endpoint", "dynamic_value")
    for address in request.addresses:
        for method in request.methods if address.url else ():
            findings.row(
                "api_calls",
                method=method,
                url=address.url,
                path=address.path or at.unit.path,
                is_test=is_test,
                line=at.line,
                caller_path=at.unit.path,
                caller=at.enclosing,
                host=address.host,
            )


class _Reader:
    def __init__(self, tracer: ComponentTracer) -> None:
        self.tracer, self.strings = tracer, Strings(tracer)

    def instance_calls(self, sites: list[Site]) -> list[Site]:
        """As `api(config)`, which the resolver leads to the variable."""
        made = [Term.at(site) for site in sites if any(map(_makes_client, self.tracer.api(Term.at(site))))]
        return [site for call in made for held in self.tracer.holders(call) for site in self.tracer.code.callers(held)]

    def join_hooks(self) -> list[Site]:
        """Make each data hook a caller of its fetcher. Return those whose fetcher is not in the repository."""
        tracer, left = self.tracer, []
        if not tracer.code.mentions("swr", "react-query", "@tanstack/react-query"):
            return []
        shared = self._settings(clients.SWR_CONFIG, Role.RENDERS, "0.value.fetcher")
        for site in tracer.reaching(f"{clients.SWR}|{clients.SWR_MUTATION}"):
            given = self._find(Term.at(site), "2.fetcher 1.fetcher") or [
                term for term in Term.at(site).arguments()[1:2] if tracer.functions(term) or tracer.external(term)
            ]
            if not self._join(site, given or shared):
                left.append(site)
        shared = self._settings(clients.QUERY_CLIENT, Role.CALL, "0.defaultOptions.queries.queryFn")
        for site in tracer.reaching(clients.QUERY):
            self._join(site, self._find(Term.at(site), "0.queryFn 1") or shared)
        return left

    def _settings(self, names: str, role: int, place: str) -> list[Term]:
        sites = (site for site in self.tracer.reaching(names, role) if not self.tracer.is_test(site))
        return [term for site in sites for term in self._find(Term.at(site), place)]

    def _join(self, hook: Site, fetchers: list[Term]) -> bool:
        functions = [function for term in fetchers for function in self.tracer.functions(term)]
        for function in functions:
            self.tracer.hooks[function].append(hook)
        return bool(functions)

    def of_key(self, hook: Term) -> Request:
        """Only a key that is spelled as a URL is taken for one."""
        texts = [text for key in self.strings.items(hook.argument(0))[:1] for text in self.strings.fold(key)]
        return Request(["GET"], [found for found in map(read_address, texts) if found and not found.is_relative])

    def of_call(self, call: Term, client: Client, verb: str) -> Request:
        methods, awaits = self.tracer.hanging(partial(self._methods, call, client, verb))
        urls = [url for term in self._find(call, client.url) for url in self._urls(term)]
        bases = self._bases(call)
        texts = [_joined(base, text) for url in urls for text in self.strings.fold(url) for base in bases]
        return Request(methods, without_bare(list(filter(None, map(read_address, texts)))), awaits)

    def _urls(self, term: Term) -> list[Term]:
        """A hook's key may be a list that starts with the URL, and `fetch` takes a `Request`."""
        origins = self.tracer.origins(term)
        if any(map(self._is_bundled_file, origins)):
            return []
        made = [origin for origin in origins if self.tracer.reaches(origin, "Request")]
        return [url for request in made for url in request.arguments()[:1]] or self.strings.items(term)[:1]

    def _is_bundled_file(self, url: Term) -> bool:
        """As `new URL("./font.ttf", import.meta.url)` is."""
        base = url.argument(1) if self.tracer.reaches(url, "URL") else None
        return base is not None and "import.meta.url" in self.tracer.external(base)

    def _methods(self, call: Term, client: Client, verb: str) -> list[str]:
        if verb:
            return ["DELETE" if verb == "del" else verb.upper()]
        requests = (
            made for made in self.tracer.written(call.argument(0) or call) if self.tracer.reaches(made, "Request")
        )
        terms = self._find(call, client.method) or [term for made in requests for term in self._find(made, "1.method")]
        if not terms:
            return ["GET"]
        spelled = [word for term in terms for word in (*self.strings.constants(term), *self._external_constants(term))]
        return sorted({found[1] for word in spelled if (found := _METHOD.fullmatch(word.upper()))}) or [ANY]

    def _external_constants(self, term: Term) -> list[str]:
        origins = (
            origin for origin in self.tracer.origins(term) if isinstance(origin.expression, (ex.Name, ex.Member))
        )
        return [name for origin in origins for name in self.tracer.external(origin)]

    def _bases(self, call: Term) -> list[Text]:
        """The base URLs of the client that is called, or of the one that it was made from."""
        terms, made = self._find(call, "0.baseURL 1.baseURL") if call.receiver() is None else [], [call]
        for _ in range(MAX_DERIVATIONS):
            makers = (one.receiver() or one.part(one.expression[1]) for one in made)
            made = [one for maker in makers for one in self.tracer.written(maker) if type(one.expression) is ex.Call]
            made = [one for maker in made for one in self.tracer.origins(maker) if type(one.expression) is ex.Call]
            terms = terms or [term for one in made for term in self._find(one, clients.BASE_URL)]
        texts = [text for term in terms for text in self.strings.fold(term)]
        return [text for text in texts if any(piece.path and piece.text for piece in text)] or [()]

    def _find(self, call: Term, places: str) -> list[Term]:
        for place in places.split():
            first, *fields = place.split(".")
            argument = call.argument(int(first)) if first.isdecimal() else call.argument(None, first)
            terms = [argument] if argument else []
            for name in fields:
                terms = [found for term in terms for found in self.tracer.field(term, name)]
            if terms:
                return terms
        return []


def _joined(base: Text, url: Text) -> Text:
    """A leading hole stays glued to the base, so that it is still seen to stand for a path."""
    if not base or _ABSOLUTE.match(spell(url)):
        return url
    first = next((piece for piece in url if piece.text), None)
    if first is None or first.path is None:
        return (*base, *url) if len(url) > 1 else url
    return (*base, Piece("/", first.path), *url)
