"""Traces the backend flows: for each endpoint, the tree from its handler to the tables that it uses.

A function is shown as a step if it leads to a table, topic, RPC or endpoint, or is named like a service or repository.
Other functions, and calls within one class or module, are followed but not shown.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS
from pipeline.projects.graph import CodeGraph, Hop, Node, depth_first
from pipeline.projects.members import Row, grouped
from pipeline.projects.trees import Step, unfold

MAX_STEPS = 1000  # for one endpoint
_LAYERS = {"table": "table", "topic": "topic", "rpc": "rpc", "route": "endpoint"}  # by kind of node
_NAMED_LAYERS = {
    "repository": {"repository", "repositories", "repo", "repos", "dao", "daos", "crud"},
    "service": {"service", "services", "usecase", "usecases", "interactor"},
}
_EXTERNAL = "(external)"
_WORD = re.compile(r"[A-Z]?[a-z]+")


def _named_layer(node: Node) -> str | None:
    """Whether a function is a service or a repository, by the name of its class, or else of its file or folder."""
    if node.kind not in ("function", "method") or not node.path:
        return None
    folder, file = posixpath.split(node.path)
    for name in [node.owner[2]] if node.owner[2] else [file, posixpath.basename(folder)]:
        words = {word.lower() for word in _WORD.findall(name)}
        for layer, known in _NAMED_LAYERS.items():
            if words & known:
                return layer
    return None


class Backend:
    def __init__(
        self, graph: CodeGraph, routes: list[Row], links: list[Row], name_matches: list[Row], accesses: list[Row]
    ) -> None:
        self.graph = graph
        self.accesses = graph.by_source(accesses, "node_hash")
        self.routes = grouped([route for route in routes if route["route_hash"] in graph.nodes], "route_hash")
        self.links = graph.by_source(links, "caller_hash")
        self.providers = grouped(name_matches, "named")
        self.following = cache(self._following)
        self._relevant = self._relevant_nodes()

    def rows(self) -> Iterator[Row]:
        ordered = sorted((routes[0] for routes in self.routes.values()), key=_route_order)
        for app, (repo, routes) in enumerate(grouped(ordered, "repo").items(), 1):
            yield Step("app", repo, repo).row("backend", (app,))
            for number, route in enumerate(routes, 1):
                root = self.step(route["route_hash"])
                below = {"endpoint": root.name, "route_hash": root.node_hash}
                for position, step in unfold(root, self.following, set(), MAX_STEPS):
                    yield step.row("backend", (app, number, *position)) | below

    def step(self, node_hash: str, layer: str | None = None) -> Step:
        node = self.graph.nodes[node_hash]
        layer = layer or _LAYERS.get(node.kind) or self._layer(node_hash)
        return Step(layer, node.symbol, node.repo, node.path, node.start_line, node_hash)

    def _layer(self, function: str) -> str:
        named = _named_layer(self.graph.nodes[function])
        if not any(self.graph.nodes[target].kind == "table" for target in self._targets(function)):
            return named or "service"
        return "repository" if self.graph.in_interface(function) else named or "repository"

    def _following(self, step: Step) -> list[Step]:
        assert step.node_hash
        if step.layer == "endpoint":
            handled = (route for route in self.routes[step.node_hash] if route["handler_hash"] in self.graph.nodes)
            handlers = list(dict.fromkeys(map(self._handler, handled)))
            # A route may only pass the request on to another router, which declares the same route.
            return [handler for handler in handlers if handler.name != _EXTERNAL] or handlers
        if step.layer in ("topic", "rpc"):
            providers = dict.fromkeys(match["other_hash"] for match in self.providers.get(step.node_hash, ()))
            return [self.step(provider, "controller") for provider in providers]
        if step.tables:
            return self._tables(step.tables)
        return self._next_steps(step.node_hash, step)

    def _tables(self, uses: Iterable[tuple[str, str]]) -> list[Step]:
        """One step for each table, with all its accesses."""
        accesses = defaultdict(set)
        for table, access in uses:
            accesses[table].add(access)
        return [self.step(table)._replace(access=", ".join(sorted(found))) for table, found in accesses.items()]

    def _handler(self, route: Row) -> Step:
        step = self.step(route["handler_hash"], "controller")._replace(only_reads=route["method"] in ("GET", "HEAD"))
        if start := route["handler_start_line"]:
            return step._replace(name="(anonymous)", line=start, lines=range(start, route["handler_end_line"] + 1))
        if route["handler_name"] is None:  # its node only declares the route, and perhaps many others
            return step._replace(name=_EXTERNAL, line=route["line"], lines=range(0))
        return step

    def _next_steps(self, start: str, step: Step) -> list[Step]:
        graph, owner = self.graph, self.graph.nodes[start].owner
        first = self._targets(start, step.lines)
        rows = [row for row in self.accesses.get(start, ()) if step.lines is None or row["line"] in step.lines]
        if step.layer == "controller" and step.lines is None and self._relevant.isdisjoint(first):
            # A view that leaves the work to its framework names the table in its class's body, as `queryset`.
            cls = graph.class_of(start)
            fields = [part for part in graph.members(cls) if graph.nodes[part].kind in VARIABLE_KINDS]
            rows = [row for part in (cls, *fields) for row in self.accesses.get(part, ())]
            rows = [row for row in rows if row["access"] == "read" or not step.only_reads]
            first = [row["target_hash"] for row in rows]

        def is_step(node: str) -> bool:
            found = graph.nodes[node]
            if found.kind in ("function", "method"):
                return found.owner != owner and not graph.implementations(node)
            return found.kind in _LAYERS or found.kind == "interface"

        def onwards(node: str) -> list[str]:
            return [] if is_step(node) or node not in self._relevant else self._targets(node)

        reached = [node for node in depth_first(first, onwards) if node in self._relevant]
        rows += [row for node in reached if not is_step(node) for row in self.accesses.get(node, ())]
        return self._steps([node for node in reached if is_step(node)], rows)

    def _steps(self, nodes: list[str], accesses: list[Row]) -> list[Step]:
        """A table that is used through a method which a repository's interface inherits goes below that interface."""
        interfaces = {
            (source, hop.line): hop.target
            for source in {row["node_hash"] for row in accesses}
            for hop in self._interface_hops(source)
        }
        uses: dict[str | None, list[tuple[str, str]]] = defaultdict(list)
        for row in (row for row in accesses if row["target_hash"] in self.graph.nodes):
            uses[interfaces.get((row["node_hash"], row["line"]))].append((row["target_hash"], row["access"]))
        own = {step.node_hash: step for step in self._tables(uses.pop(None, ()))}
        below = {table for found in uses.values() for table, _ in found}
        return [
            self.step(node, "repository")._replace(tables=tuple(sorted(set(uses[node]))))
            if node in uses
            else own.get(node) or self.step(node)
            for node in nodes
            if node in own or node not in below
        ]

    def _interface_hops(self, source: str) -> Iterator[Hop]:
        """The hops to the interfaces whose inherited methods a node calls."""
        for hop in self.graph.hops.get(source, ()):
            if hop.edge_type == "depends_on" and self.graph.nodes[hop.target].kind == "interface":
                yield hop

    def _targets(self, node: str, lines: range | None = None) -> list[str]:
        graph = self.graph
        placed = [
            (hop.line, hop.target)
            for hop in graph.followed(node)
            if hop.edge_type != "navigates_to"
            and (hop.edge_type != "references" or graph.nodes[hop.target].kind not in ("table", "file", *CLASS_KINDS))
        ]
        if lines is not None or graph.nodes[node].kind != "file":  # to render a template is not to send its forms
            placed += [(link["line"], link["route_hash"]) for link in self.links.get(node, ())]
        written = [target for line, target in placed if lines is None or line in lines]
        return written if lines is not None else [*written, *graph.implementations(node), *graph.callbacks(node)]

    def _relevant_nodes(self) -> set[str]:
        """The nodes from which a table, topic, RPC, endpoint, service or repository can be reached."""
        users = defaultdict(list)
        for node in self.graph.nodes:
            for target in self._targets(node):
                users[target].append(node)
        ends = (key for key, node in self.graph.nodes.items() if node.kind in _LAYERS or _named_layer(node))
        inherited = (hop.target for source in self.accesses for hop in self._interface_hops(source))
        return set(depth_first((*ends, *inherited), lambda node: users.get(node, ())))


def _route_order(route: Row) -> tuple[str, ...]:
    return route["repo"], route["url"], route["method"], route["path"]
