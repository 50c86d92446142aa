"""Records what Next.js loads by a file's name, and runs the middleware for the routes and pages that it matches."""

import posixpath
import re

from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.nextjs.applications import SYNTAX, Application
from pipeline.frameworks.react.components import components, exports
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found

_SPECIAL = re.compile(
    r"page|layout|template|loading|default|route|forbidden|unauthorized|(global-)?(error|not-found)"
    r"|sitemap|robots|manifest|(apple-)?icon\d*|(opengraph|twitter)-image\d*"
)
_EXPORTS: tuple[str, ...] = (
    *("default", "getServerSideProps", "getStaticProps", "getStaticPaths", "reportWebVitals"),
    *("generateMetadata", "generateViewport", "generateStaticParams", "generateSitemaps", "generateImageMetadata"),
)
_TOP_FILES = {
    "instrumentation": ("register", "onRequestError"),
    "instrumentation-client": ("onRouterTransitionStart",),
    "mdx-components": ("useMDXComponents",),
}
_MIDDLEWARE = ("middleware", "proxy")
_CONFIG_FUNCTIONS = ("headers", "redirects", "rewrites", "webpack", "generateBuildId", "exportPathMap")
_EXCEPT = re.compile(r"/\(\(\?!(?P<starts>.*)\)\.\*\)")  # the usual matcher for everything but some paths


def add_entry_points(scan: Scan, application: Application) -> None:
    flow = scan.flow
    special = [unit for name, unit in application.app.items() if _SPECIAL.fullmatch(posixpath.basename(name))]
    loaded = [(unit, _EXPORTS) for unit in (*special, *application.pages.values())]
    loaded += [(unit, names) for file, names in _TOP_FILES.items() for unit in _top_files(scan, application, file)]
    found = [symbol for unit, names in loaded for symbol in _exported(flow, unit, names)]
    options = (term for option in application.options for key in _CONFIG_FUNCTIONS for term in flow.field(option, key))
    found += [function for term in options for function in flow.functions(term)]
    for symbol in found:
        scan.findings.entry_point(symbol, "convention")


def add_middleware(scan: Scan, application: Application) -> None:
    """Call this once the application's routes and pages have been added."""
    flow, folder = scan.flow, posixpath.join(application.root, "")
    for unit in (unit for name in _MIDDLEWARE for unit in _top_files(scan, application, name)):
        configs = [value for symbol in _exported(flow, unit, ("config",)) for value in values_of(symbol)]
        items = [item for config in configs for term in flow.field(config, "matcher") for item in flow.items(term)]
        matchers = flow.listed_constants(*(term for item in items for term in flow.field(item, "source") or [item]))
        routes = scan.routes.served(SYNTAX.framework)
        served = [(route.node(url), url) for route, url in routes if route.router == ("nextjs", application.root)]
        pages = (page for page in scan.pages.all if page.syntax is SYNTAX and not page.is_redirect)
        served += [(page.identity, page.url) for page in pages if page.site.unit.path.startswith(folder)]
        for function in _exported(flow, unit, ("default", *_MIDDLEWARE)):
            scan.findings.entry_point(function, "middleware")
            for node, url in served:
                if not matchers or any(_matches(one, url.removeprefix(application.base_path)) for one in matchers):
                    scan.findings.runs(node, function, Site.of(function))


def _matches(matcher: str, url: str) -> bool:
    """Whether a matcher may match a URL. Only its literal parts are read: a repository's patterns are never run."""
    if found := _EXCEPT.fullmatch(matcher):
        starts = [start for start in found["starts"].split("|") if re.fullmatch(r"[\w/.-]+", start)]
        return not url[1:].startswith(tuple(starts))
    fixed, *rest = re.split(r"/?[:(*]", matcher, maxsplit=1)
    return f"{url}/".startswith(f"{fixed.rstrip('/')}/") if rest else url.rstrip("/") == fixed.rstrip("/")


def _top_files(scan: Scan, application: Application, name: str) -> list[Unit]:
    folders = (application.root, posixpath.join(application.root, "src"))
    paths = (posixpath.join(folder, f"{name}.{ending}") for folder in folders for ending in ("ts", "tsx", "js", "jsx"))
    return [scan.code.units[path] for path in paths if path in scan.code.units]


def _exported(flow: Dataflow, unit: Unit, names: tuple[str, ...]) -> list[Symbol]:
    values = exports(flow, unit.module, names)
    own = [value.symbols[0] for value in values if type(value) is Found and is_node(value.symbols[0])]
    return list(dict.fromkeys([*own, *components(flow, values)]))
