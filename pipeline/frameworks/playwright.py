"""Playwright's tests, which request endpoints and open pages."""

from functools import partial

from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import Address, read_address
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.machinery.pages import package_folder
from pipeline.route_index import is_public_host

_PACKAGE = r"(?:@playwright/test|playwright(?:-core|/test)?)"
_CONTEXT = rf"{_PACKAGE}\.(?:APIRequestContext|request\.newContext|(?:Page|BrowserContext)\.request)"

# A test gets `page` and `request` as fixtures, without a declared type.
CLIENT = HttpClient(
    [
        Request(rf"{_CONTEXT}\.{VERB}", untyped="get post put patch delete head"),
        Request(rf"{_CONTEXT}\.fetch", method="1.method", untyped="fetch"),
        Request(rf"{_PACKAGE}\.(?:.*\.)?goto", untyped="goto"),
    ],
    base_url="0.baseURL",
)


def _open_pages(scan: Scan) -> None:
    """`page.goto(url)` runs the frontend's page. Where a route answers the URL instead, `CLIENT` finds that."""
    served = [(page.matcher(), page) for page in scan.pages.all if not page.matches_everything]
    for site in scan.code.outside_calls(["goto"]) if served else ():
        read = partial(_addresses, scan.flow, site)
        for addresses, at in scan.flow.credited(site, read, lambda found: not any(one.is_open for one in found)):
            for url in (one.url for one in addresses if one.url and not is_public_host(one.host)):
                fitting = [page for pattern, page in served if pattern.fullmatch(_below(page.base, url))]
                folder = package_folder(scan.code, at.unit.path)
                ranks = [(package_folder(scan.code, one.site.unit.path) == folder, one.precedence()) for one in fitting]
                for page, rank in zip(fitting, ranks, strict=True):
                    if rank == max(ranks) and not page.is_redirect:
                        scan.findings.runs(at.enclosing, page.identity, at)


def _addresses(flow: Dataflow, site: Site) -> list[Address]:
    return list(filter(None, map(read_address, flow.texts(Term.at(site).argument(0)))))


def _below(base: str, url: str) -> str:
    return url.removeprefix(f"/{base.strip('/')}".rstrip("/")).rstrip("/")


FRAMEWORK = Framework(
    packages="@playwright/test playwright", declarations=[CLIENT], find=lambda scan: scan.later(_open_pages)
)
