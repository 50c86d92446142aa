"""Finds the modules and classes from which wildcard imports may bring a name.

Modules pass names on, so the wildcards form a graph. Walking it for each name would cost the number of names times
the number of modules. Instead the graph is built once, with an index from each name to the nodes that declare it,
and a lookup asks which of those few nodes it can reach.

Building the graph needs lookups too: `use shapes::*` must find `shapes`, which another wildcard may bring. Those
lookups walk the imports.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS
from pipeline.resolve import reads
from pipeline.resolve.program import Alias, Module, Names, Symbol
from pipeline.resolve.reachability import Marks, Reachability
from pipeline.resolve.reads import Traced
from pipeline.resolve.values import ClassOf, External, Instance, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

Provider = Module | ClassOf

_ANY_NAME = ""
_MANY_IMPORTERS = 4


class _Group(NamedTuple):
    """Some of the nodes that declare one name."""

    marks: Marks
    equivalent: frozenset[int]  # set if all the nodes import the name from one module, so that one try is enough


def aliases(names: Names) -> list[Alias]:
    """The wildcard imports among a scope's or module's names."""
    return [entry for entry in names.get("*", ()) if type(entry) is Alias]


def listed_names(module: Module) -> list[str] | None:
    """The only names that a wildcard takes from the module, where it limits them as `__all__` does."""
    return module.scopes[0].unit.facts.wildcard_names if module.scopes else None


class Wildcards:
    """The graph of wildcard imports. Its nodes are providers: modules and classes whose names can be imported.

    A module with `__all__` passes on no other names. So its node is a leaf, and its own imports start from a second
    node, which has no provider.
    """

    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator
        self._providers: list[Provider | None] = []  # by node
        self._nodes: dict[Provider, int] = {}
        self._starts: dict[int, int] = {}  # by the `id` of a table of names, the node that has the same wildcards
        self._sources: dict[int, list[Provider]] = {}  # by node, the latest import first: it overwrites the others
        self._outside: dict[int, list[External | Module]] = {}  # by node
        self._denoted: list[tuple[Alias, Traced]] = []
        self._declarers: dict[str, list[_Group]] = {}  # by name
        self._reachability: Reachability | None = None  # until the graph is built

    # Building the graph

    def build(self) -> None:
        for module in [module for module in self._evaluator.program.modules.values() if "*" in module.names]:
            self._evaluator.memo.start()
            self._add(module)
        successors = {node: [self._node(source) for source in sources] for node, sources in self._sources.items()}
        reachability = Reachability([successors.get(node, ()) for node in range(len(self._providers))])
        declaring: dict[str, list[int]] = defaultdict(list)
        for provider, node in self._nodes.items():
            for name in dict.fromkeys(_offered(provider)):
                declaring[name].append(node)
        self._declarers = {name: self._groups(name, nodes, reachability) for name, nodes in declaring.items()}
        self._reachability = reachability
        self._evaluator.memo.start()

    def restore(self) -> None:
        """Puts what each wildcard imports back into the memo. Evaluated again, `use far::*` could take `far` from
        itself.
        """
        for alias, denoted in self._denoted:
            alias.unit.denoted[alias.expression] = denoted

    def _add(self, module: Module) -> None:
        values = []
        for alias in reversed(aliases(module.names)):
            with suppress(RecursionError):  # the import is `too_deep` in `unresolved`
                denoted = self._evaluator.denote(alias.unit, alias.expression)
                values.append(self._evaluator.read(denoted))
                self._denoted.append((alias, Traced(denoted, (reads.WILDCARDS, *self._evaluator.memo.reads))))
        node = self._node(module if listed_names(module) is None else None)
        self._sources[node], self._outside[node] = _providers(values), _outside(values)
        for names in (module.names, *(scope.names for scope in module.scopes)):
            if names and names.get("*") == module.names["*"]:
                self._starts[id(names)] = node

    def _node(self, provider: Provider | None) -> int:
        if provider is not None and provider in self._nodes:
            return self._nodes[provider]
        self._providers.append(provider)
        if provider is not None:
            self._nodes[provider] = len(self._providers) - 1
        return len(self._providers) - 1

    def _groups(self, name: str, nodes: list[int], reachability: Reachability) -> list[_Group]:
        """One group for each module from which many of the nodes import the name, and one for the rest."""
        by_origin: dict[Module | None, list[int]] = defaultdict(list)
        for node in nodes:
            origin = self._origin(self._providers[node], name) if len(nodes) > _MANY_IMPORTERS else None
            by_origin[origin].append(node)
        groups, rest = [], []
        for origin, importers in by_origin.items():
            if origin is not None and len(importers) > _MANY_IMPORTERS:
                groups.append(_Group(reachability.marks(importers), frozenset(importers)))
            else:
                rest += importers
        return [*groups, _Group(reachability.marks(rest), frozenset())]

    def _origin(self, provider: Provider | None, name: str) -> Module | None:
        """The module from which a provider imports a name, if that import is its only entry for the name."""
        entries = provider.names.get(name, []) if type(provider) is Module else []
        if len(entries) != 1 or type(alias := entries[0]) is not Alias:
            return None
        expression = alias.unit.expressions[alias.expression]
        if type(expression) is not ex.Member or expression.name != name:
            return None
        try:
            owner = self._evaluator.value(alias.unit, expression.owner)
        except RecursionError:
            return None
        return owner if type(owner) is Module else None

    # Comparing with another run

    def descriptions(self) -> Iterator[tuple[str, object]]:
        """The graph and its index as plain data, each piece with the read that stands for it."""
        modules = self._evaluator.program.modules.values() if self._starts else ()
        scopes = [scope for module in modules for scope in module.scopes if id(scope.names) in self._starts]
        denoted = [traced.value for _, traced in self._denoted]
        starts = list(self._starts.values())
        yield reads.WILDCARDS, repr((self._providers, self._sources, self._outside, denoted, scopes, starts))
        for name, groups in self._declarers.items():
            read = reads.WILDCARDS if name == _ANY_NAME else reads.declarers_of(name)
            yield read, [(group.marks.numbers, sorted(group.equivalent)) for group in groups]

    def classes(self) -> list[Symbol]:
        """The classes whose members are imported."""
        instances = (provider.instance for provider in self._providers if type(provider) is ClassOf)
        return [instance.cls for instance in instances if type(instance) is Instance]

    # Lookups

    def providers(self, names: Names, name: str) -> Iterator[Provider]:
        """The modules and classes from which the wildcards among `names` may bring `name`, best first."""
        start = self._start(names)
        self._evaluator.memo.reads.add(reads.declarers_of(name))
        if self._reachability is None:
            yield from self._walk(names, name) if name in self._importable else ()
        elif start is not None and not self._is_hidden(name):
            yield from (found for found in self._search(start, name) if found is not self._providers[start])
        elif start is None or name in self._declarers or _ANY_NAME in self._declarers:
            for source in self.direct(names):
                if isinstance(source, ClassOf) or self._offers(source, name):
                    node = self._nodes.get(source) if isinstance(source, Module) else None
                    yield from [source] if node is None else self._search(node, name)

    def direct(self, names: Names) -> list[Provider]:
        """What the wildcards of one scope or module import."""
        start = self._start(names)
        return _providers(self._values(names)) if start is None else self._sources[start]

    def outside(self, names: Names) -> list[External | Module]:
        """What the wildcards of one scope or module import from outside the repository."""
        start = self._start(names)
        return _outside(self._values(names)) if start is None else self._outside[start]

    def must_evaluate(self, names: Names, name: str) -> bool:
        """Whether looking up a name may evaluate the scope's wildcards, whose paths may start with that name."""
        if self._reachability is None and (name in names or name not in self._importable):
            return False
        return self._start(names) is None

    def _start(self, names: Names) -> int | None:
        if "*" in names:
            self._evaluator.memo.reads.add(reads.WILDCARDS)
        return self._starts.get(id(names))

    def _values(self, names: Names) -> list[Value]:
        """Evaluates the wildcards. `Evaluator.value` would memoise None if a wildcard's own path is being looked up."""
        evaluator = self._evaluator
        return [evaluator.read(evaluator.denote(alias.unit, alias.expression)) for alias in reversed(aliases(names))]

    def _search(self, start: int, name: str) -> Iterator[Provider]:
        """The providers that `start` reaches and that declare the name. Of equivalent ones, only the first is given."""
        assert self._reachability is not None
        groups = [*self._declarers.get(name, ()), *self._declarers.get(_ANY_NAME, ())]
        while groups:
            for node in self._reachability.search(start, [group.marks for group in groups]):
                if (provider := self._providers[node]) is not None:
                    yield provider
                if any(node in group.equivalent for group in groups):
                    groups = [group for group in groups if node not in group.equivalent]
                    break
            else:
                return

    def _walk(self, names: Names, name: str) -> Iterator[Provider]:
        """Like `_search`, but by following the imports, for use while the graph is being built."""
        pending, seen = self.direct(names)[::-1], set[Provider]()
        while pending:
            source = pending.pop()
            if source not in seen and (isinstance(source, ClassOf) or self._offers(source, name)):
                seen.add(source)
                yield source
                if type(source) is Module and listed_names(source) is None:
                    pending += reversed(self.direct(source.names))

    @cached_property
    def _importable(self) -> set[str]:
        """The names that a wildcard import could bring. For any other name the walk is skipped."""
        program = self._evaluator.program
        units = (*program.units.values(), *program.stubs)
        nested = {symbol.definition.name for unit in units for symbol in unit.symbols if symbol.kind in CLASS_KINDS}
        return nested.union(*(module.names for module in program.modules.values()))

    def _is_hidden(self, name: str) -> bool:
        prefix = self._evaluator.language.wildcard_hides
        return bool(prefix and name.startswith(prefix))

    def _offers(self, module: Module, name: str) -> bool:
        self._evaluator.memo.reads.add(module.key)
        listed = listed_names(module)
        return not self._is_hidden(name) if listed is None else name in listed


def _offered(provider: Provider) -> Iterable[str]:
    """The names that a provider declares. A class may inherit any name, unless it is an enumeration."""
    if isinstance(provider, Module):
        listed = listed_names(provider)
        return filter(None, provider.names if listed is None else listed)
    if type(instance := provider.instance) is Instance and instance.cls.kind == "enum":
        return [name for part in (instance.cls, *instance.cls.parts) for name in part.names or () if name]
    return [_ANY_NAME]


def _providers(values: list[Value]) -> list[Provider]:
    return [value for value in values if isinstance(value, Module | ClassOf)]


def _outside(values: list[Value]) -> list[External | Module]:
    return [value for value in values if type(value) is External or (type(value) is Module and value.is_open)]
