"""Razor Pages with their handlers, Blazor's pages, and the views that controllers and other views render."""

import posixpath
import re
from collections import defaultdict
from functools import partial

from extractors.expressions import UNKNOWN
from extractors.facts import Flag
from extractors.paths import folders_above
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.aspnet.routes import SYNTAX
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.route_table import Route
from pipeline.frameworks.machinery.server_pages import add_page
from pipeline.frameworks.machinery.types import own_classes
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import type_name

_PAGE = re.compile(r"(?:.*?/)??(?:Areas/([^/]+)/)?Pages/(.+)\.cshtml", re.IGNORECASE)
_HANDLER = r"On(Get|Post|Put|Patch|Delete|Head)([A-Z]\w*)?"
_RENDERERS = ("View", "PartialView", "Partial", "PartialAsync", "RenderPartial", "RenderPartialAsync")


def read_pages(scan: Scan) -> None:
    razor = [unit for path, unit in scan.code.units.items() if path.lower().endswith((".razor", ".cshtml"))]
    for unit in razor:
        for template, line in unit.facts.manifest["pages"]:
            site = Site(unit, UNKNOWN, unit.symbols[0], line, 1)
            if page := _PAGE.fullmatch(unit.path):
                _add_routes(scan, site, _urls(page[1] or "", page[2], template))
            elif unit.path.lower().endswith(".razor"):
                component = [one.whole for one in unit.symbols if one.definition.flags & Flag.PARTIAL][:1]
                scan.pages.add([Page(SYNTAX, template, site, component)])
    if razor:
        scan.after_routes(partial(_link_views, {unit.path.lower(): unit for unit in razor}))


def _urls(area: str, name: str, template: str) -> list[str]:
    """A page is at its path under `Pages`, and an index also at its folder's. `@page` extends or replaces that."""
    if template.startswith(("/", "~/")):
        return [template]
    folder, _, last = name.rpartition("/")
    names = [folder, name] if last.lower() == "index" else [name]
    return ["/".join(filter(None, (area, one, template))) for one in names]


def _add_routes(scan: Scan, site: Site, urls: list[str]) -> None:
    """Named handlers, such as `OnPostDelete`, share the route of their HTTP method."""
    model = site.unit.facts.manifest["model"].strip().rpartition(".")[2]
    named = (Term(site.unit, one.expression) for one in site.unit.facts.references if one.name == model)
    classes = own_classes(*map(scan.flow.value, named))[:1]
    handlers: list[tuple[str, Symbol | None]] = [
        (found[1].upper(), method)
        for cls in classes
        for method in members_named(scan, cls, _HANDLER)
        if method.definition.visibility == "public" and (found := re.fullmatch(_HANDLER, method.definition.name))
    ]
    if all(verb != "GET" for verb, _ in handlers):
        handlers.append(("GET", None))
    for url in urls:
        for verb, handler in handlers:
            scan.routes.add(Route(SYNTAX, None, verb, url, handler, site, (site.enclosing, *classes)))


def _link_views(views: dict[str, Unit], scan: Scan) -> None:
    rendered: dict[Symbol | None, list[str]] = defaultdict(list)
    for site in scan.code.outside_calls(_RENDERERS):
        call, action = Term.at(site), site.enclosing
        first = call.argument(0, "viewName", "partialViewName")
        is_named = first is not None and type_name(scan.flow.value(first)) == "String"
        for name in scan.flow.constants(first) if is_named else [action.definition.name.removesuffix("Async")]:
            if view := _find_view(views, site, name):
                scan.findings.link(site, view.symbols[0], "renders")
                rendered[action] += [view.path] * (call.called_name() == "View")
    shown = set()
    for route, url in scan.routes.served("aspnet"):
        own = [route.site.unit.path] if route.site.unit.path.lower() in views else []
        if route.node(url) not in shown and add_page(scan, route, url, own or rendered.get(route.handler, ())):
            shown.add(route.node(url))


def _find_view(views: dict[str, Unit], site: Site, name: str) -> Unit | None:
    """Looks where MVC does, from the nearest folder outwards, so that an area comes before its project."""
    cls = site.enclosing.parent.definition.name if site.enclosing.parent else ""
    if name.startswith("Invoke"):
        name = f"Components/{cls.removesuffix('ViewComponent')}/Default"
    file = name.lstrip("~/").removesuffix(".cshtml") + ".cshtml"
    places = ("", f"Views/{cls.removesuffix('Controller')}", "Views/Shared", "Pages/Shared")
    paths = (posixpath.join(folder, place, file) for folder in folders_above(site.unit.path) for place in places)
    return next(filter(None, (views.get(posixpath.normpath(path).lower()) for path in paths)), None)
