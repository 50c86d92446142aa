"""Containers for dependency injection in Java, which are configured by annotations, and their events."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from msgspec import Struct

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Flag, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import mark_at, marked
from pipeline.frameworks.machinery.classes import declared_members
from pipeline.frameworks.machinery.conventions import members_named, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import (
    are_deployed_together,
    declared_type,
    is_test_code,
    own_classes,
    parameter_types,
    supertypes,
    type_key,
)
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Instance, Value, type_name

_INJECTORS = "Inject Resource"
_LIFECYCLE = "PostConstruct PreDestroy"
# A point of injection with one of these types receives the beans of its last type argument.
_WRAPPERS = frozenset(
    {"List", "Set", "Collection", "Map", "Optional", "Provider", "ObjectProvider", "Instance", "array"}
)
_TOO_GENERAL = frozenset({"Object", "String", "Serializable", "Comparable", "int", "long", "boolean"})


class Container(Struct, frozen=True, kw_only=True):
    """Declares a container's annotations by their simple names, with spaces between them.

    What receives a bean `runs` the class or factory method that makes it.
    """

    components: str  # on classes that the container constructs
    factories: str  # on methods that make a bean
    injectors: str = ""  # on fields and methods that receive beans, besides `@Inject`
    triggered: dict[str, str] = {}  # on methods that the container calls by itself, by the reason

    def apply(self, scan: Scan) -> None:
        findings, components = scan.findings, self.classes(scan)
        factories = [site for site in marked(scan, self.factories) if site.enclosing.kind == "method"]
        receivers = [site.enclosing for site in (*marked(scan, f"{_INJECTORS} {self.injectors}"), *factories)]
        for cls in components:
            findings.entry_point(cls, "provider")
            constructors = declared_members(cls, "constructor")
            receivers += constructors or _final_fields(cls)  # for which Lombok writes the constructor
            for constructor in constructors:
                findings.entry_point(constructor, "provider")
        hooks = marked(scan, f"{_LIFECYCLE} {_INJECTORS} {self.injectors}")
        for site, reason in (dict.fromkeys(hooks, "hook") | dict.fromkeys(factories, "provider")).items():
            if (method := site.enclosing).kind == "method" and method.parent:
                findings.entry_point(method, reason)
                findings.runs(method.parent, method, site)
        for reason, names in self.triggered.items():
            for site in marked(scan, names):
                findings.entry_point(site.enclosing, reason)
        _inject(scan, [*components, *(site.enclosing for site in factories)], list(dict.fromkeys(receivers)))

    def classes(self, scan: Scan) -> list[Symbol]:
        found = (site.enclosing for site in marked(scan, self.components))
        return [cls for cls in dict.fromkeys(found) if cls.kind in ("class", "record", "object")]


def _final_fields(cls: Symbol) -> list[Symbol]:
    fields = (one for one in declared_members(cls, "field") if not one.definition.flags & Flag.STATIC)
    return [one for one in fields if "final " in one.definition.signature and not one.definition.values]


def _inject(scan: Scan, makers: list[Symbol], receivers: list[Symbol]) -> None:
    code, by_type = scan.code, defaultdict(list)
    for maker in makers:
        for key in supertypes(code, maker if maker.kind in CLASS_KINDS else type_key(declared_type(code, maker))):
            by_type[key].append(maker)
    for receiver in receivers:
        is_field, is_test = receiver.kind in VARIABLE_KINDS, is_test_code(code, receiver)
        source = receiver.parent if is_field and receiver.parent else receiver
        for wanted in [declared_type(code, receiver)] if is_field else parameter_types(code, receiver):
            fitting = [
                maker
                for maker in by_type.get(_bean_type(wanted), ())
                if maker not in (receiver, receiver.parent)
                and is_test_code(code, maker) <= is_test
                and are_deployed_together(code, maker, receiver)
            ]
            for maker in fitting:
                scan.findings.runs(source, maker, Site.of(receiver))


def _bean_type(wanted: Value) -> Hashable:
    if isinstance(wanted, Instance | External) and wanted.arguments and type_name(wanted) in _WRAPPERS:
        wanted = wanted.arguments[-1]
    return None if type_name(wanted) in _TOO_GENERAL else type_key(wanted)


class Events(Struct, frozen=True, kw_only=True):
    """Declares events that are sent by type. The code that publishes one `runs` its listeners."""

    publishers: str  # the names of the library's methods that take an event
    annotations: str = ""  # the simple names of those on a listening method
    observers: str = ""  # the same for those on its first parameter
    interface: str = "(?!)"  # a pattern for the external name of what a listening class implements
    method: str = "onApplicationEvent"  # of that interface

    def apply(self, scan: Scan) -> None:
        code, listeners = scan.code, defaultdict(list)
        for method, events in self._listeners(scan):
            scan.findings.entry_point(method, "event" if own_classes(*events) else "hook")
            for key in filter(None, map(type_key, events)):
                listeners[key].append(method)
        for site in code.outside_calls(self.publishers.split()) if listeners else ():
            for event, at in scan.flow.credited(site, partial(_events, scan, site), bool):
                for method in (one for key in event for one in listeners.get(key, ())):
                    if is_test_code(code, method) <= code.is_test(at):
                        scan.findings.link(at, method, "runs")

    def _listeners(self, scan: Scan) -> Iterator[tuple[Symbol, list[Value]]]:
        for site in marked(scan, self.annotations):
            mark = mark_at(site)
            listed = [
                item
                for term in (scan.flow.select(mark, "classes value 0") if mark else ())
                for item in scan.flow.items(term)
            ]
            classes = (value for value in map(scan.flow.value, listed) if type(value) is Instance)
            events = [one for value in classes for one in value.arguments]
            yield site.enclosing, events or parameter_types(scan.code, site.enclosing)[:1]
        for site in scan.code.named(self.observers.split(), Role.READ):
            yield site.enclosing, parameter_types(scan.code, site.enclosing)[:1]
        for cls in subclasses_of(scan, self.interface):
            yield from ((one, parameter_types(scan.code, one)[:1]) for one in members_named(scan, cls, self.method))


def _events(scan: Scan, site: Site) -> list[Hashable]:
    """The keys of every type that a published event has. Nothing is found for a parameter of type `Object`."""
    given = Term.at(site).argument(0)
    values = (scan.flow.value(term) for term in (*scan.flow.origins(given), given) if term)
    keys = (type_key(value) for value in values if type_name(value) not in _TOO_GENERAL)
    return list(dict.fromkeys(above for key in keys for above in supertypes(scan.code, key)))
