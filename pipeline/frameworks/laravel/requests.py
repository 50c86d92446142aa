"""What leads to Laravel's routes: the requests of tests, and `route('name')`. Also the `Http` facade's requests."""

from functools import partial

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.laravel.groups import is_on_router
from pipeline.frameworks.machinery.addresses import Address
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request, Sent, report_requests, sent
from pipeline.frameworks.machinery.route_lookup import RouteNames

HTTP = HttpClient([Request(rf"(?:Illuminate\.Support\.Facades\.Http|Http)\.(?:\w+\.)*{VERB}", "url 0")])

_VERBS = ("get", "post", "put", "patch", "delete", "options", "head")
_SENDERS = {verb + ending: verb.upper() for verb in _VERBS for ending in ("", "Json")} | {"visit": "GET"}
_WITH_METHOD = ("json", "call")  # these take the HTTP method first
_BY_NAME = ("route", "to_route", "signedRoute", "temporarySignedRoute", "redirectToRoute")


def route_urls(scan: Scan) -> dict[str, str]:
    """A URL for each name of a route. Get it with `scan.shared`."""
    return {route.name: url for route, url in scan.routes.served("laravel") if route.name}


def link_requests(scan: Scan) -> None:
    for site in scan.code.outside_calls([*_SENDERS, *_WITH_METHOD], in_tests=True):
        if _is_on_test(scan, Term.at(site)):
            report_requests(scan, site, partial(_read, scan, Term.at(site)))
    for site in scan.code.outside_calls(_BY_NAME):
        if not scan.code.is_test(site) and site.unit.facts.manifest is None:  # a view's are among its mentions
            _link_name(scan, site)


def _link_name(scan: Scan, site: Site) -> None:
    call = Term.at(site)
    if not any("Request" in name for name in scan.flow.callee_names(call)):  # whose `route` gives a parameter
        for name in filter(scan.shared(route_urls).__contains__, scan.flow.constants(call.argument(0))):
            scan.shared(RouteNames).link(site, name, "navigates_to")


def _is_on_test(scan: Scan, call: Term) -> bool:
    """Whether a chain starts at the test itself, as `$this->actingAs($user)->get()` and Pest's `get()` do."""
    first = [call, *call.chain()][-1]
    receiver = first.receiver()
    if receiver is None:
        return any(name.startswith("Pest.") or name == "test" for name in scan.flow.callee_names(first))
    is_pests_this = not receiver.id and not is_on_router(scan, call)
    is_chained_on_value = first is not call and not first.method_name().startswith(
        ("with", "as", "act", "from", "foll")
    )
    return (type(receiver.expression) is ex.This or is_pests_this) and not is_chained_on_value


def _read(scan: Scan, call: Term) -> Sent:
    flow, name = scan.flow, call.called_name()
    url = call.argument(int(name in _WITH_METHOD), "uri")
    if url is None:
        return Sent([], [])
    found = sent(flow, [url], call.arguments()[:1] if name in _WITH_METHOD else [], [])
    by_name = (one.argument(0) for one in flow.origins(url) if one.called_name() == "route")
    named = [scan.shared(route_urls).get(text, "") for given in by_name for text in flow.constants(given)]
    addresses = [Address(one, is_open=False) for one in named] or found.addresses
    return Sent([_SENDERS[name]] if name in _SENDERS else found.methods, addresses)
