"""Laravel's routes: those for one URL, and the sets that a resource stands for."""

import re
from collections import defaultdict
from functools import cache

import inflection

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.laravel.groups import Group, Groups, attributes, is_on_router
from pipeline.frameworks.laravel.middleware import EVERY_ROUTE, Middleware
from pipeline.frameworks.laravel.reading import Reading
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, nested, spell_path
from pipeline.frameworks.machinery.php import (
    class_named,
    classes_of,
    entries,
    listed,
    method_named,
    named_method,
    whole_chain,
)
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

SYNTAX = PathSyntax("laravel", brace_paths, nested, drops_last_slash=True)

_WITH_HANDLER = {**{verb: verb.upper() for verb in ("get", "post", "put", "patch", "delete", "options")}, "any": ANY}
_WITHOUT_HANDLER = {"view": "GET", "inertia": "GET", "livewire": "GET", "redirect": ANY, "permanentRedirect": ANY}
# Each action of a resource with its HTTP methods, whether its URL names one record, and the end of its URL.
_ACTIONS = {
    "index": ("GET", False, ""),
    "create": ("GET", False, "create"),
    "store": ("POST", False, ""),
    "show": ("GET", True, ""),
    "edit": ("GET", True, "edit"),
    "update": ("PUT PATCH", True, ""),
    "destroy": ("DELETE", True, ""),
}
_RESOURCES = {
    "resource": "index create store show edit update destroy",
    "apiResource": "index store show update destroy",
    "singleton": "show edit update",
    "apiSingleton": "show update",
}
_SEVERAL = [f"{kind}s" for kind in _RESOURCES]


def read_routes(scan: Scan) -> None:
    names = [*_WITH_HANDLER, *_WITHOUT_HANDLER, *_RESOURCES, *_SEVERAL, "match", "fallback"]
    sites = [site for site in scan.code.outside_calls(names) if is_on_router(scan, Term.at(site))]
    if sites:
        reader = _Reader(scan)
        for site in sites:
            reader.read(site)


