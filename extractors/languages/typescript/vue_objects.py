"""Makes the instances that Vue and Pinia assemble from objects of options, so that `this.save()` finds its method.

An instance is a hidden object whose bases are the sections of the options: `methods`, `computed`, `actions` and so on.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import FILE, VARIABLE_KINDS, Definition, Flag
from extractors.languages.typescript.modules import read_program
from extractors.languages.typescript.walker import TypeScriptWalker

INSTANCE = "<instance>"  # the hidden field of a component's options that holds its instance
HOOKS = (
    "setup data created mounted updated destroyed unmounted activated deactivated errorCaptured serverPrefetch render"
    " beforeCreate beforeMount beforeUpdate beforeDestroy beforeUnmount renderTracked renderTriggered provide"
    " beforeRouteEnter beforeRouteUpdate beforeRouteLeave asyncData fetch head middleware validate layout metaInfo"
)

_SECTIONS = ("methods", "computed", "filters", "components")
_OPTIONS = frozenset(
    {
        *HOOKS.split(),
        *_SECTIONS,
        "name",
        "props",
        "emits",
        "watch",
        "mixins",
        "extends",
        "inject",
        "directives",
        "template",
    }
    | {"el", "model", "inheritAttrs", "expose", "router", "store"}
)
_DEFINERS = frozenset({"defineComponent", "defineNuxtComponent"})
_WORDS = (
    b"methods:",
    b"computed:",
    b"defineComponent",
    b"defineNuxtComponent",
    b"defineStore",
    b"Vue.extend",
    b"$axios",
    b"reactive",
)
# What Vue and its usual plugins give every instance. Each becomes the external name that it also is in markup.
_GIVEN = re.compile(
    r"\$(?:emit|nextTick|watch|set|delete|on|once|off|forceUpdate|destroy|mount|router|route|store|http|i18n|t[ce]?|d|n"
    r"|patch|reset|subscribe)"
)
_AXIOS = "$axios"  # Nuxt 2 puts it on the instance, the context and the store alike
_MAPPER = re.compile(r"map(?:Actions|Mutations|Getters|State|WritableState)")


def pascal_case(name: str) -> str:
    """The name by which a script knows the component or directive that markup spells with hyphens."""
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


def forget_placeholder(walker: TypeScriptWalker, state: Definition) -> None:
    """State that starts as `""`, `0` or `null` is filled by bindings and parents, so that is not its value in a URL."""
    for value in state.values[:1]:
        written = walker.expressions[value]
        if type(written) is ex.Literal and (written.type_name in ("null", "Number") or written.text == ""):
            del state.values[0]
            if not state.values and written.type_name != "null":
                state.type = state.type or walker.literal(written.type_name)


def on_program(walker: TypeScriptWalker, node: Node) -> int:
    with walker.body():
        read_program(walker, node)
    if any(word in walker.source for word in _WORDS):
        assemble_instances(walker, node)
    return ex.UNKNOWN


def assemble_instances(walker: TypeScriptWalker, root: Node, component: int = 0) -> None:
    """Runs after the walk. `component` is the definition of a `.vue` file's default export, if it has one."""
    _Assembly(walker, root).run(component)


