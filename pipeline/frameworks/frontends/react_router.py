"""A program in; the pages that it declares to React Router out, from JSX, route objects and tables of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Op, Role
from pipeline.frameworks.code import Site
from pipeline.frameworks.frontends.components import CONTENT, components
from pipeline.frameworks.frontends.pages import Page
from pipeline.frameworks.frontends.redirects import Redirects
from pipeline.frameworks.frontends.tracing import ComponentTracer, object_literal
from pipeline.frameworks.strings import Strings, is_constant, spell
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node, nearest_node
from pipeline.resolve.values import Found

MAX_DEPTH = 24
MAX_ROUTES = 5000  # under one root
MAX_SHELL = 32

PACKAGE = r"(?:react-router(?:-dom|-native|-config|-dom-v5-compat)?|wouter)"
_ROUTE = rf"{PACKAGE}\.(?:Index)?Route"
_SWITCH = rf"{PACKAGE}\.(?:Routes|Switch)"
_TABLE = rf"{PACKAGE}\.(?:create(?:Browser|Hash|Memory)Router|useRoutes|renderRoutes|createRoutesFrom\w+)"
_LOADERS = ("loader", "action")
_SHOWN = ("element", "component", "Component", "render")
_OWN_CONTENT = [name for name in CONTENT if name != "children"]
_NO_APPLICATION = re.compile(r"\.stories\.|(^|/)(testing/|test-?utils\b)", re.IGNORECASE)
_CURRENT = re.compile(r"\{(?:path|url)\}")  # as in `${match.path}/tab`

Key = tuple[Unit, int]


@dataclass(eq=False)
class _Route:
    paths: list[str]  # none for a layout
    site: Site
    content: list[Symbol]
    shows: bool  # it has content, even if only markup
    is_redirect: bool = False
    children: list["_Route"] = field(default_factory=list)
    hosted: list["_Route"] = field(default_factory=list)  # declared by the components that it renders


class ReactRouter:
    def __init__(self, tracer: ComponentTracer) -> None:
        self.tracer, self.strings = tracer, Strings(tracer)
        self.redirects = Redirects(tracer)
        self._seen: set[Key] = set()
        self._budget = 0

    def pages(self) -> list[Page]:
        if not self.tracer.code.mentions("react-router", "wouter"):
            return []
        trees = {site: self._tree(site) for site in self._starts()}
        inner = {key for site, (_, seen) in trees.items() for key in seen - {(site.unit, site.id)}}
        roots = {site: routes for site, (routes, _) in trees.items() if routes and (site.unit, site.id) not in inner}
        hosts: dict[Symbol, list[tuple[Site, _Route]]] = {}
        for site, routes in roots.items():
            for route in _descendants(routes):
                for symbol in route.content:
                    hosts.setdefault(symbol, []).append((site, route))
        top = []
        for site, routes in roots.items():
            shell, parents = self._around(site, hosts)
            frame = _Route([], site, shell, shows=False, children=routes)
            for parent in parents:
                parent.hosted.append(frame)
            top += [] if parents else [frame]
        return [page for frame in top for page in _pages(frame, "", [], ())][:MAX_ROUTES]

    def _starts(self) -> list[Site]:
        """Whatever may be the top of a tree of routes. A component that renders a `Route` may be used as one."""
        tracer = self.tracer
        routes = list(tracer.reaching(_ROUTE, Role.RENDERS))
        wrappers = {site.enclosing for site in routes if not self.strings.constants(self._first(Term.at(site), "path"))}
        custom = [
            site for enclosing in wrappers for site in self._renderers(enclosing) if self._first(Term.at(site), "path")
        ]
        custom.sort(key=lambda site: (site.unit.path, site.id))
        sites = [*tracer.reaching(_TABLE), *tracer.reaching(_SWITCH, Role.RENDERS), *routes, *custom]
        return [site for site in sites if not tracer.is_test(site) and not _NO_APPLICATION.search(site.unit.path)]

    def _tree(self, site: Site) -> tuple[list[_Route], set[Key]]:
        self._seen, self._budget = set(), MAX_ROUTES
        start, props = Term.at(site), Term.at(site).argument(0)
        literal = props and object_literal(props)
        mapped = literal and literal.parent and self.tracer.iteration(literal.parent)
        found = self.tracer.in_contexts(partial(self._routes, [mapped or start], site, 0), bool)
        # A wrapper's callers are starts of their own.
        is_wrapper = self.tracer.reaches(start, _ROUTE) and not mapped
        return [route for routes, callers in found if not (callers and is_wrapper) for route in routes], self._seen

    # Declarations

    def _routes(self, terms: Sequence[Term], holder: Site, depth: int) -> list[_Route]:
        found = []
        for item in (item for term in terms for item in self.tracer.elements(term)):
            self._budget -= 1
            if depth < MAX_DEPTH and self._budget > 0:
                found += self._declared(item, holder, depth + 1)
        return found

    def _declared(self, item: Term, holder: Site, depth: int) -> list[_Route]:
        tracer, props = self.tracer, item.argument(0)
        if object_literal(item):
            return self._route(item, item, holder, depth)
        if props is None:
            return []
        self._seen.add((item.unit, item.id))
        if tracer.reaches(item, _TABLE):
            return self._routes([props], holder, depth)
        if not tracer.is_element(item):
            return []
        if tracer.reaches(item, _ROUTE) or (self._first(item, "path") and self._may_route(item)):
            return self._route(item, props, holder, depth)
        children = self._routes(tracer.members(props, "children"), holder, depth)
        wrapper = components(tracer, [item.part(item.expression[1])]) if children else []
        return [_Route([], holder, wrapper, shows=False, children=children)] if children else []

    def _may_route(self, element: Term) -> bool:
        return bool(self.tracer.members(element.argument(0), *CONTENT))

    def _route(self, item: Term, props: Term, holder: Site, depth: int) -> list[_Route]:
        tracer, row = self.tracer, self.tracer.item_of(item)
        row = row if row and object_literal(row) else None
        nested = tracer.members(props, "children", "routes")
        children = self._routes(nested, holder, depth)
        if row and not children:  # a table that is mapped by recursion
            children = self._routes(tracer.members(row, "children", "routes"), holder, depth)
        content = tracer.members(props, *_OWN_CONTENT) + ([] if children else nested)
        written = tracer.field(props, "path")
        paths = [path for term in written for one in self.strings.items(term) for path in self._paths(one)]
        is_index = any(self._is_set(term) for term in tracer.field(props, "index"))
        if not paths and (is_index or tracer.reaches(item, rf"{PACKAGE}\.IndexRoute")):
            paths = [""]
        if not paths and not children:
            return []
        found = components(tracer, [*content, *([item.part(item.expression[1])] if item != props else [])])
        is_redirect = self._only_redirects(props, [] if children else nested)
        site = _place(row or item, holder)
        return [_Route(paths, site, found, bool(content), is_redirect, children)]

    def _only_redirects(self, props: Term, children: list[Term]) -> bool:
        """An `action` runs only when a form is sent, so it matters only to a route that shows nothing."""
        tracer = self.tracer
        shown, lazy = tracer.members(props, *_SHOWN) + children, tracer.members(props, "lazy")
        loaded = components(tracer, lazy)
        if lazy and not loaded:
            return False
        lazily_shown = [symbol for symbol in loaded if symbol.definition.name not in _LOADERS]
        names = ("loader",) if shown or lazily_shown else _LOADERS
        loaders = [function for term in tracer.members(props, *names) for function in tracer.functions(term)]
        loaders += [symbol for symbol in loaded if symbol.definition.name in names]
        return self.redirects.is_all(shown, loaders, lazily_shown)

    def _is_set(self, flag: Term) -> bool:
        return not flag.id or flag.expression[::2] == (Op.LITERAL, "true")

    def _paths(self, term: Term) -> list[str]:
        texts = self.strings.fold(term)
        relative = [spell(text) for text in texts if not is_constant(text) and _CURRENT.match(spell(text))]
        rests = [_CURRENT.sub("", path, 1) for path in relative if type(term.expression) is not ex.Parameter]
        is_forwarded = (
            self.tracer.hanging(partial(self.tracer.origins, term))[1] and type(term.expression) is not ex.Template
        )
        rests = [] if is_forwarded or self.tracer.item_of(term) else rests
        return [spell(text) for text in texts if is_constant(text)] + [rest.lstrip("/") for rest in rests]

    def _first(self, element: Term, name: str) -> Term | None:
        return next(iter(self.tracer.field(element.argument(0), name)), None)

    # What is around them

    def _around(self, site: Site, hosts: dict[Symbol, list[tuple[Site, _Route]]]) -> tuple[list[Symbol], list[_Route]]:
        """The components from the one that holds some routes outwards, up to the routes that render them."""
        shell, parents = [site.enclosing], []
        for _, symbol in zip(range(MAX_SHELL), shell, strict=False):  # grows
            names = self._names(symbol)
            found = [route for name in names for root, route in hosts.get(name, ()) if root != site]
            outer = [] if found else [one.enclosing for one in self._renderers(symbol) if not self.tracer.is_test(one)]
            parents += found
            shell += [one for one in dict.fromkeys([*names, *outer]) if one not in shell]
        shown = [symbol for symbol in shell if symbol.kind != "file" and is_node(symbol)]
        return shown, list(dict.fromkeys(parents))

    def _names(self, enclosing: Symbol) -> list[Symbol]:
        """A component, its class if it is a method, and the variables of its file that wrap it."""
        owner = nearest_node(enclosing.parent) if enclosing.kind == "method" and enclosing.parent else enclosing
        variables = (one for one in enclosing.unit.symbols if one.kind in ("constant", "variable") and is_node(one))
        wrappers = [one for one in variables if _is_wrapper(one) and owner in components(self.tracer, [Found((one,))])]
        return [enclosing, owner, *wrappers]

    def _renderers(self, enclosing: Symbol) -> list[Site]:
        names = dict.fromkeys(self._names(enclosing)) if enclosing.kind != "file" else ()
        return [site for name in names for site in self.tracer.code.callers(name, Role.RENDERS)]


def _is_wrapper(variable: Symbol) -> bool:
    name = variable.definition.name
    return variable.kind in VARIABLE_KINDS and (name == "default" or name[:1].isupper())


def _place(item: Term, holder: Site) -> Site:
    literal = object_literal(item)
    line, col = (literal.definition.start_line, 1) if literal else item.expression[5:]
    return Site(item.unit, item.id, holder.enclosing, line, col)


def _descendants(routes: list[_Route]) -> Iterator[_Route]:
    for route in routes:
        yield route
        yield from _descendants(route.children)


def _pages(route: _Route, base: str, shell: list[Symbol], above: tuple[_Route, ...]) -> Iterator[Page]:
    """A base that ends in `*` also precedes the absolute paths of the routes that it hosts."""
    if route in above or len(above) > 2 * MAX_DEPTH:
        return
    renders, above = [*route.content, *shell], (*above, route)
    paths: Sequence[str | None] = route.paths
    for path in paths or [None]:
        pattern = base if path is None else _joined(base, path)
        stem = pattern if path is None else pattern.removesuffix("*")
        inner = [page for child in route.children for page in _pages(child, stem, renders, above)]
        hosted = [page for frame in route.hosted for page in _pages(frame, pattern, renders, above)]
        own = Page(pattern, route.site, renders, route.is_redirect)
        is_covered = any(page.url == own.url for page in inner + hosted) or (inner + hosted and pattern.endswith("*"))
        if path is not None and route.shows and not is_covered:
            yield own
        yield from inner + hosted


def _joined(base: str, path: str) -> str:
    if path.startswith("/") and not base.endswith("*"):
        return path
    return f"{base.rstrip('*').rstrip('/')}/{path.lstrip('/')}"
