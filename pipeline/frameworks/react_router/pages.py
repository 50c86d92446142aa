"""Reads the pages that are declared to React Router as JSX, as route objects, or in tables mapped to either."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_constant, spell
from pipeline.frameworks.express import express_paths
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameter
from pipeline.frameworks.react.components import CONTENT, components
from pipeline.frameworks.react.redirects import Redirects
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node, nearest_node
from pipeline.resolve.values import Found

PACKAGE = r"(?:react-router(?:-dom|-native|-config|-dom-v5-compat)?|wouter)"
_ROUTE = rf"{PACKAGE}\.(?:Index)?Route"
_SWITCH = rf"{PACKAGE}\.(?:Routes|Switch)"
_TABLE = rf"{PACKAGE}\.(?:create(?:Browser|Hash|Memory)Router|useRoutes|renderRoutes|createRoutesFrom\w+)"
_LOADERS = ("loader", "action")
_SHOWN = ("element", "component", "Component", "render")
_OWN_CONTENT = [name for name in CONTENT if name != "children"]
_TEST_TOOLS = re.compile(r"\.stories\.|(^|/)(testing/|test-?utils\b)", re.IGNORECASE)
_CURRENT = re.compile(r"\{(?:path|url)\}")  # as in `${match.path}/tab`


def _read_path(path: str) -> list[str]:
    """A parameter that is a whole segment may have hyphens in its name. Before version 6, paths were Express's."""
    return express_paths(re.sub(r"(?<![^/]):(\w+(?:-\w+)+)(?![^/?])", lambda found: parameter(found[1]), path))


SYNTAX = PathSyntax("react_router", _read_path)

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


class RouteTrees:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.redirects = scan.flow, scan.shared(Redirects)
        self._seen: set[Key] = set()
        self._budget = 0

    def pages(self) -> list[Page]:
        """Reads each tree of routes, and hangs it below the routes that render the component that holds it."""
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
        return [page for frame in top for page in _pages(frame, "", [], ())][: BUDGET.declarations]

    def _starts(self) -> list[Site]:
        """Every site that may be the top of a tree of routes, including components that wrap `Route`."""
        flow = self.flow
        routes = list(flow.code.matching(_ROUTE, Role.RENDERS))
        wrappers = {site.enclosing for site in routes if not self.flow.constants(self._prop(Term.at(site), "path"))}
        custom = [
            site for enclosing in wrappers for site in self._renderers(enclosing) if self._prop(Term.at(site), "path")
        ]
        custom.sort(key=lambda site: (site.unit.path, site.id))
        sites = [*flow.code.matching(_TABLE), *flow.code.matching(_SWITCH, Role.RENDERS), *routes, *custom]
        return [site for site in sites if not flow.code.is_test(site) and not _TEST_TOOLS.search(site.unit.path)]

    def _tree(self, site: Site) -> tuple[list[_Route], set[Key]]:
        """The routes that start at a site, and the elements that were met among them."""
        self._seen, self._budget = set(), BUDGET.steps
        start, props = Term.at(site), Term.at(site).argument(0)
        literal = props and props.object_literal()
        mapped = literal and literal.parent and self.flow.mapping_call(literal.parent)
        found = self.flow.for_each_caller(partial(self._routes, [mapped or start], site, 0), bool)
        # A wrapper's callers are starts of their own.
        is_wrapper = self.flow.calls(start, _ROUTE) and not mapped
        return [route for routes, callers in found if not (callers and is_wrapper) for route in routes], self._seen

    # Reading routes

    def _routes(self, terms: Sequence[Term], holder: Site, depth: int) -> list[_Route]:
        found = []
        for item in (item for term in terms for item in self.flow.elements(term)):
            self._budget -= 1
            if depth < BUDGET.nesting and self._budget > 0:
                found += self._declared(item, holder, depth + 1)
        return found

    def _declared(self, item: Term, holder: Site, depth: int) -> list[_Route]:
        flow, props = self.flow, item.argument(0)
        if item.object_literal():
            return self._route(item, item, holder, depth)
        if props is None:
            return []
        self._seen.add((item.unit, item.id))
        if flow.calls(item, _TABLE):
            return self._routes([props], holder, depth)
        if not flow.code.is_element(item.unit, item.id):
            return []
        if flow.calls(item, _ROUTE) or (self._prop(item, "path") and self._may_route(item)):
            return self._route(item, props, holder, depth)
        children = self._routes(flow.shallow_fields(props, "children"), holder, depth)
        wrapper = components(flow, [item.callee()]) if children else []
        return [_Route([], holder, wrapper, shows=False, children=children)] if children else []

    def _may_route(self, element: Term) -> bool:
        return bool(self.flow.shallow_fields(element.argument(0), *CONTENT))

    def _route(self, item: Term, props: Term, holder: Site, depth: int) -> list[_Route]:
        """Reads one route element or object. `row` is the table row that it was mapped from, if any."""
        flow, row = self.flow, self.flow.mapped_item(item)
        row = row if row and row.object_literal() else None
        nested = flow.shallow_fields(props, "children", "routes")
        children = self._routes(nested, holder, depth)
        if row and not children:  # a table that is mapped by recursion
            children = self._routes(flow.shallow_fields(row, "children", "routes"), holder, depth)
        content = flow.shallow_fields(props, *_OWN_CONTENT) + ([] if children else nested)
        written = flow.field(props, "path")
        paths = [path for term in written for one in self.flow.items(term) for path in self._paths(one)]
        is_index = any(self._is_set(term) for term in flow.field(props, "index"))
        if not paths and (is_index or flow.calls(item, rf"{PACKAGE}\.IndexRoute")):
            paths = [""]
        if not paths and not children:
            return []
        found = components(flow, [*content, *([item.callee()] if item != props else [])])
        is_redirect = self._only_redirects(props, [] if children else nested)
        site = _place(row or item, holder)
        return [_Route(paths, site, found, bool(content), is_redirect, children)]

    def _only_redirects(self, props: Term, children: list[Term]) -> bool:
        """Whether a route only redirects. An `action` runs only for a form, so it counts only if nothing is shown."""
        flow = self.flow
        shown, lazy = flow.shallow_fields(props, *_SHOWN) + children, flow.shallow_fields(props, "lazy")
        loaded = components(flow, lazy)
        if lazy and not loaded:
            return False
        lazily_shown = [symbol for symbol in loaded if symbol.definition.name not in _LOADERS]
        names = ("loader",) if shown or lazily_shown else _LOADERS
        loaders = [function for term in flow.shallow_fields(props, *names) for function in flow.functions(term)]
        loaders += [symbol for symbol in loaded if symbol.definition.name in names]
        return self.redirects.only_redirects(shown, loaders, lazily_shown)

    def _is_set(self, flag: Term) -> bool:
        """Whether a prop is true. One without a value, as in `<Route index />`, is."""
        return not flag.id or ex.text_of(flag.expression) == "true"

    def _paths(self, term: Term) -> list[str]:
        """The constant paths of a term, and the relative ones that follow `${match.path}`."""
        texts = self.flow.texts(term)
        relative = [spell(text) for text in texts if not is_constant(text) and _CURRENT.match(spell(text))]
        rests = [_CURRENT.sub("", path, 1) for path in relative if type(term.expression) is not ex.Parameter]
        is_forwarded = (
            self.flow.needs_caller(partial(self.flow.origins, term))[1] and type(term.expression) is not ex.Template
        )
        rests = [] if is_forwarded or self.flow.mapped_item(term) else rests
        return [spell(text) for text in texts if is_constant(text)] + [rest.lstrip("/") for rest in rests]

    def _prop(self, element: Term, name: str) -> Term | None:
        return next(iter(self.flow.field(element.argument(0), name)), None)

    # The components around routes

    def _around(self, site: Site, hosts: dict[Symbol, list[tuple[Site, _Route]]]) -> tuple[list[Symbol], list[_Route]]:
        """The components from the one that holds some routes outwards, up to the routes that render them."""
        shell, parents = [site.enclosing], []
        for symbol in islice(shell, BUDGET.nesting):  # the list grows meanwhile
            names = self._names(symbol)
            found = [route for name in names for root, route in hosts.get(name, ()) if root != site]
            outer = (
                [] if found else [one.enclosing for one in self._renderers(symbol) if not self.flow.code.is_test(one)]
            )
            parents += found
            shell += [one for one in dict.fromkeys([*names, *outer]) if one not in shell]
        shown = [symbol for symbol in shell if symbol.kind != "file" and is_node(symbol)]
        return shown, list(dict.fromkeys(parents))

    def _names(self, enclosing: Symbol) -> list[Symbol]:
        """A component, its class if it is a method, and the variables of its file that wrap it."""
        owner = nearest_node(enclosing.parent) if enclosing.kind == "method" and enclosing.parent else enclosing
        variables = (one for one in enclosing.unit.symbols if one.kind in ("constant", "variable") and is_node(one))
        wrappers = [one for one in variables if _is_wrapper(one) and owner in components(self.flow, [Found((one,))])]
        return [enclosing, owner, *wrappers]

    def _renderers(self, enclosing: Symbol) -> list[Site]:
        names = dict.fromkeys(self._names(enclosing)) if enclosing.kind != "file" else ()
        return [site for name in names for site in self.flow.code.callers(name, Role.RENDERS)]


