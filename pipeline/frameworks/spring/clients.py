"""Spring's HTTP clients, those for tests among them."""

from functools import partial

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import marked
from pipeline.frameworks.machinery.built_requests import VERBS, BuiltRequests
from pipeline.frameworks.machinery.classes import lineage
from pipeline.frameworks.machinery.declared_clients import report_client
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request, Sent, report_requests, sent
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.spring.controllers import CONTROLLERS

_MOCK_MVC = r"org\.springframework\.[\w.]+\.(?:MockMvc|RestDocumentation)RequestBuilders\."
_TEMPLATE = r"org\.springframework\.[\w.]+\.(?:(?:Test|OAuth2)?RestTemplate|RestOperations)(?:\.with\w+)?\."

DECLARATIONS = (
    HttpClient(
        [
            Request(_MOCK_MVC + VERB),
            Request(rf"org\.springframework\.test\.web\.servlet\.(?:MockMvc\.)?{VERB}"),  # Kotlin's extensions
            Request(rf"{_MOCK_MVC}request", url="1", method="0"),
            Request(rf"{_TEMPLATE}{VERB}(?:For\w+)?"),
        ]
    ),
    BuiltRequests(
        origin=r"org\.springframework\.[\w.]+\.(Web(Test)?Client|Rest(Test)?Client|MockMvcTester)\b",
        ends="uri",
        urls="uri",
        bases="baseUrl create",
    ),
    BuiltRequests(origin=r"org\.springframework\.http\.RequestEntity\b", ends="build body", urls=VERBS),
)


def find_interfaces(scan: Scan) -> None:
    """An interface with `@GetExchange` and the like is a client, unless a controller implements it."""
    exchanges = " ".join(name for name in CONTROLLERS.verbs if name.endswith("Exchange"))
    holders = (one.parent if one.kind == "method" else one for one in (s.enclosing for s in marked(scan, exchanges)))
    if interfaces := [one for one in dict.fromkeys(holders) if one and one.kind == "interface"]:
        servers = marked(scan, " ".join((*CONTROLLERS.markers, "FeignClient")))
        taken = {above for site in servers for above in lineage(scan.code, site.enclosing)}
        for interface in (one for one in interfaces if one not in taken):
            report_client(scan, CONTROLLERS, interface)


def find_requests(scan: Scan) -> None:
    """Finds the requests of methods whose overloads take the URL in different places."""
    for site in scan.code.matching(rf"{_TEMPLATE}(?:exchange|execute)"):
        if (call := Term.at(site)).argument(2):  # with two arguments, the first is a `RequestEntity`
            report_requests(scan, site, partial(_exchange, scan.flow, call))
    for site in scan.code.matching(rf"{_MOCK_MVC}(multipart|fileUpload)"):
        report_requests(scan, site, partial(_upload, scan.flow, Term.at(site)))


def _exchange(flow: Dataflow, call: Term) -> Sent:
    methods, awaits = flow.needs_caller(partial(http_methods, flow, call.arguments()[1:2]))
    return Sent(methods or [ANY], sent(flow, call.arguments()[:1], [], []).addresses, awaits)


def _upload(flow: Dataflow, call: Term) -> Sent:
    """`multipart(url)` is a POST, and `multipart(method, url)` says which."""
    methods = [one for one in http_methods(flow, call.arguments()[:1]) if one.isalpha()]
    return Sent(methods or ["POST"], sent(flow, call.arguments()[bool(methods) :][:1], [], []).addresses)
