"""The requests of Ruby's tests. Rails, rack-test and Capybara all give a test methods such as `get` and `visit`."""

from collections.abc import Iterator
from functools import partial

from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import Address, read_address
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.machinery.ruby_blocks import Statement

_METHODS = {name: name.upper() for name in ("get", "post", "put", "patch", "delete", "head")} | {"visit": "GET"}


def sent_by_tests(scan: Scan) -> Iterator[tuple[Site, str]]:
    """Each request with its HTTP method. A call with a block declares a route instead."""
    for site in scan.code.outside_calls(_METHODS, in_tests=True):
        call, is_bare = Term.at(site), Statement("", site, []).is_bare
        method = _METHODS.get(call.called_name())
        if method and is_bare and call.argument(0) and not call.argument(None, "&", "to"):
            yield site, method


def paths_of(flow: Dataflow, url: Term | None) -> list[Address]:
    """The addresses that a value spells. A word without a slash names an action, and not a path."""
    found = filter(None, map(read_address, flow.texts(url)))
    return [address for address in found if not address.is_relative]


def _read_request(flow: Dataflow, call: Term, method: str) -> Sent:
    return Sent([method], paths_of(flow, call.argument(0)))


def _find(scan: Scan) -> None:
    if scan.code.mentions("ActionController"):
        return  # `rails/requests.py` reads them, since it knows the routes' helpers
    for site, method in sent_by_tests(scan):
        report_requests(scan, site, partial(_read_request, scan.flow, Term.at(site), method))


FRAMEWORK = Framework(packages="sinatra Sinatra", find=_find)
