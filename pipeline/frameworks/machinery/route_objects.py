"""Reads pages from a tree of objects such as `{ path, component, children }`, as Vue Router and Angular take them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from extractors.facts import FUNCTION_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import entries, loaded_by
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node


@dataclass(frozen=True)
class RouteObjects:
    """Which keys of a route hold what. A list of keys is one string with spaces between them."""

    syntax: PathSyntax
    content: str
    guards: str  # functions or classes that run before the page, or lists or tables of them
    redirect: str
    outlets: str = ""  # a table of components
    outlet: str = ""  # marks a route that is shown beside its siblings, and so is no page
    lazy_children: Callable[[Dataflow, Term], list[Term]] = lambda flow, route: []

    def pages(self, flow: Dataflow, routes: Term, shell: Sequence[Symbol] = (), base: str = "") -> list[Page]:
        """`shell` is what every page renders, and `base` is the path that the routes are below."""
        root = Page(self.syntax, base, Site.of(routes.unit.symbols[0]), shell)
        return list(islice(self._below(flow, [routes], root, (), set()), BUDGET.declarations))

    def _below(
        self, flow: Dataflow, lists: list[Term], parent: Page, above: tuple[Symbol, ...], seen: set[tuple[Symbol, str]]
    ) -> Iterator[Page]:
        routes = [item for listed in lists for item in flow.elements(listed)]
        beside = dict.fromkeys(route for route in routes if self.outlet and flow.field(route, self.outlet))
        parent = parent._replace(
            renders=[*parent.renders, *(one for route in beside for one in self._content(flow, route))]
        )
        for route in (route for route in routes if route not in beside):
            literal = route.object_literal()
            if not literal or literal in above or len(above) > BUDGET.nesting or len(seen) > BUDGET.declarations:
                continue
            for page, shows in self._declared(flow, route, literal, parent):
                if (literal, page.pattern) in seen:
                    continue
                seen.add((literal, page.pattern))
                children = [*flow.shallow_fields(route, "children"), *self.lazy_children(flow, route)]
                inner = list(self._below(flow, children, page, (*above, literal), seen))
                is_covered = any(child.url == page.url for child in inner)
                if page.is_redirect or (shows and (page.name or not is_covered)):
                    yield page._replace(is_redirect=page.is_redirect or is_covered)
                yield from inner

    def _declared(self, flow: Dataflow, route: Term, literal: Symbol, parent: Page) -> Iterator[tuple[Page, bool]]:
        """A route for each of its paths, and whether it has content of its own."""
        content = self._content(flow, route)
        runs = [one for key in self.guards.split() for term in flow.field(route, key) for one in _guards(flow, term)]
        name = next((text for term in flow.field(route, "name") for text in flow.constants(term)), "")
        paths = flow.field(route, "path")
        for path in flow.listed_constants(*paths, *flow.field(route, "alias")) if paths else [""]:
            pattern = path if path.startswith("/") else f"{parent.pattern.rstrip('/')}/{path}"
            page = Page(
                self.syntax,
                pattern,
                Site.of(literal),
                list(dict.fromkeys([*content, *parent.renders])),
                is_redirect=bool(flow.field(route, self.redirect)),
                name=name,
                runs=[*parent.runs, *runs],
            )
            yield page, bool(paths and self._written(flow, route))

    def _written(self, flow: Dataflow, route: Term) -> list[Symbol]:
        outlets = [one for table in flow.shallow_fields(route, *self.outlets.split()) for one in entries(flow, table)]
        return [one for one in entries(flow, route) if one.definition.name in self.content.split()] + outlets

    def _content(self, flow: Dataflow, route: Term) -> list[Symbol]:
        return loaded_by(flow, [value for one in self._written(flow, route) for value in values_of(one)])


def _guards(flow: Dataflow, given: Term) -> Iterator[Symbol]:
    """A guard that is written in place is no node, so what it returns the result of stands for it."""
    terms = [value for one in entries(flow, given) for value in values_of(one)] or flow.items(given)
    for term in terms:
        named = flow.definition(term) if not term.is_call else next(iter(flow.own_callees(term)), None)
        if named and is_node(named):
            yield named
        elif named and named.kind in FUNCTION_KINDS:
            calls = (call for result in values_of(named) for call in (result, *result.chain()) if call.is_call)
            yield from (callee for call in calls for callee in flow.own_callees(call) if is_node(callee))
