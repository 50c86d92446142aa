"""Traces the frontend flows: from page to page, and from page to endpoint.

A page is credited with all that it renders and calls: its components, its layout, and their hooks and client functions.
"""

from collections.abc import Iterator

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS
from pipeline.projects.graph import CodeGraph, Hop, depth_first
from pipeline.projects.members import Row, grouped
from pipeline.projects.trees import Step, unfold

UNREACHED = "unreached"


class Frontend:
    def __init__(self, graph: CodeGraph, pages: list[Row], calls: list[Row], dead_links: list[Row]) -> None:
        self.graph = graph
        ordered = sorted(pages, key=lambda page: (page["repo"], page["url"], page["path"]))
        self.pages = {page["page_hash"]: page for page in ordered if page["page_hash"] in graph.nodes}
        self.calls = graph.by_source(calls, "caller_hash")
        self.dead_links = graph.by_source(dead_links, "source_hash")
        self._routed = {
            (page["path"], component)
            for key, page in self.pages.items()
            for shown in self._shown(key)
            for component in (shown, *self._wrappers(shown))
        }
        rendered = {hop.target for hops in graph.hops.values() for hop in hops if hop.edge_type == "renders"}
        wrapped = {
            hop.target for one in rendered if graph.nodes[one].kind in VARIABLE_KINDS for hop in graph.followed(one)
        }
        self._run = {hop.target for hops in graph.hops.values() for hop in hops if hop.edge_type == "runs"}
        self._pages_shown = {component for _, component in self._routed}
        self._components = rendered | wrapped
        # A link to a page that a server renders leads to that page's route.
        self._served = {route: page for page in self.pages for route in graph.requested.get(page, ())}
        self._code = {page: self._code_of(page) for page in self.pages}
        self._links = {page: self._links_of(page) for page in self.pages}

    def navigation(self) -> Iterator[Row]:
        linked = {link.node_hash for links in self._links.values() for link in links}
        linked |= {page for route, page in self._served.items() if route in self.graph.users}  # as by a redirect
        for app, (repo, pages) in enumerate(self._apps().items(), 1):
            yield Step("app", repo, repo).row("frontend", (app,))
            drawn: set[str | None] = set()
            opened: set[object] = set()
            entries = sorted(pages, key=lambda page: (self.pages[page]["url"] != "/", page in linked))
            for number, page in enumerate((page for page in entries if page not in drawn), 1):
                is_reached = page in linked or self.pages[page]["url"] == "/"
                root = self._page(page)._replace(note=None if is_reached else UNREACHED)
                for position, step in unfold(root, lambda step: self._links.get(step.node_hash or "", []), opened):
                    drawn.add(step.node_hash)
                    yield step.row("frontend", (app, number, *position))

    def journeys(self) -> Iterator[Row]:
        """The top of the `full` flow: each page that makes a call, with its endpoints."""
        endpoints = {page: found for page in self.pages if (found := self._endpoints(page))}
        apps = [(repo, kept) for repo, pages in self._apps().items() if (kept := [p for p in pages if p in endpoints])]
        for app, (repo, pages) in enumerate(apps, 1):
            yield Step("app", repo, repo).row("full", (app,))
            for number, page in enumerate(pages, 1):
                below = {"page": self.pages[page]["url"]}
                yield self._page(page).row("full", (app, number)) | below
                for at, step in enumerate(endpoints[page], 1):
                    route = {"endpoint": step.name, "route_hash": step.node_hash}
                    yield step.row("full", (app, number, at)) | below | route

    def _apps(self) -> dict[str, list[str]]:
        by_repo = grouped(list(self.pages.values()), "repo")
        return {repo: [page["page_hash"] for page in pages] for repo, pages in by_repo.items()}

    def _page(self, key: str) -> Step:
        page = self.pages[key]
        return Step("page", page["url"], page["repo"], page["path"], page["line"], key)

    def _shown(self, page: str) -> list[str]:
        return [hop.target for hop in self.graph.hops.get(page, ()) if hop.edge_type == "renders"]

    def _code_of(self, page: str) -> list[str]:
        graph = self.graph

        def following(node: str) -> Iterator[str]:
            for hop in graph.followed(node):
                # A router names every page's component, but shows only one of them at a time.
                is_routing = node != page and (hop.path, hop.target) in self._routed
                kind = graph.nodes[hop.target].kind
                is_code = kind not in ("page", "route") and (kind != "file" or hop.edge_type == "renders")
                if is_code and not is_routing and not self._is_run_elsewhere(node, hop):
                    yield hop.target
            if graph.nodes[node].kind in VARIABLE_KINDS:
                yield from self._listed_views(node)
            yield from (*graph.implementations(node), *graph.callbacks(node))
            if node in self._components:
                yield from self._with_component(node)

        return list(depth_first([page, *self._shown(page)], following))

    def _is_run_elsewhere(self, node: str, hop: Hop) -> bool:
        """Whether a hook only names one of its own functions, which a framework runs for some of the hook's users."""
        if hop.edge_type != "references" or hop.target not in self._run:
            return False
        return self.graph.nodes[node].kind == "function" and hop.target in self.graph.parts.get(node, ())

    def _listed_views(self, variable: str) -> Iterator[str]:
        """The components that a table of tabs or columns names, and its functions that render and have no caller."""
        graph = self.graph
        for part in depth_first([variable], lambda one: graph.parts.get(one, ())):
            hops = graph.hops.get(part, ())
            if graph.nodes[part].kind in VARIABLE_KINDS:
                is_whole = part == variable or part not in graph.users
                yield from (hop.target for hop in hops if is_whole and self._is_listed(hop))
            elif part not in graph.users and any(hop.edge_type == "renders" for hop in hops):
                yield part

    def _is_listed(self, hop: Hop) -> bool:
        """Whether a table's hop leads to a component that is no page's own, or to another table of its file."""
        found = self.graph.nodes[hop.target]
        if found.kind in ("variable", "constant"):
            return found.path == hop.path and hop.target not in self._pages_shown
        return found.kind == "function" and found.name[:1].isupper() and hop.target not in self._pages_shown

    def _with_component(self, component: str) -> Iterator[str]:
        """What runs with a component: a class's methods, and the export that wraps it, as in `connect(props)(Cart)`."""
        if self.graph.nodes[component].kind in CLASS_KINDS:
            yield from self.graph.members(component)
        for wrapper in self._wrappers(component):
            yield from (hop.target for hop in self.graph.hops[wrapper])

    def _wrappers(self, component: str) -> list[str]:
        nodes = self.graph.nodes
        beside = (user for user in self.graph.users.get(component, ()) if nodes[user].path == nodes[component].path)
        return [user for user in beside if nodes[user].kind in VARIABLE_KINDS and nodes[user].name == "default"]

    def _links_of(self, page: str) -> list[Step]:
        links: dict[str, Step] = {}
        for node in self._code[page]:
            holder = self.graph.nodes[node]
            via = None if node == page else holder.symbol
            for hop in self.graph.hops.get(node, ()):
                target = self._served.get(hop.target, hop.target)
                if hop.edge_type == "navigates_to" and target in self.pages and target != page:
                    links.setdefault(target, self._page(target)._replace(via=via))
            for dead in self.dead_links.get(node, ()):
                step = Step("link", dead["name"], holder.repo, dead["path"], dead["line"], None, via, dead["reason"])
                links.setdefault(dead["name"], step)
        return sorted(links.values(), key=lambda step: (step.name, step.path))

    def _endpoint(self, key: str) -> Step:
        route = self.graph.nodes[key]
        return Step("endpoint", route.symbol, route.repo, route.path, route.start_line, key)

    def _endpoints(self, page: str) -> list[Step]:
        found = {route: self._endpoint(route) for route in self.graph.requested.get(page, ())}
        for call in (call for node in self._code[page] for call in self.calls.get(node, ())):
            if "reason" in call:
                name = f"{call['method']} {call['url']}"
                step = Step("endpoint", name, call["repo"], call["path"], call["line"], note=call["reason"])
            else:
                step = self._endpoint(call["route_hash"])._replace(
                    via=None if call["match"] == "exact" else call["url"]
                )
            found.setdefault(step.node_hash or step.name, step)
        return sorted(found.values(), key=lambda step: (step.name.split(" ")[::-1], step.repo))