class _Assembly:
    def __init__(self, walker: TypeScriptWalker, root: Node) -> None:
        self._walker, self._root, self._definitions = walker, root, walker.definitions
        self._members: dict[int, dict[str, int]] = defaultdict(dict)
        for index, definition in enumerate(self._definitions):
            if definition.name and self._definitions[definition.parent].kind == "object":
                self._members[definition.parent][definition.name] = index
        self._instances: dict[int, int] = {}  # by each object in whose functions `this` is that instance

    def run(self, component: int) -> None:
        walker = self._walker
        for index, definition in enumerate(self._definitions[:]):
            for value in definition.values[:1] if definition.kind in VARIABLE_KINDS else ():
                self._read_variable(index, value, is_component=index == component)
        for options, members in list(self._members.items()):
            has_section = any(self._section(options, name) for name in ("methods", "computed"))
            if has_section and members.keys() <= _OPTIONS:
                self._component(options)
        for call in walker.expressions[:]:
            if type(call) is ex.Call and call.arguments and ex.name_of(walker.expressions[call.callee]) == "reactive":
                self._forget_placeholders(call.arguments[0])
        declares_axios = any(one.name == _AXIOS and one.kind == "field" and one.values for one in self._definitions)
        instances = set(self._instances.values())
        for at, expression in enumerate(walker.expressions):
            if type(expression) is ex.This and expression.cls in self._instances:
                walker.expressions[at] = ex.This(self._instances[expression.cls])
            elif type(expression) is ex.Member and expression.name == _AXIOS and not declares_axios:
                walker.expressions[at] = ex.Module("axios")
            elif type(expression) is ex.Member and _GIVEN.fullmatch(expression.name):
                owner = walker.expressions[expression.owner]
                if type(owner) is ex.This and owner.cls in instances:
                    walker.expressions[at] = ex.Name(FILE, expression.name)

    def _read_variable(self, index: int, value: int, *, is_component: bool) -> None:
        walker, variable, call = self._walker, self._definitions[index], self._walker.expressions[value]
        if type(call) is not ex.Call or not call.arguments:
            if is_component and (options := self._object(value)):
                self._component(options)
            return
        callee, last = walker.expressions[call.callee], call.arguments[-1]
        is_extend = type(callee) is ex.Member and ex.name_of(walker.expressions[callee.owner]) == "Vue"
        if ex.name_of(callee) == "defineStore":
            given = call.arguments[min(1, len(call.arguments) - 1)]
            if variable.type:
                return
            store = self._store(options) if (options := self._object(given)) else walker.result_of(given)
            variable.type = walker.add(ex.Signature((), store))
        elif (is_component or is_extend or ex.name_of(callee) in _DEFINERS) and (options := self._object(last)):
            self._component(options)
            variable.type = variable.type or last

    def _component(self, options: int) -> None:
        walker = self._walker
        if INSTANCE in self._members[options]:
            return
        self._members[options][INSTANCE] = 0
        mixed = [item for value in self._values(options, "mixins") for item in self._items(value)]
        inherited = [walker.member(one, INSTANCE) for one in (*reversed(mixed), *self._values(options, "extends"))]
        bases = [*self._results(options, "setup", "data", "asyncData"), *self._sections(options, *_SECTIONS)]
        instance = self._instance(options, [*bases, *inherited], "computed", "watch")
        self._field(options, INSTANCE, walker.add(ex.Defined(instance)))

    def _store(self, options: int) -> int:
        bases = [*self._sections(options, "actions", "getters"), *self._results(options, "state")]
        return self._walker.add(ex.Defined(self._instance(options, bases, "getters")))

    def _instance(self, options: int, bases: list[int], computed: str, *others: str) -> int:
        instance = self._walker.define("", "object", self._root, parent=FILE)
        self._definitions[instance].bases = bases
        self._instances[options] = instance
        for name in (*_SECTIONS, "actions", computed, *others):
            if section := self._section(options, name):
                # As in `{ get, set }` and `{ handler }`.
                nested = (self._section(section, key) for key in self._members[section])
                self._instances |= dict.fromkeys(filter(None, (section, *nested)), instance)
        for member in self._members[self._section(options, computed)].values():
            self._definitions[member].flags |= Flag.PROPERTY * (self._definitions[member].kind == "method")
        return instance

    def _sections(self, options: int, *names: str) -> Iterator[int]:
        for name in names:
            if section := self._section(options, name):
                spread = self._definitions[section].bases
                spread[:] = filter(None, map(self._mapped, spread))
            yield from self._values(options, name)

    def _mapped(self, spread: int) -> int:
        """Pinia's `...mapActions(useCart, [...])` brings a store's members. Vuex's names them by strings alone."""
        walker, call = self._walker, self._walker.expressions[spread]
        if type(call) is not ex.Call:
            return spread
        mapper = ex.name_of(walker.expressions[call.callee]) or ""
        if not _MAPPER.fullmatch(mapper):
            return spread
        table = self._object(call.arguments[-1]) if call.arguments else 0
        if functions := [
            one for one in self._members.get(table, {}).values() if self._definitions[one].kind == "method"
        ]:
            for function in functions:  # `mapState({ count: state => state.count })`
                self._definitions[function].flags |= Flag.PROPERTY * (mapper == "mapState")
            return call.arguments[-1]
        names_store = (
            len(call.arguments) == 2 and (ex.name_of(walker.expressions[call.arguments[0]]) or "")[:3] == "use"
        )
        is_list = names_store and type(walker.expressions[call.arguments[1]]) is ex.Sequence
        return walker.result_of(call.arguments[0]) if is_list else ex.UNKNOWN

    def _results(self, options: int, *names: str) -> Iterator[int]:
        walker, members = self._walker, self._members[options]
        for member in (members[name] for name in names if name in members):
            for state in self._definitions[member].values if self._definitions[member].name != "setup" else ():
                self._forget_placeholders(state)
            if self._definitions[member].kind == "method":
                yield walker.awaited(walker.result_of(walker.add(ex.Defined(member))))
            else:
                yield from self._definitions[member].values

    def _forget_placeholders(self, state: int) -> None:
        for member in self._members.get(self._object(state), {}).values():
            if self._definitions[member].kind == "field":
                forget_placeholder(self._walker, self._definitions[member])
                if nested := next(iter(self._definitions[member].values), 0):
                    self._forget_placeholders(nested)

    def _field(self, owner: int, name: str, value: int) -> None:
        self._definitions[self._walker.define(name, "field", self._root, Flag.HIDDEN, owner)].values.append(value)

    def _values(self, owner: int, name: str) -> list[int]:
        member = self._members[owner].get(name)
        return self._definitions[member].values if member and self._definitions[member].kind == "field" else []

    def _section(self, owner: int, name: str) -> int:
        return next(map(self._object, self._values(owner, name)), 0)

    def _object(self, value: int) -> int:
        written = self._walker.expressions[value]
        index = written.definition if type(written) is ex.Defined else 0
        return index if self._definitions[index].kind == "object" else 0

    def _items(self, value: int) -> tuple[int, ...]:
        written = self._walker.expressions[value]
        return written.items if type(written) is ex.Sequence else ()
