"""SWR's data hooks, whose key is the URL that their fetcher requests."""

from functools import partial

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import read_address
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.react.data_hooks import connect, default_fetchers, fetcher_functions

_HOOKS = r"swr(?:/immutable|/infinite)?(?:\.(?:useSWR|useSWRInfinite|preload))?|swr/mutation"


def _hooks(scan: Scan) -> list[tuple[Site, list[Term]]]:
    """Each use of a hook, with its fetchers."""
    flow, found = scan.flow, []
    shared = default_fetchers(flow, r"swr\.SWRConfig", Role.RENDERS, "0.value.fetcher")
    for site in scan.code.matching(_HOOKS):
        call = Term.at(site)
        second = [term for term in flow.select(call, "1") if flow.functions(term) or flow.external_names(term)]
        found.append((site, flow.select(call, "2.fetcher 1.fetcher") or second or shared))
    return found


def _connect_fetchers(scan: Scan) -> None:
    for site, fetchers in scan.shared(_hooks):
        connect(scan.flow, site, fetchers)


def _report_keys(scan: Scan) -> None:
    """Where the fetcher is not in the repository, a key that is spelled like a URL is taken to be requested."""
    for site, fetchers in scan.shared(_hooks):
        if not fetcher_functions(scan.flow, fetchers):
            report_requests(scan, site, partial(_key_as_request, scan.flow, Term.at(site)))


def _key_as_request(flow: Dataflow, hook: Term) -> Sent:
    texts = [text for key in flow.items(hook.argument(0))[:1] for text in flow.texts(key)]
    return Sent(["GET"], [found for found in map(read_address, texts) if found and not found.is_relative])


FRAMEWORK = Framework(packages="swr", prepare=_connect_fetchers, find=_report_keys)
