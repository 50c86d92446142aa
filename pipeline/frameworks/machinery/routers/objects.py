"""Tells which routers an expression holds, and records where each is mounted as soon as it is identified."""

import re
import sys
from collections import defaultdict
from collections.abc import Hashable
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Flag
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Entry, Term
from pipeline.dataflow.texts import Text, is_constant
from pipeline.dataflow.tracking import Tracker
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import spell_path
from pipeline.frameworks.machinery.routers.arguments import paths_at
from pipeline.frameworks.machinery.routers.declarations import Callback, Group, Maker, Plugin
from pipeline.frameworks.machinery.routers.handlers import Handlers
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import External, Found, Instance, This, Value

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.routers.api import RouterApi


class Router(NamedTuple):
    api: "RouterApi"
    key: Hashable  # what the route table knows it by
    unit: Unit  # where it is made
    line: int = 0
    is_path: bool = False
    roots: tuple["Router", ...] = ()  # for a group, the routers that it was made from: mounting it mounts those
    entered: tuple[Entry, ...] = ()  # for a plugin's router, the call that gives the plugin its options


class Routers:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code, self.routes = scan.flow, scan.code, scan.routes
        self.apis: list[RouterApi] = []
        self._tracker = Tracker(scan.flow, self._identify)
        self._test_lines: dict[Unit, list[range]] = {}
        self._library_bases: dict[Symbol, list[str]] = {}
        self._is_wrapper = cache(self._has_delegate)
        self._plugins: dict[Symbol, list[tuple[Term, RouterApi, Callback, Plugin]]] = defaultdict(list)

    def register(self, api: "RouterApi") -> None:
        self.apis.append(api)
        for entry in (entry for entry in api.methods if type(entry) is Callback):
            for call in map(Term.at, self.code.named(entry.names.split())):
                for given in self.flow.select(call, entry.function):
                    for plugin in entry.plugins(self.flow, call, given):
                        self._plugins[plugin.function].append((call, api, entry, plugin))

    def held(self, term: Term | None) -> list[Router]:
        found = {router.key: router for router in self._tracker.held(term)}
        return list(found.values()) or (self.by_type(term) if term else [])

    def counts_for(self, call: Term, unit: Unit, line: int) -> bool:
        """Whether a call can mount what is declared at that line. A test's call does not mount the application's."""
        return not self._is_test(call.unit, call.position[0]) or self._is_test(unit, line)

    def _is_test(self, unit: Unit, line: int) -> bool:
        if unit not in self._test_lines:
            if self.code.evaluator.program.is_test(unit.path):
                spans = [range(sys.maxsize)]
            else:
                tests = (found for found in unit.facts.definitions if found.flags & Flag.TEST)
                spans = [range(found.start_line, found.end_line + 1) for found in tests]
            self._test_lines[unit] = spans
        return any(line in span for span in self._test_lines[unit])

    def _identify(self, origin: Term) -> list[Router]:
        found = []
        match expression := origin.expression:
            case ex.Parameter():
                function = origin.unit.symbols[expression.function]
                found = self._passed(origin, function)
                found += self._given_to_plugin(origin, function) if expression.position == 0 else []
            case ex.Member():
                found = self._stored(origin)
            case ex.Call():
                found = self._made(origin, expression) or self._derived(origin)
        return found or self.by_type(origin)

    def _made(self, call: Term, written: ex.Call) -> list[Router]:
        """The router that a call of a maker gives, or of a subclass of one."""
        constructed = self.code.evaluator.calls.callee(call.unit, written).result
        for name in self.flow.callee_names(call) or self._library_base(constructed):
            for api in self.apis:
                if maker := next((entry for entry in api.makers if _is_match(entry.pattern, name)), None):
                    made = self._new_router(call, api, maker)
                    if type(constructed) is Instance and self.counts_for(call, constructed.cls.unit, 0):
                        self.routes.mount(constructed.cls, made.key)  # the routes that its methods declare on `self`
                    return [made]
        return []

    def _new_router(self, call: Term, api: "RouterApi", maker: Maker) -> Router:
        """Each call of a factory gives a router of its own, which also has the routes that the factory declares."""
        factories, line = _factories(call), call.position[0]
        keys = [(call.unit, call.id, *((c.unit, c.id) for c in factories[:n])) for n in range(len(factories) + 1)]
        for inner, outer, factory in zip(keys, keys[1:], factories, strict=False):
            if self.counts_for(factory, call.unit, line):
                self.routes.mount(inner, outer, replaces_own=True)
        for text in paths_at(self.flow, call, maker.prefix)[:1]:
            self.routes.prefix(keys[-1], spell_path(text))
        for term in self.flow.select(call, maker.parent):
            for parent in self.held(term):
                self.routes.mount(keys[-1], parent.key)
        self.add_middleware(api, keys[-1], call, maker.middleware)
        return Router(api, keys[-1], call.unit, line)

    def add_middleware(self, api: "RouterApi", router: Hashable, call: Term, selector: str) -> None:
        """Gives a router the middleware that a selector finds in a call."""
        site = Site(call.unit, call.id, call.unit.symbols[0], *call.position)
        for function in Handlers(self.flow, api).middleware(self.flow.select(call, selector)):
            self.routes.use(router, function, site)

    def _derived(self, call: Term) -> list[Router]:
        """What a router's method returns: a group under the router, or the router itself."""
        name, found = call.called_name(), []
        for parent in self.held(call.receiver()):
            if group := next((entry for entry in parent.api.methods_named(name) if type(entry) is Group), None):
                key = (call, parent.key)
                for prefix in self._prefixes(call, group.prefix):
                    self.routes.mount(key, parent.key, prefix)
                self.add_middleware(parent.api, key, call, group.middleware)
                roots = parent.roots or (parent,)
                found.append(Router(parent.api, key, call.unit, call.position[0], group.is_path, roots))
            elif parent.api.chains == "*" or name in parent.api.chains.split():
                found.append(parent)
        return found

    def _prefixes(self, call: Term, selector: str) -> list[str]:
        return [
            spell_path(text)
            for texts, callers in self.flow.for_each_caller(partial(paths_at, self.flow, call, selector), are_constant)
            if all(self.counts_for(Term.at(caller), call.unit, call.position[0]) for caller in callers)
            for text in texts
        ] or [""]

    def _passed(self, parameter: Term, function: Symbol) -> list[Router]:
        return [
            router
            for call, bound in self._tracker.passed(parameter, function)
            if self.counts_for(call, function.unit, function.definition.start_line)
            for router in self.held(bound)
        ]

    def _given_to_plugin(self, parameter: Term, function: Symbol) -> list[Router]:
        line, found = function.definition.start_line, []
        for call, api, entry, plugin in self._plugins.get(function, ()):
            parents = [parent.key for parent in self.held(call.receiver()) if parent.api is api]
            if not parents and (plugin.is_certain or (entry.trusts_type and self.by_type(parameter))):
                parents = [None]
            if parents and self.counts_for(call, function.unit, line):
                prefixes = ["/".join(filter(None, (own, plugin.prefix))) for own in self._prefixes(call, entry.prefix)]
                for parent, prefix in product(parents, prefixes if plugin.keeps_prefix else [""]):
                    self.routes.mount((function, call), parent, prefix)
                entered = (Entry(function, call),) if plugin.takes_arguments else ()
                found.append(Router(api, (function, call), function.unit, line, entered=entered))
        return found

    def _stored(self, member: Term) -> list[Router]:
        """The routers in a field that only the literals of its struct fill."""
        field = self.flow.definition(member)
        if not field or not self.by_type(member):
            return []
        return [
            router
            for literal, given in self._tracker.stored(field)
            if self.counts_for(literal, field.unit, field.definition.start_line)
            for router in self.held(given)
        ]

    def by_type(self, term: Term) -> list[Router]:
        """A router of which only the type is known, or the library's class that its type extends."""
        value, names = self.flow.value(term), self.flow.external_names(term)
        key: Hashable = (term.unit, term.id)
        if isinstance(value, Instance | This) and not value.cls.unit.is_stub:
            names, key = self._library_base(value), value.cls
        elif type(term.expression) is ex.Member and (field := self.flow.definition(term)):
            key = field
        for api in self.apis if names else ():
            if any(_is_match(api.types, name) for name in names):
                return [Router(api, key, term.unit)]
        return []

    def _library_base(self, value: Value) -> list[str]:
        """The external class that an instance inherits from, found by looking up a member that no class can have."""
        if type(value) is not Instance and type(value) is not This:
            return []
        if self._is_wrapper(value.cls):  # it also has the members of its type argument
            return self._inherited_from(value)
        if value.cls not in self._library_bases:
            self._library_bases[value.cls] = self._inherited_from(value)
        return self._library_bases[value.cls]

    def _has_delegate(self, cls: Symbol) -> bool:
        evaluator = self.code.evaluator
        name = evaluator.language.delegate_member
        return name is not None and type(evaluator.members.of(Instance(cls), name, Space.CALLED, None)) is Found

    def _inherited_from(self, instance: Instance | This) -> list[str]:
        inherited = self.code.evaluator.members.of(instance, "?", Space.CALLED, None)
        return [inherited.name.removesuffix(".?")] if type(inherited) is External else []


@cache
def _is_match(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name) is not None


def are_constant(texts: list[Text]) -> bool:
    return all(map(is_constant, texts))


def _factories(call: Term) -> list[Term]:
    """The calls, innermost first, of the functions whose bodies made the value."""
    found = []
    for entry in reversed(call.entered):
        definition = entry.function.definition
        if entry.function.unit is call.unit and definition.start_line <= call.position[0] <= definition.end_line:
            found.append(call := entry.by)
    return found
