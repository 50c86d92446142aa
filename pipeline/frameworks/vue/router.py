"""Reads the pages of Vue Router, and the links to them."""

from collections import defaultdict

from extractors.facts import Role
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.express import express_paths
from pipeline.frameworks.machinery.components import loaded_by
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.links import report_link
from pipeline.frameworks.machinery.pages import BasePath, package_folder, under_base_paths
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.machinery.route_objects import RouteObjects
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node

ROUTES = RouteObjects(
    PathSyntax("vue_router", express_paths),
    "component",
    guards="beforeEnter",
    redirect="redirect",
    outlets="components",
)

_MAKER = r"(?:@ionic/)?vue-router(?:\.createRouter)?|VueRouter(?:\.createRouter)?"
_ROUTER = rf"{_MAKER}|(?:.*\.)?(?:useRouter|\$router)|vue-router\.Router"
_BASE_PATHS = (BasePath(r"vue-router\.createWebHistory", "0"), BasePath("vue-router", "0.base"))


def add_pages(scan: Scan) -> None:
    code, flow = scan.code, scan.flow
    makers, adders = list(code.matching(_MAKER)), code.matching(rf"(?:{_ROUTER})\.addRoutes?")
    tables = [(site, routes) for site in makers for routes in flow.shallow_fields(Term.at(site).argument(0), "routes")]
    added = [(site, routes) for site in adders for routes in Term.at(site).arguments()[:1]]
    tables += added
    if any(not flow.constants(routes) and not ROUTES.pages(flow, routes) for _, routes in added):
        # Applications filter their routes by the user's rights, out of lists that stand beside the router.
        lists = ((site, one) for site in makers for one in exported(flow, site.unit, *site.unit.module.names))
        tables += [(site, routes) for site, one in lists if one.kind == "constant" for routes in values_of(one)]
    pages = []
    for site, routes in tables:
        if not code.is_test(site):
            package = package_folder(code, site.unit.path)
            found = ROUTES.pages(flow, routes, scan.shared(_root_components).get(package, []))
            pages += [page._replace(runs=[*scan.shared(_global_guards)[package], *page.runs]) for page in found]
    scan.pages.add(under_base_paths(flow, pages, _BASE_PATHS))


def _global_guards(scan: Scan) -> dict[str, list[Symbol]]:
    """By package, the named functions that are given to `router.beforeEach` and the like."""
    found: dict[str, list[Symbol]] = defaultdict(list)
    for site in scan.code.matching(rf"(?:{_ROUTER})\.(?:beforeEach|beforeResolve|afterEach)"):
        guards = [] if scan.code.is_test(site) else scan.flow.functions(Term.at(site).argument(0))
        found[package_folder(scan.code, site.unit.path)] += filter(is_node, guards)
    return found


def _root_components(scan: Scan) -> dict[str, list[Symbol]]:
    """By package, what `createApp(App)` or `new Vue({ render: h => h(App) })` shows around every page."""
    found: dict[str, list[Symbol]] = {}
    for site in scan.code.matching(r"vue(?:\.create(?:SSR)?App)?"):
        given = Term.at(site).arguments()[:1]
        roots = loaded_by(scan.flow, [*given, *(one for term in given for one in scan.flow.field(term, "render"))])
        if roots and not scan.code.is_test(site):
            package = package_folder(scan.code, site.unit.path)
            found[package] = [] if package in found else roots  # of several, it is not known which has the router
    return found


def link_pages(scan: Scan) -> None:
    """Any component's `to` counts, since component libraries hand it on to `<RouterLink>`."""
    code, flow = scan.code, scan.flow
    if not scan.pages.all:
        return
    for site in code.matching(rf"(?:{_ROUTER})\.(?:push|replace)|(?:nuxt/app\.)?navigateTo"):
        for target in Term.at(site).arguments()[:1]:
            report_link(scan, site, target)
    for unit in (unit for path, unit in code.units.items() if path.endswith(".vue")):
        for site in code.sites(unit, Role.RENDERS):
            for target in flow.shallow_fields(Term.at(site).argument(0), "to"):
                report_link(scan, site, target)
