"""A program in; the pages that Next.js finds in its `pages` and `app` folders out."""

import posixpath
import re
from collections.abc import Iterator

from extractors.facts import Op
from extractors.paths import folders_above
from pipeline.overlays.code import Code, Site
from pipeline.overlays.frontends.components import components, exports
from pipeline.overlays.frontends.pages import Page
from pipeline.overlays.frontends.tracing import ComponentTracer, object_literal
from pipeline.overlays.strings import Strings
from pipeline.overlays.tracing import Term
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
_CONFIG = re.compile(r"next\.config\.\w+|next-env\.d\.ts")
_SUFFIX = re.compile(r"(\.page)?\.[jt]sx?$")
_NO_PAGE = re.compile(r"api/.*|_(app|document|error)|(.*/)?_middleware|.*\.(d|stories)")
_UNROUTED = re.compile(r"_.*|\(\.+\).+")  # private folders and intercepting routes
_PATHLESS = re.compile(r"\(.*\)|@.*")  # groups and slots


def package_folder(code: Code, path: str) -> str:
    manifests = code.evaluator.program.layout.manifests
    return next((folder for folder in folders_above(path) if posixpath.join(folder, "package.json") in manifests), "")


def next_pages(tracer: ComponentTracer) -> Iterator[Page]:
    for root in _roots(tracer.code):
        yield from _pages_router(tracer, _files(tracer.code, root, "pages"))
        yield from _app_router(tracer, _files(tracer.code, root, "app"))
    yield from _forwards(tracer)


def _roots(code: Code) -> list[str]:
    """The folders of Next.js's own files, and the other packages that import it."""
    configured = {posixpath.dirname(path) for path in code.units if _CONFIG.fullmatch(posixpath.basename(path))}
    importers = (
        path
        for path, unit in (code.units.items() if code.mentions("next") else ())
        if any(one[0] == Op.MODULE and one[1].partition("/")[0] == "next" for one in unit.expressions)
    )
    others = {package_folder(code, path) for path in importers if configured.isdisjoint(folders_above(path))}
    return sorted(configured | others)


def _files(code: Code, root: str, router: str) -> dict[str, Unit]:
    """By path from the router's folder, without a suffix. `src` counts only where the root has no such folder."""
    for folder in (posixpath.join(root, router, ""), posixpath.join(root, "src", router, "")):
        paths = sorted(path for path in code.units if path.startswith(folder) and _SUFFIX.search(path))
        if paths:
            paths = [path for path in paths if not re.search(r"\.(test|spec)\.|__tests__/", path)]
            return {_SUFFIX.sub("", path.removeprefix(folder)): code.units[path] for path in paths}
    return {}


def _pages_router(tracer: ComponentTracer, files: dict[str, Unit]) -> Iterator[Page]:
    shell = [symbol for name in ("_app", "_document") for symbol in _content(tracer, files.get(name))]
    marked = any(".page." in unit.path for unit in files.values())  # by `pageExtensions`
    for name, unit in files.items():
        if not _NO_PAGE.fullmatch(name) and _has_default(unit) and (not marked or ".page." in unit.path):
            yield Page("/" + re.sub(r"(^|/)index$", "", name), _top(unit), [*_content(tracer, unit), *shell])


def _app_router(tracer: ComponentTracer, files: dict[str, Unit]) -> Iterator[Page]:
    pages: dict[str, Page] = {}
    for name in sorted(files, key=lambda name: "@" in name):  # a slot joins the page of its URL
        *folders, stem = name.split("/")
        if stem == "page" and not any(map(_UNROUTED.fullmatch, folders)):
            pattern = "/" + "/".join(folder for folder in folders if not _PATHLESS.fullmatch(folder))
            around = [files.get(posixpath.join(folder, kind)) for folder in folders_above(name) for kind in _AROUND]
            renders = [symbol for unit in (files[name], *around) for symbol in _content(tracer, unit)]
            page = pages.get(pattern) or Page(pattern.replace("%5F", "_"), _top(files[name]), ())
            pages[pattern] = page._replace(renders=[*page.renders, *renders])
    yield from pages.values()


def _forwards(tracer: ComponentTracer) -> Iterator[Page]:
    """The sources of the `redirects` and `rewrites` of the configuration."""
    strings = Strings(tracer)
    for path, unit in tracer.code.units.items():
        for index in range(len(unit.expressions)) if _CONFIG.fullmatch(posixpath.basename(path)) else ():
            if object_literal(rule := Term(unit, index)) and tracer.field(rule, "destination"):
                sources = (source for term in tracer.field(rule, "source") for source in strings.constants(term))
                yield from (Page(source, _top(unit), (), is_redirect=True) for source in sources)


def _has_default(unit: Unit) -> bool:
    return any(binding.exported and binding.name == "default" for binding in unit.facts.bindings)


def _top(unit: Unit) -> Site:
    return Site(unit, 0, unit.symbols[0], 1, 1)


def _content(tracer: ComponentTracer, unit: Unit | None) -> list[Symbol]:
    found = components(tracer, exports(tracer, unit.module, _EXPORTS)) if unit else []
    statics = (entry for symbol in found for name in _STATICS for entry in (symbol.names or {}).get(name, ()))
    return found + [entry for entry in statics if type(entry) is Symbol and is_node(entry)]
