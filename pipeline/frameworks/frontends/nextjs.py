"""A program in; the pages that Next.js finds in its `pages` and `app` folders out."""

import posixpath
import re
from collections.abc import Iterator

from extractors.paths import folders_above
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.frontends.components import components, exports
from pipeline.frameworks.frontends.pages import Page
from pipeline.frameworks.frontends.redirects import Redirects
from pipeline.frameworks.frontends.tracing import ComponentTracer
from pipeline.frameworks.next_applications import Application, app_path, next_applications, pages_path
from pipeline.frameworks.routes.syntax import next_paths
from pipeline.frameworks.strings import Strings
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
_STATICS = ("getInitialProps", "getLayout")
_AROUND = ("layout", "template", "loading", "error")
_NO_PAGE = re.compile(r"api(/.*)?|_(app|document|error)|(.*/)?_middleware")


def package_folder(code: Code, path: str) -> str:
    manifests = code.evaluator.program.layout.manifests
    return next((folder for folder in folders_above(path) if posixpath.join(folder, "package.json") in manifests), "")


def next_pages(tracer: ComponentTracer) -> Iterator[Page]:
    redirects = Redirects(tracer)
    for application in next_applications(tracer):
        pages = (
            *_pages_router(redirects, application.pages),
            *_app_router(redirects, application.app),
            *_forwards(tracer, application),
        )
        yield from (page._replace(base=application.base_path) for page in pages if not tracer.is_test(page.site))


def _pages_router(redirects: Redirects, files: dict[str, Unit]) -> Iterator[Page]:
    tracer = redirects.tracer
    shell = [symbol for name in ("_app", "_document") for symbol in _content(tracer, files.get(name))]
    for name, unit in files.items():
        if not _NO_PAGE.fullmatch(name) and _has_default(unit):
            renders = [*_content(tracer, unit), *shell]
            yield Page(pages_path(name), _top(unit), renders, _only_redirects(redirects, unit), next_paths)


def _app_router(redirects: Redirects, files: dict[str, Unit]) -> Iterator[Page]:
    pages: dict[str, Page] = {}
    for name in sorted(files, key=lambda name: "@" in name):  # a slot joins the page of its URL
        if posixpath.basename(name) == "page" and (pattern := app_path(name)):
            own = files[name]
            around = [files.get(posixpath.join(folder, kind)) for folder in folders_above(name) for kind in _AROUND]
            renders = [symbol for unit in (own, *around) for symbol in _content(redirects.tracer, unit)]
            page = pages.get(pattern) or Page(pattern, _top(own), (), _only_redirects(redirects, own), next_paths)
            pages[pattern] = page._replace(renders=[*page.renders, *renders])
    yield from pages.values()


def _only_redirects(redirects: Redirects, unit: Unit) -> bool:
    tracer = redirects.tracer
    shown = components(tracer, exports(tracer, unit.module, ["default"]))
    loaders = components(tracer, exports(tracer, unit.module, ["getServerSideProps", "getStaticProps"]))
    return bool(shown) and redirects.is_all((), loaders, shown)


def _forwards(tracer: ComponentTracer, application: Application) -> Iterator[Page]:
    """The sources of the `redirects` and `rewrites` of the configuration."""
    strings = Strings(tracer)
    for rule in application.options:
        for term in tracer.field(rule, "source") if tracer.field(rule, "destination") else ():
            yield from (Page(source, _top(rule.unit), (), is_redirect=True) for source in strings.constants(term))


def _has_default(unit: Unit) -> bool:
    return any(binding.exported and binding.name == "default" for binding in unit.facts.bindings)


def _top(unit: Unit) -> Site:
    return Site(unit, 0, unit.symbols[0], 1, 1)


def _content(tracer: ComponentTracer, unit: Unit | None) -> list[Symbol]:
    found = components(tracer, exports(tracer, unit.module, _EXPORTS)) if unit else []
    statics = (entry for symbol in found for name in _STATICS for entry in (symbol.names or {}).get(name, ()))
    return found + [entry for entry in statics if type(entry) is Symbol and is_node(entry)]
