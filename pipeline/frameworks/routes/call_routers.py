"""An expression in, the routers that it may hold out. `Routers` learns where each hangs as it is first met."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, Flag, Op
from pipeline.frameworks.routes.call_arguments import Arguments, called_name
from pipeline.frameworks.routes.call_plugins import Plugin, Plugins
from pipeline.frameworks.routes.call_tables import Callback, Framework, Group, Maker
from pipeline.frameworks.routes.call_typescript import FASTIFY
from pipeline.frameworks.routes.routers import Routers
from pipeline.frameworks.routes.syntax import spell_path
from pipeline.frameworks.strings import Text, is_constant
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import External, Found, Instance, This, Value

MAX_NESTING = 40  # of functions that pass a router on
MAX_CALLERS = 200


class Router(NamedTuple):
    framework: Framework
    key: Hashable
    unit: Unit  # where it comes to be
    line: int = 0
    is_path: bool = False
    roots: tuple["Router", ...] = ()  # of a group: to mount the group is to mount these
    entered: tuple[tuple[Symbol, Term], ...] = ()  # the call that gives a plugin its options


class RouterValues:
    def __init__(self, arguments: Arguments, frameworks: Sequence[Framework], routers: Routers) -> None:
        self.arguments, self.tracer, self.code = arguments, arguments.tracer, arguments.tracer.code
        self.frameworks, self.routers = frameworks, routers
        self._known: dict[Term, list[Router]] = {}
        self._nesting = 0
        self._tests: dict[Unit, list[range]] = {}
        self._given: dict[Symbol, list[tuple[Term, Framework, Callback, Plugin]]] = defaultdict(list)
        plugins = Plugins(arguments)
        for framework in frameworks:
            for row in (row for row in framework.rows if type(row) is Callback):
                for call in map(Term.at, self.code.named(row.names.split())):
                    for given in arguments.find(call, row.function):
                        for plugin in plugins.of(call, given):
                            self._given[plugin.function].append((call, framework, row, plugin))

    def held(self, term: Term | None) -> list[Router]:
        if term is None or self._nesting > MAX_NESTING:
            return []
        self._nesting += 1
        found = {router.key: router for origin in self.tracer.origins(term) for router in self._of_origin(origin)}
        self._nesting -= 1
        return list(found.values()) or self._typed(term)

    def is_test(self, unit: Unit, line: int) -> bool:
        if unit not in self._tests:
            tests = (found for found in unit.facts.definitions if found.flags & Flag.TEST)
            self._tests[unit] = [range(found.start_line, found.end_line + 1) for found in tests]
        return self.code.evaluator.program.is_test(unit.path) or any(line in span for span in self._tests[unit])

    def reaches(self, call: Term, unit: Unit, line: int) -> bool:
        """Where a test hangs the application's routes is not where they are served."""
        return not self.is_test(call.unit, call.expression[5]) or self.is_test(unit, line)

    def _of_origin(self, origin: Term) -> list[Router]:
        chain = []
        while origin not in self._known:  # a loop, as a chain of calls may be hundreds long
            chain.append(origin)
            receiver = origin.receiver()
            if (
                receiver is None
                or type(receiver.expression) is not ex.Call
                or self.tracer.origins(receiver) != [receiver]
            ):
                break
            origin = receiver
        for link in reversed(chain):
            self._known[link] = []  # ends a cycle
            self._known[link] = self._classify(link) or self._typed(link)
        return self._known[chain[0] if chain else origin]

    def _classify(self, origin: Term) -> list[Router]:
        op = origin.expression[0]
        if op == Op.PARAMETER:
            return self._passed(origin)
        if op == Op.MEMBER:
            return self._stored(origin)
        if op != Op.CALL:
            return []
        constructed = self.code.evaluator.calls.callee(origin.unit, origin.expression).result
        for name in self.tracer.api(origin) or self._bases(constructed):
            for framework in self.frameworks:
                if maker := next((row for row in framework.makers if re.fullmatch(row.pattern, name)), None):
                    made = self._made(origin, framework, maker)
                    if type(constructed) is Instance and self.reaches(origin, constructed.cls.unit, 0):
                        self.routers.mount(constructed.cls, made.key)  # what its methods declare on themselves
                    return [made]
        name, found = called_name(origin), []
        for parent in self.held(origin.receiver()):
            groups = [row for row in parent.framework.rows_named(name) if type(row) is Group]
            if groups:
                found.append(self._grouped(origin, parent, groups[0]))
            elif parent.framework.chains == "*" or name in parent.framework.chains.split():
                found.append(parent)
        return found

    def _made(self, call: Term, framework: Framework, maker: Maker) -> Router:
        """Each call of a factory gives a router of its own, which also has the routes that the factory declares."""
        factories = _factories(call)
        keys = [(call.unit, call.id, *((c.unit, c.id) for c in factories[:n])) for n in range(len(factories) + 1)]
        for inner, outer, factory in zip(keys, keys[1:], factories, strict=False):
            if self.reaches(factory, call.unit, call.expression[5]):
                self.routers.mount(inner, outer, replaces_own=True)
        for text in self.arguments.texts(call, maker.prefix)[:1]:
            self.routers.prefix(keys[-1], spell_path(text))
        for term in self.arguments.find(call, maker.parent):
            for parent in self.held(term):
                self.routers.mount(keys[-1], parent.key)
        return Router(framework, keys[-1], call.unit, call.expression[5])

    def _grouped(self, call: Term, parent: Router, group: Group) -> Router:
        key = (call, parent.key)
        for prefix in self._prefixes(call, group.prefix):
            self.routers.mount(key, parent.key, prefix)
        return Router(parent.framework, key, call.unit, call.expression[5], group.is_path, parent.roots or (parent,))

    def _prefixes(self, call: Term, place: str) -> list[str]:
        read = partial(self.arguments.texts, call, place)
        line = call.expression[5]
        return [
            spell_path(text)
            for texts, callers in self.tracer.in_contexts(read, are_constant)
            if all(self.reaches(Term.at(caller), call.unit, line) for caller in callers)
            for text in texts
        ] or [""]

    def _passed(self, parameter: Term) -> list[Router]:
        function = parameter.unit.symbols[parameter.expression[1]]
        line, found = function.definition.start_line, []
        for call in map(Term.at, self.code.callers(function)[:MAX_CALLERS]):
            if type(call.expression) is ex.Call and self.reaches(call, function.unit, line):
                found += self.held(Term(parameter.unit, parameter.id, ((function, call),)))
        for call, framework, row, plugin in self._given.get(function, ()) if parameter.expression[2] == 0 else ():
            parents = [parent.key for parent in self.held(call.receiver()) if parent.framework is framework]
            if not parents and framework is FASTIFY and (plugin.is_autoloaded or self._typed(parameter)):
                parents = [None]  # its command line makes the application
            if parents and self.reaches(call, function.unit, line):
                prefixes = ["/".join(filter(None, (own, plugin.prefix))) for own in self._prefixes(call, row.prefix)]
                for parent, prefix in product(parents, prefixes if plugin.keeps_prefix else [""]):
                    self.routers.mount((function, call), parent, prefix)
                # `register(plugin, options)` calls `plugin(router, options)`, so the arguments line up.
                entered = ((function, call),) if framework is FASTIFY and not plugin.is_autoloaded else ()
                found.append(Router(framework, (function, call), function.unit, line, entered=entered))
        return found

    def _stored(self, member: Term) -> list[Router]:
        """A field that only the literals of its struct fill."""
        denoted = self.code.evaluator.denote(member.unit, member.id)
        field = denoted.symbols[0] if type(denoted) is Found else None
        if not field or not field.parent or field.parent.kind not in CLASS_KINDS or not self._typed(member):
            return []
        literals = map(Term.at, self.code.callers(field.parent)[:MAX_CALLERS])
        return [
            router
            for literal in literals
            if type(literal.expression) is ex.Call and self.reaches(literal, field.unit, field.definition.start_line)
            for router in self.held(literal.argument(None, field.definition.name))
        ]

    def _typed(self, term: Term) -> list[Router]:
        """A router of which only the type is known, or the library's class that it extends."""
        evaluator = self.code.evaluator
        value, names = evaluator.value(term.unit, term.id), self.tracer.external(term)
        key: Hashable = (term.unit, term.id)
        if isinstance(value, Instance | This) and not value.cls.unit.is_stub:
            names, key = self._bases(value), value.cls
        elif type(term.expression) is ex.Member and type(field := evaluator.denote(term.unit, term.id)) is Found:
            key = field.symbols[0]
        fitting = (found for found in self.frameworks if any(re.fullmatch(found.types, name) for name in names))
        return [Router(framework, key, term.unit) for framework in fitting][:1]

    def _bases(self, value: Value) -> list[str]:
        """The external class that an instance falls back on for a member that it cannot have."""
        is_instance = isinstance(value, Instance | This)
        inherited = self.code.evaluator.members.of(value, "?", Space.CALLED, None) if is_instance else None
        return [inherited.name.removesuffix(".?")] if type(inherited) is External else []


def are_constant(texts: list[Text]) -> bool:
    return all(map(is_constant, texts))


def _factories(call: Term) -> list[Term]:
    """The calls, innermost first, of the functions whose bodies made the value."""
    found = []
    for function, entry in reversed(call.entered):
        definition = function.definition
        if function.unit is call.unit and definition.start_line <= call.expression[5] <= definition.end_line:
            found.append(call := entry)
    return found
