"""Reads the pages that Next.js finds in its `pages` and `app` folders."""

import posixpath
import re
from collections.abc import Iterator

from extractors.paths import folders_above
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import values_of
from pipeline.frameworks.express import express_paths
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.nextjs.applications import SYNTAX, Application, app_path, pages_path
from pipeline.frameworks.react.components import components, exports
from pipeline.frameworks.react.redirects import Redirects
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node

_EXPORTS = (
    "default",
    "getServerSideProps",
    "getStaticProps",
    "getStaticPaths",
    "generateStaticParams",
    "generateMetadata",
)
_LOADERS = ("getServerSideProps", "getStaticProps")
_SOURCE_SYNTAX = PathSyntax("nextjs", express_paths)  # of redirects and rewrites
_STATICS = ("getInitialProps", "getLayout")
_AROUND = ("layout", "template", "loading", "error")
_NO_PAGE = re.compile(r"api(/.*)?|_(app|document|error)|(.*/)?_middleware")


def add_pages(scan: Scan, application: Application) -> None:
    redirects = scan.shared(Redirects)
    pages = (
        *_pages_router(redirects, application.pages),
        *_app_router(redirects, application.app),
        *_forwards(scan.flow, application),
    )
    scan.pages.add(page._replace(base=application.base_path) for page in pages if not scan.code.is_test(page.site))


def _pages_router(redirects: Redirects, files: dict[str, Unit]) -> Iterator[Page]:
    flow = redirects.flow
    shell = [symbol for name in ("_app", "_document") for symbol in _content(flow, files.get(name))]
    for name, unit in files.items():
        if not _NO_PAGE.fullmatch(name) and _has_default(unit):
            renders = [*_content(flow, unit), *shell]
            yield Page(SYNTAX, pages_path(name), _top(unit), renders, _only_redirects(redirects, unit))


def _app_router(redirects: Redirects, files: dict[str, Unit]) -> Iterator[Page]:
    pages: dict[str, Page] = {}
    for name in sorted(files, key=lambda name: "@" in name):  # a slot joins the page of its URL
        if posixpath.basename(name) == "page" and (pattern := app_path(name)):
            own = files[name]
            around = [files.get(posixpath.join(folder, kind)) for folder in folders_above(name) for kind in _AROUND]
            renders = [symbol for unit in (own, *around) for symbol in _content(redirects.flow, unit)]
            page = pages.get(pattern) or Page(SYNTAX, pattern, _top(own), (), _only_redirects(redirects, own))
            pages[pattern] = page._replace(renders=[*page.renders, *renders])
    yield from pages.values()


def _only_redirects(redirects: Redirects, unit: Unit) -> bool:
    flow = redirects.flow
    shown = components(flow, exports(flow, unit.module, ["default"]))
    loaders = components(flow, exports(flow, unit.module, _LOADERS))
    returned = {loader: _returned_redirects(flow, loader) for loader in loaders}
    if shown and any(each and all(each) and loader.definition.name in _LOADERS for loader, each in returned.items()):
        return True
    return bool(shown) and redirects.only_redirects((), loaders, shown, may_redirect=any(map(any, returned.values())))


def _returned_redirects(flow: Dataflow, loader: Symbol) -> list[bool]:
    """For each result of a loader, whether it is `{ redirect: { destination } }`."""
    results = (origin for value in values_of(loader) for origin in flow.shallow_origins(value))
    return [any(flow.field(rule, "destination") for rule in flow.shallow_fields(one, "redirect")) for one in results]


def _forwards(flow: Dataflow, application: Application) -> Iterator[Page]:
    """The sources of the `redirects` and `rewrites` of the configuration."""
    for rule in application.options:
        for term in flow.field(rule, "source") if flow.field(rule, "destination") else ():
            for source in flow.constants(term):
                yield Page(_SOURCE_SYNTAX, source, _top(rule.unit), (), is_redirect=True)


def _has_default(unit: Unit) -> bool:
    return any(binding.exported and binding.name == "default" for binding in unit.facts.bindings)


def _top(unit: Unit) -> Site:
    return Site(unit, 0, unit.symbols[0], 1, 1)


def _content(flow: Dataflow, unit: Unit | None) -> list[Symbol]:
    """What a file adds to a page: its component, its functions that load data, and the component's static ones."""
    found = components(flow, exports(flow, unit.module, _EXPORTS)) if unit else []
    statics = (entry for symbol in found for name in _STATICS for entry in (symbol.names or {}).get(name, ()))
    return found + [entry for entry in statics if type(entry) is Symbol and is_node(entry)]
