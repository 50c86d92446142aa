"""Clients that are made from an OpenAPI document.

Most generators write a function for each operation, and copy a runtime beside it that is not indexed. So an operation
is known by the shape that its generator gives it.
"""

from collections.abc import Iterator
from functools import partial

from extractors import expressions as ex
from extractors.paths import nearest
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text, is_partly_known, spell
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request, Sent, report_requests, sent
from pipeline.frameworks.machinery.object_literals import literals_with
from pipeline.frameworks.machinery.route_table import HTTP_METHODS
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import nearest_node

_FETCH = r"openapi-fetch(?:\.(?:createClient|Client))?"

# These read the document's types, and generate no code.
TYPED_CLIENTS = HttpClient(
    [
        Request(rf"{_FETCH}\.(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)"),
        Request(rf"{_FETCH}\.request", url="1", method="0"),
        Request(r"openapi-react-query(?:\.createClient)?\.(?:use\w*(?:Query|Mutation)|queryOptions)", "1", "0"),
    ],
    base_url="0.baseUrl",
)


def _find(scan: Scan) -> None:
    if scan.code.mentions("openapi-fetch", "openapi-react-query"):
        TYPED_CLIENTS.apply(scan)
    for site, options in _operations(scan):
        report_requests(scan, site, partial(_read, scan, site, options), asks_callers=False)
    _report_parameter_creators(scan)


def _operations(scan: Scan) -> Iterator[tuple[Site, Term]]:
    """The calls of a generator's runtime, each with the object that describes the operation.

    Hey API writes `client.get({ url })`, and openapi-typescript-codegen `__request(OpenAPI, { method, url })`.
    OpenAPI Generator's fetch client and swagger-typescript-api write `this.request({ path, method })`.
    """
    flow, code = scan.flow, scan.code
    for site in (*code.outside_calls(HTTP_METHODS), *code.named(["__request", "request"])):
        call = Term.at(site)
        options = call.argument(-1 if call.called_name() == "__request" else 0)
        keys = (literal.names or {}) if options and (literal := options.object_literal()) else {}
        if not options or not keys.keys() & {"url", "path"} or code.is_test(site):
            continue
        if call.called_name() in HTTP_METHODS:
            fits = "url" in keys and _is_named_client(call.receiver())
        else:
            fits = "method" in keys and (call.called_name() == "__request" or _is_on_own_client(flow, call))
        if fits and any(spell(text).startswith("/") for url in _urls(flow, options) for text in flow.texts(url)):
            yield site, options


def _is_named_client(receiver: Term | None) -> bool:
    """Whether it is `client`, or a choice such as `(options.client ?? client)`."""
    if receiver and type(choice := receiver.expression) is ex.Union:
        return any(map(_is_named_client, receiver.parts(choice.alternatives)))
    return receiver is not None and (ex.name_of(receiver.expression) or "").lower().endswith("client")


def _is_on_own_client(flow: Dataflow, call: Term) -> bool:
    """Whether it is `this.request()` or `this.http.request()`, of a runtime that is not indexed."""
    receiver = call.receiver()
    if receiver and type(member := receiver.expression) is ex.Member:
        receiver = receiver.part(member.owner)
    is_read = any(name.startswith(("axios", "redaxios")) for name in flow.callee_names(call))
    return receiver is not None and type(receiver.expression) is ex.This and not (is_read or flow.own_callees(call))


def _urls(flow: Dataflow, options: Term) -> list[Term]:
    return flow.field(options, "url") or flow.field(options, "path")


def _read(scan: Scan, site: Site, options: Term) -> Sent:
    flow, verb = scan.flow, Term.at(site).called_name()
    if verb in HTTP_METHODS:
        return sent(flow, _urls(flow, options), [], _bases(scan, site))._replace(methods=[verb.upper()])
    return sent(flow, _urls(flow, options), flow.field(options, "method"), [])


def _report_parameter_creators(scan: Scan) -> None:
    """OpenAPI Generator's axios client has `new URL(path, DUMMY_BASE_URL)` and `{ method }` in one function."""
    calls = ((site, Term.at(site).argument(1)) for site in scan.code.named(["URL"]))
    sites = [site for site, base in calls if base and ex.name_of(base.expression) == "DUMMY_BASE_URL"]
    methods: dict[Symbol, list[Term]] = {}
    for options in literals_with(scan.code, "method".__eq__) if sites else ():
        if literal := options.object_literal():
            methods.setdefault(nearest_node(literal), scan.flow.field(options, "method"))
    for site in (site for site in sites if site.enclosing in methods):
        read = partial(sent, scan.flow, Term.at(site).arguments()[:1], methods[site.enclosing], [])
        report_requests(scan, site, read, asks_callers=False)


def _bases(scan: Scan, site: Site) -> list[Text]:
    """The base URL that the nearest client of Hey API is configured with, if there is just one."""
    configured = scan.shared(_configured_bases)
    near = nearest(configured, site.unit.path, lambda one: one[0]) if configured else []
    return [near[0][1]] if len({spell(text) for _, text in near}) == 1 else []


def _configured_bases(scan: Scan) -> list[tuple[str, Text]]:
    """Each base URL with its file. The application's own settings replace those that were generated."""
    selector = "0.baseUrl 0.baseURL"
    for name in ("setConfig", "createConfig"):
        sites = [site for site in scan.code.named([name]) if not scan.code.is_test(site)]
        if given := [(site.unit.path, url) for site in sites for url in scan.flow.select(Term.at(site), selector)]:
            return [(path, text) for path, url in given for text in scan.flow.texts(url) if is_partly_known(text)]
    return []


FRAMEWORK = Framework(find=_find)
