"""Symfony: routes, events and messages, and what it runs by convention. Doctrine and Twig have their own modules."""

from functools import partial

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request, report_requests, sent
from pipeline.frameworks.machinery.route_lookup import RouteNames
from pipeline.frameworks.symfony.conventions import DECLARATIONS, link_validators
from pipeline.frameworks.symfony.events import link_events
from pipeline.frameworks.symfony.routes import read_routes

HTTP = HttpClient([Request(r"Symfony\.(?:Contracts|Component)\.HttpClient\.[\w.]+\.request", "url 1", "method 0")])


def _link_tests(scan: Scan) -> None:
    """A test's browser seldom has a known type, so a request is told by its first argument, the HTTP method."""
    for site in scan.code.outside_calls(["request", "jsonRequest", "xmlHttpRequest"], in_tests=True):
        call, flow = Term.at(site), scan.flow
        if call.arguments()[1:] and not any("Http" in name for name in flow.callee_names(call) if "Kernel" not in name):
            report_requests(scan, site, partial(sent, flow, call.arguments()[1:2], call.arguments()[:1], []))


def _link_names(scan: Scan) -> None:
    known = {route.name for route, _ in scan.routes.served("symfony")}
    for site in scan.code.outside_calls(["redirectToRoute", "generateUrl", "generate"]):
        for name in filter(known.__contains__, scan.flow.constants(Term.at(site).argument(0, "route", "name"))):
            edge_type = "consumes_endpoint" if scan.code.is_test(site) else "navigates_to"
            scan.shared(RouteNames).link(site, name, edge_type)


def _find(scan: Scan) -> None:
    read_routes(scan)
    link_events(scan)
    link_validators(scan)
    if scan.code.mentions("Symfony.Bundle.FrameworkBundle.", "Symfony.Component.BrowserKit."):
        _link_tests(scan)
    scan.after_routes(_link_names)


FRAMEWORK = Framework(packages="Symfony. Sensio. FOS.RestBundle.", declarations=[*DECLARATIONS, HTTP], find=_find)
