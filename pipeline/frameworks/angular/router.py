"""Reads the pages of Angular's router, and the `routerLink`s to them."""

from collections.abc import Iterator
from itertools import islice

from extractors import expressions as ex
from extractors.facts import Role
from extractors.templates.angular import ROUTER_LINK
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.machinery.components import loaded_by
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.links import report_link
from pipeline.frameworks.machinery.pages import Page, package_folder
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameters
from pipeline.frameworks.machinery.route_objects import RouteObjects
from pipeline.resolve.program import Symbol

_FOR_CHILD = r"@angular/router\.RouterModule\.forChild"
_FOR_ROOT = r"@angular/router\.(?:RouterModule\.forRoot|provideRouter)"


def _lazy_children(flow: Dataflow, route: Term) -> list[Term]:
    """The routes that `loadChildren` gives: a list, or an NgModule that imports `RouterModule.forChild(list)`."""
    found = []
    for loaded in loaded_by(flow, flow.shallow_fields(route, "loadChildren")):
        found += list(_routes_of_module(flow, loaded)) if loaded.kind == "class" else values_of(loaded)
    return found


def _routes_of_module(flow: Dataflow, module: Symbol) -> Iterator[Term]:
    pending = [module]
    for cls in islice(pending, BUDGET.items):  # the list grows meanwhile
        listed = (one for mark in decorators_of(cls) for one in flow.shallow_fields(mark.argument(0), "imports"))
        for imported in (item for imports in listed for item in flow.items(imports)):
            calls = (origin for origin in flow.origins(imported) if origin.is_call and flow.calls(origin, _FOR_CHILD))
            yield from (routes for call in calls for routes in call.arguments()[:1])
            pending += [one for one in flow.functions(imported) if one.kind == "class" and one not in pending]


ROUTES = RouteObjects(
    PathSyntax("angular", parameters(r"(?<![^/]):(?P<name>[^/]+)|(?P<text>\*)\*")),
    content="component loadComponent",
    guards="canActivate canActivateChild canDeactivate canMatch canLoad resolve",
    redirect="redirectTo",
    outlet="outlet",
    lazy_children=_lazy_children,
)


def add_pages(scan: Scan) -> None:
    """Child routes that nothing loads lazily are in a module that is imported, which puts them at the root."""
    code, flow = scan.code, scan.flow
    trees: list[tuple[bool, list[Page]]] = []
    for site in code.matching(f"{_FOR_ROOT}|{_FOR_CHILD}"):
        if not code.is_test(site) and (routes := Term.at(site).argument(0)):
            shell = scan.shared(_root_components).get(package_folder(code, site.unit.path), [])
            trees.append((flow.calls(Term.at(site), _FOR_ROOT), ROUTES.pages(flow, routes, shell)))
    placed: set[Symbol] = set()  # the routes' objects
    for is_root, pages in sorted(trees, key=lambda tree: (not tree[0], -len(tree[1]))):
        own = [page for page in pages if is_root or page.site.enclosing not in placed]
        placed.update(page.site.enclosing for page in own)
        scan.pages.add(own)


def _root_components(scan: Scan) -> dict[str, list[Symbol]]:
    """By package, the component that the application starts with."""
    code, flow = scan.code, scan.flow
    starts = [(site, "0") for site in code.matching(r"@angular/platform-browser\.bootstrapApplication")]
    starts += [(site, "0.bootstrap") for site in code.matching(r"@angular/core\.NgModule")]
    found: dict[str, set[Symbol]] = {}
    for site, selector in starts:
        given = [item for term in flow.select(Term.at(site), selector) for item in flow.items(term)]
        found.setdefault(package_folder(code, site.unit.path), set()).update(loaded_by(flow, given))
    return {package: list(roots) for package, roots in found.items() if len(roots) == 1}


def link_pages(scan: Scan) -> None:
    for site in scan.code.named([ROUTER_LINK], Role.READ) if scan.pages.all else ():
        if type(noted := site.expression) is ex.Tuple and noted.items:
            report_link(scan, site, Term(site.unit, noted.items[0]))