def _is_wrapper(variable: Symbol) -> bool:
    name = variable.definition.name
    return variable.kind in VARIABLE_KINDS and (name == "default" or name[:1].isupper())


def _place(item: Term, holder: Site) -> Site:
    literal = item.object_literal()
    line, col = (literal.definition.start_line, 1) if literal else item.position
    return Site(item.unit, item.id, holder.enclosing, line, col)


def _descendants(routes: list[_Route]) -> Iterator[_Route]:
    for route in routes:
        yield route
        yield from _descendants(route.children)


def _pages(route: _Route, base: str, shell: list[Symbol], above: tuple[_Route, ...]) -> Iterator[Page]:
    """The pages of a route and of those below it. A base that ends in `*` also precedes absolute paths."""
    if route in above or len(above) > 2 * BUDGET.nesting:
        return
    renders, above = [*route.content, *shell], (*above, route)
    paths: Sequence[str | None] = route.paths
    for path in paths or [None]:
        pattern = base if path is None else _joined(base, path)
        stem = pattern if path is None else pattern.removesuffix("*")
        inner = [page for child in route.children for page in _pages(child, stem, renders, above)]
        hosted = [page for frame in route.hosted for page in _pages(frame, pattern, renders, above)]
        own = Page(SYNTAX, pattern, route.site, renders, route.is_redirect)
        is_covered = any(page.url == own.url for page in inner + hosted) or (inner + hosted and pattern.endswith("*"))
        if path is not None and route.shows and not is_covered:
            yield own
        yield from inner + hosted


def _joined(base: str, path: str) -> str:
    if path.startswith("/") and not base.endswith("*"):
        return path
    return f"{base.rstrip('*').rstrip('/')}/{path.lstrip('/')}"
