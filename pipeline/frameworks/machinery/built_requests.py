"""Finds the HTTP requests that are built by a chain of calls, such as `client.post().uri("/carts")`."""

import re
from functools import partial
from itertools import islice

from msgspec import Struct

from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import plain_name
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, Text, is_partly_known, joined, spell
from pipeline.frameworks.machinery.addresses import read_address, without_bare
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.machinery.route_table import ANY, HTTP_METHODS
from pipeline.frameworks.machinery.routers.arguments import http_methods

VERBS = " ".join(HTTP_METHODS)


class BuiltRequests(Struct, frozen=True, kw_only=True):
    """Declares a builder by its methods' names, with spaces between them. One named after an HTTP method sets it."""

    origin: str  # a pattern for the start of the plain external name that some call of the chain reaches
    ends: str  # the methods at which the HTTP method and the URL are both known
    urls: str  # the methods whose first argument is the URL, or its next part
    bases: str = ""  # the methods whose first argument is put before a relative URL
    methods: str = "method"  # the methods whose first argument is the HTTP method

    def apply(self, scan: Scan) -> None:
        matches = re.compile(self.origin).match
        if any(map(matches, scan.code.externals)):
            for site in scan.code.outside_calls(self.ends.split()):
                call = Term.at(site)
                names = (name for link in _chain(scan.flow, call) for name in scan.flow.callee_names(link))
                if any(matches(plain_name(name)) for name in names):
                    report_requests(scan, site, partial(self._read, scan.flow, call))

    def _read(self, flow: Dataflow, call: Term) -> Sent:
        links = _chain(flow, call)
        methods, awaits = flow.needs_caller(partial(self._methods, flow, links))
        parts = _texts(flow, links, self.urls)
        if not parts:
            return Sent([], [])
        if not any("//" in spell(text) for text in parts[0]):
            bases = _texts(flow, links, self.bases)[-1:]
            parts[:0] = [texts for texts in bases if all(map(is_partly_known, texts))]
        slash: list[Text] = [(Piece("/", call.unit.path),)]
        whole = joined([one for part in parts for one in (slash, part)][1:])
        return Sent(methods, without_bare(list(filter(None, map(read_address, whole)))), awaits)

    def _methods(self, flow: Dataflow, links: list[Term]) -> list[str]:
        for link in links:
            if (name := link.called_name()).lower() in HTTP_METHODS:
                return [name.upper()]
            if name in self.methods.split():
                return http_methods(flow, link.arguments()[:1]) or [ANY]
        return ["GET"]


def _chain(flow: Dataflow, call: Term) -> list[Term]:
    """A call and those that made its receiver, last first."""
    links = [call]
    for link in islice(links, 2 * BUDGET.nesting):  # the list grows meanwhile
        receiver = link.receiver()
        is_written = receiver is not None and receiver.is_call and not flow.own_callees(receiver)
        earlier = [receiver] if receiver and is_written else flow.origins(receiver)
        links += [origin for origin in earlier if origin.is_call][:1]
    return links


def _texts(flow: Dataflow, links: list[Term], names: str) -> list[list[Text]]:
    """What each call of one of the methods is given, first call first. A callback may set a URI builder's `path`."""
    given = (flow.select(link, "0.path() 0") for link in reversed(links) if link.called_name() in names.split())
    return [[text for term in terms for text in flow.texts(term)] for terms in given if terms]
