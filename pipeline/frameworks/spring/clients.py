"""Spring's HTTP clients, those for tests among them."""

from functools import partial

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.built_requests import BuiltRequests
from pipeline.frameworks.machinery.declared_clients import report_client
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request, Sent, report_requests, sent
from pipeline.frameworks.machinery.marks import marked
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.machinery.types import own_ancestors
from pipeline.frameworks.spring.controllers import CONTROLLERS

_MOCK_MVC = r"org\.springframework\.[\w.]+\.(?:MockMvc|RestDocumentation)RequestBuilders\."
_TEMPLATE = r"org\.springframework\.[\w.]+\.(?:(?:Test|OAuth2)?RestTemplate|RestOperations)(?:\.with\w+)?\."

DECLARATIONS = (
    HttpClient(
        [
            Request(_MOCK_MVC + VERB),
            Request(rf"{_MOCK_MVC}request", url="1", method="0"),
            Request(rf"{_TEMPLATE}{VERB}(?:For\w+)?"),
            Request(rf"{_TEMPLATE}(?:exchange|execute)", url="0", method="1"),
        ]
    ),
    BuiltRequests(
        origin=r"org\.springframework\.[\w.]+\.(Web(Test)?Client|Rest(Test)?Client|MockMvcTester)\b",
        ends="uri",
        urls="uri",
        bases="baseUrl create",
    ),
)


def find_interfaces(scan: Scan) -> None:
    """An interface with `@GetExchange` and the like is a client, unless a controller implements it."""
    exchanges = " ".join(name for name in CONTROLLERS.verbs if name.endswith("Exchange"))
    holders = (one.parent if one.kind == "method" else one for one in (s.enclosing for s in marked(scan, exchanges)))
    if interfaces := [one for one in dict.fromkeys(holders) if one and one.kind == "interface"]:
        servers = marked(scan, " ".join((*CONTROLLERS.markers, "FeignClient")))
        taken = {above for site in servers for above in own_ancestors(scan.code, site.enclosing)}
        for interface in (one for one in interfaces if one not in taken):
            report_client(scan, CONTROLLERS, interface)


def find_uploads(scan: Scan) -> None:
    for site in scan.code.matching(rf"{_MOCK_MVC}(multipart|fileUpload)"):
        report_requests(scan, site, partial(_upload, scan.flow, Term.at(site)))


def _upload(flow: Dataflow, call: Term) -> Sent:
    """`multipart(url)` is a POST, and `multipart(method, url)` says which."""
    methods = [one for one in http_methods(flow, call.arguments()[:1]) if one.isalpha()]
    return Sent(methods or ["POST"], sent(flow, call.arguments()[bool(methods) :][:1], [], []).addresses)