class _Reader:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow = scan, scan.flow
        self.groups, self.middleware = Groups(scan), cache(Middleware(scan).handlers)

    def read(self, site: Site) -> None:
        call, chain = Term.at(site), whole_chain(self.scan, site)
        word, given = call.method_name(), call.arguments()
        for outer in self._unrolled(site, chain):
            if word in _RESOURCES and given[1:]:
                self._read_resource(site, outer, chain, word, given[0], given[1], call.argument(2, "options"))
            elif word in _SEVERAL:
                for name, controller in entries(self.scan, call.argument(0)):
                    self._read_resource(site, outer, chain, word[:-1], name, controller, call.argument(1, "options"))
            else:
                self._read_route(site, outer, chain)

    def _unrolled(self, site: Site, chain: list[Term]) -> list[Group]:
        """The groups around a route, once for each round of the loops that it depends on."""
        return [
            outer._replace(rounds=reading.rounds)
            for outer in self.groups.around(site)
            for reading in Reading(self.scan, outer.rounds).unrolled(chain)
        ]

    def _read_route(self, site: Site, outer: Group, chain: list[Term]) -> None:
        call, reading = Term.at(site), Reading(self.scan, outer.rounds)
        word = call.method_name()
        first = int(word == "match")
        action = call.argument(0 if word == "fallback" else first + 1, "action")
        texts = [spell_path(text) for text in reading.texts(call.argument(first, "uri"))]
        methods = [_WITH_HANDLER.get(word) or _WITHOUT_HANDLER.get(word, "GET")]
        if word == "match":
            given = call.argument(0, "methods")
            verbs = self.flow.items(given and reading.term(given))
            methods = [verb.upper() for one in verbs for verb in reading.constants(one)]
        action = action or next((link.argument(0) for link in chain if link.method_name() == "uses"), None)
        if action is None and word not in _WITHOUT_HANDLER:
            return
        action = action and reading.term(action)
        own = attributes(reading, chain, action)
        group = outer.around(own)
        handler = None if word in _WITHOUT_HANDLER else self._handler(site, group, action)
        for path in ["{fallback}"] if word == "fallback" else texts:
            self._add(site, group, methods, path, handler, group.name if own.name else "")

    def _add(self, site: Site, group: Group, methods: list[str], path: str, handler: Symbol | None, name: str) -> None:
        around = self.middleware((EVERY_ROUTE, *group.middleware))
        for method in methods:
            if method != "HEAD" or "GET" not in methods:
                self.scan.routes.add(Route(SYNTAX, None, method, f"{group.prefix}/{path}", handler, site, around, name))

    def _handler(self, site: Site, group: Group, action: Term | None) -> Symbol | None:
        """A controller stands for an action that it inherits from a library."""
        reading = Reading(self.scan, group.rounds)
        if entries(self.scan, action):  # `['as' => 'home', 'uses' => 'Home@show']`, or with a closure and no key
            closures = (value for value in listed(self.scan, action) if value.defined())
            action = next(iter(self.flow.field(action, "uses")), None) or next(closures, None)
        for text in reading.constants(action):
            if group.controller and (method := method_named(self.scan, group.controller, text)):
                return method
            owner, _, name = text.partition("@")
            cls = self._controller(site, group, owner)
            return method_named(self.scan, cls, name or "__invoke") or cls
        if (
            group.rounds
            and action
            and type(action.expression) is ex.Sequence
            and len(pair := self.flow.items(action)) == 2
        ):
            for cls in classes_of(self.scan, reading.term(pair[0])):
                return method_named(self.scan, cls, *reading.constants(pair[1])) or cls
        # A component of Livewire stands for a page, and has no `__invoke`.
        classes = (cls for first in self.flow.items(action)[:1] for cls in classes_of(self.scan, first))
        return named_method(self.scan, action, "__invoke", "render") or next(classes, None)

    def _controller(self, site: Site, group: Group, name: str) -> Symbol | None:
        """The default namespace is set in code that may not be read, so the end of a name is tried last."""
        scan, path, whole = self.scan, site.unit.path, f"{group.namespace}\\{name}".replace("\\\\", "\\")
        return (
            class_named(scan, name if name.startswith("\\") else whole, path)
            or class_named(scan, name, path)
            or class_named(scan, "Controllers\\" + whole.lstrip("\\"), path, is_whole=False)
            or class_named(scan, whole, path, is_whole=False)
        )

    def _read_resource(
        self, site: Site, outer: Group, chain: list[Term], kind: str, name: Term, controller: Term, options: Term | None
    ) -> None:
        """An action that the controller lacks can only fail, and is left out."""
        given: dict[str, list[Term]] = defaultdict(list)
        for link in chain:
            given[link.method_name()] += link.arguments()
        for key in ("only", "except", "names", "parameters", "shallow"):
            if found := self.flow.field(options, key):
                given[key] += found
        reading = Reading(self.scan, outer.rounds)
        controller = reading.term(controller)
        group = outer.around(attributes(reading, [one for one in chain if not one.arguments()[1:]], options))
        named = (self._controller(site, group, text) for text in reading.constants(controller))
        cls = next(named, None) or next(iter(classes_of(self.scan, controller)), None)
        for written in map(spell_path, reading.texts(name)):
            prefix, _, dotted = written.strip("/").rpartition("/")
            for action in self._actions(kind, given):
                handler, (methods, is_of_one, ending) = method_named(self.scan, cls, action), _ACTIONS[action]
                resources = dotted.split(".")[-1 if is_of_one and "shallow" in given else 0 :]
                parts = [part for one in resources for part in (one, self._parameter(one, given["parameters"]))]
                path = "/".join([prefix, *parts[: None if is_of_one and "ingleton" not in kind else -1], ending])
                renamed = [text for term in given["names"] for text in self._renamed(term, action)]
                route_name = group.name + next(iter(renamed), ".".join([*resources, action]))
                if handler or not cls or not _is_complete(self.scan, cls):
                    self._add(site, group, methods.split(), path, handler or cls, route_name)

    def _actions(self, kind: str, given: dict[str, list[Term]]) -> list[str]:
        actions = _RESOURCES[kind].split()
        if "creatable" in given:
            actions += ["store", "destroy"] if kind.startswith("api") else ["create", "store", "destroy"]
        elif "destroyable" in given:
            actions.append("destroy")
        only, excepted = (self.flow.listed_constants(*given.get(key, ())) for key in ("only", "except"))
        return [one for one in _ACTIONS if one in (only or actions) and one not in excepted]

    def _parameter(self, resource: str, tables: list[Term]) -> str:
        given = (
            text for table in tables for one in self.flow.field(table, resource) for text in self.flow.constants(one)
        )
        return "{" + next(given, re.sub(r"\W", "_", inflection.singularize(resource))) + "}"

    def _renamed(self, names: Term, action: str) -> list[str]:
        by_action = self.flow.listed_constants(*self.flow.field(names, action))
        return by_action or [f"{prefix}.{action}" for prefix in self.flow.constants(names)]


def _is_complete(scan: Scan, cls: Symbol) -> bool:
    """Whether a controller can have no actions but those that the repository declares."""
    bases = scan.code.evaluator.ancestry.bases_outside(cls)
    return all(outside_name(base).startswith(("Illuminate.", "Laravel.")) for base in bases)
