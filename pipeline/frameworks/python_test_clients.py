"""The HTTP clients that Python tests use: Django's, REST framework's, Flask's, Starlette's and WebTest's.

They share their method names, and a test mostly gets one from a fixture or a base class, without a type.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site, plain_name
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.addresses import Address, read_address
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.machinery.route_lookup import RouteNames
from pipeline.frameworks.machinery.route_table import ANY, HTTP_METHODS
from pipeline.frameworks.pytest import cases_of

_ACTIONS = ("list", "create", "retrieve", "update", "partial_update", "destroy")
# For each method: the selectors for its URL and for its HTTP method.
_SENDERS = dict.fromkeys(HTTP_METHODS, ("path url 0", "")) | {
    "request": ("url 1", "method 0"),
    "generic": ("path 1", "method 0"),
    "open": ("path 0", "method"),
    "post_json": ("url 0", ""),
    "websocket_connect": ("url 0", ""),
    "assertRedirects": ("expected_url 1", ""),  # it fetches the page that the response leads to
}
_CLIENT = re.compile(
    r"(django\.test|rest_framework\.test|(fastapi|starlette)\.testclient|(flask|quart)\.testing|werkzeug\.test|webtest"
    r"|flask_testing|ninja\.testing)\.(\w+\.)*(\w*[cC]lient|TestApp|\w*TestCase(?=\.assert))(\.__a?enter__)?\.\w+"
    r"|.*\.test_client(\.__a?enter__)?\.\w+"
)
_REVERSERS = frozenset({"reverse", "reverse_lazy", "resolve_url", "url_for", "url_path_for"})


class Request(NamedTuple):
    """A request of a test, by its URL or by its route's name."""

    site: Site
    method: str
    url: str = ""
    name: str = ""


def sent_requests(scan: Scan) -> list[Request]:
    """Finds and reports the tests' requests. Use it through `scan.shared`."""
    found: list[Request] = []
    for site in scan.code.outside_calls(_SENDERS, in_tests=True):
        if _is_client_call(scan.flow, Term.at(site)):
            report_requests(scan, site, partial(_read, scan.flow, site, found))
    return list(dict.fromkeys(found))


def _is_client_call(flow: Dataflow, call: Term) -> bool:
    receiver = call.receiver()
    if receiver is None or call.method_name() not in _SENDERS:
        return False
    if names := flow.callee_names(call):
        if any(_CLIENT.fullmatch(plain_name(name)) for name in names):
            return True
        if any(name.startswith(("builtins.", "httpx.", "requests.", "unittest.mock.")) for name in names):
            return False
    if "client" not in _spelling(receiver).lower():
        return False
    urls = flow.select(call, _SENDERS[call.method_name()][0])
    texts = ("".join(piece.text for piece in text if piece.path) for url in urls for text in flow.texts(url))
    return any(text.startswith("/") for text in texts) or any(_reversals(flow, url) for url in urls)


def _spelling(term: Term) -> str:
    if type(typed := term.expression) is ex.First:
        return _spelling(term.part(typed.alternatives[-1]))
    return term.spelled_name() or term.called_name()


def _read(flow: Dataflow, site: Site, found: list[Request]) -> Sent:
    call = Term.at(site)
    url_selector, method_selector = _SENDERS[name := call.method_name()]
    given = [text.upper() for term in flow.select(call, method_selector) for text in flow.constants(term)]
    verb = name.partition("_")[0]
    methods = given or [verb.upper() if verb in HTTP_METHODS else ANY if name in ("request", "generic") else "GET"]
    addresses: list[Address] = []
    at = [site, *flow.context.assumed.values()][-1]
    for url in (case for term in flow.select(call, url_selector) for case in cases_of(flow, term)):
        if names := _reversals(flow, url):
            found += [Request(at, method, name=name) for name in names for method in methods]
        else:
            addresses += filter(None, (read_address(_without_defaults(text)) for text in flow.texts(url)))
    found += [Request(at, method, one.url) for one in addresses for method in methods]
    return Sent(methods, addresses)


def _without_defaults(url: Text) -> Text:
    """Puts a hole for an empty value after a slash, which is only the default of a field such as `slug = ""`."""
    follows_slash = (False, *(piece.text.endswith("/") for piece in url))
    return tuple(
        Piece("value", None) if after and not piece.text else piece
        for piece, after in zip(url, follows_slash, strict=False)
    )


def _reversals(flow: Dataflow, url: Term) -> list[str]:
    """The names of the routes that a URL is made from, as in `reverse("cart") + "?page=2"`."""
    return [name for call in _reversing_calls(flow, url) for name in flow.constants(call.argument(0, "viewname"))]


def _reversing_calls(flow: Dataflow, url: Term) -> Iterator[Term]:
    pending = flow.origins(url)
    for term in islice(pending, BUDGET.nesting):  # the list grows meanwhile
        if term.called_name() in _REVERSERS:
            yield term
        elif type(expression := term.expression) is ex.Template:
            pending += [origin for part in term.parts(expression.parts) for origin in flow.origins(part)]
        elif term.method_name() in ("__mod__", "format"):
            pending += [origin for given in term.arguments()[:1] for origin in flow.elements(given)]


def _link_names(scan: Scan) -> None:
    """Joins each mention of a route's name to the route. A test requests it, and other code only leads to it."""
    names, requested = scan.shared(RouteNames), set()
    for request in scan.shared(sent_requests):
        if request.name:
            names.link(request.site, request.name, "consumes_endpoint", request.method)
            requested.add((request.site.unit, request.name))
    for site in scan.code.outside_calls([*_REVERSERS, "redirect"]):
        call, is_test = Term.at(site), scan.code.is_test(site)
        for name in scan.flow.constants(call.argument(0, "viewname")):
            if (site.unit, name) not in requested:
                names.link(site, name, "consumes_endpoint" if is_test else "navigates_to", ANY if is_test else "GET")


def _find(scan: Scan) -> None:
    scan.shared(sent_requests)
    for site in scan.code.outside_calls(["as_view"], in_tests=True):  # a test that calls a view without a request
        for view in scan.flow.functions(Term.at(site).receiver()):
            for handler in members_named(scan, view, "|".join((*HTTP_METHODS, *_ACTIONS))):
                scan.findings.link(site, handler, "runs")
    scan.after_routes(_link_names)


FRAMEWORK = Framework(
    packages="django.test django.urls django.conf rest_framework flask quart fastapi starlette webtest", find=_find
)
