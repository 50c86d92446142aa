"""The service container of .NET: what is registered, what receives it, and the hosts that tests start."""

from collections import defaultdict
from collections.abc import Hashable

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import all_classes, declared_members
from pipeline.frameworks.machinery.conventions import run_members
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import (
    are_deployed_together,
    is_test_code,
    own_classes,
    parameter_types,
    type_key,
)
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import External, Instance, Value, type_name

_LIFETIMES = ("Scoped", "Transient", "Singleton")
_REGISTRARS = [
    *(f"{verb}{keyed}{lifetime}" for verb in ("Add", "TryAdd") for keyed in ("", "Keyed") for lifetime in _LIFETIMES),
    *("AddHttpClient", "AddDbContext", "AddDbContextPool", "AddHostedService"),
]


def named_types(scan: Scan, call: Term) -> list[Value]:
    """The types that a call is given as type arguments, or else as `typeof(T)` or as new objects."""
    written = call.expression
    if type(written) is ex.Call and written.type_arguments:
        return [scan.flow.value(term) for term in call.parts(written.type_arguments)]
    values = map(scan.flow.value, call.arguments())
    return [
        one.arguments[0] if type(one) is Instance and type_name(one) == "Type" and one.arguments else one
        for one in values
    ]


def link_services(scan: Scan) -> None:
    """A constructor `runs` the classes that are registered for the types of its parameters."""
    code, registered = scan.code, defaultdict[Hashable, dict[Symbol, Site]](dict)
    for site in code.outside_calls(_REGISTRARS):
        types = named_types(scan, Term.at(site))
        for cls in (cls for cls in own_classes(*types[-1:])[:1] if cls.kind != "interface"):
            scan.findings.entry_point(cls, "provider")
            registered[type_key(types[0])][cls] = site
    for cls in scan.shared(all_classes) if registered else ():
        for constructor in declared_members(cls, "constructor"):
            for wanted in parameter_types(code, constructor) if not is_test_code(code, cls) else ():
                for maker, site in registered.get(type_key(_item(wanted)), {}).items():
                    if maker is not cls and not code.is_test(site) and are_deployed_together(code, site.enclosing, cls):
                        scan.findings.runs(constructor, maker, Site.of(constructor))


def _item(wanted: Value) -> Value:
    if isinstance(wanted, Instance | External) and wanted.arguments and type_name(wanted) == "IEnumerable":
        return wanted.arguments[0]
    return wanted


def link_hosts(scan: Scan) -> None:
    """A host runs the methods of its `Startup`. A `WebApplicationFactory<T>` runs the start of the project of `T`."""
    code = scan.code
    for site in code.outside_calls(["UseStartup"]):
        for cls in own_classes(*named_types(scan, Term.at(site))):
            run_members(scan, cls, r"Configure\w*", "hook")
    for role in (Role.CALL, Role.BASE, Role.TYPE_HINT):
        for site in code.named(["WebApplicationFactory"], role):
            for cls in own_classes(scan.flow.value(Term.at(site))):
                holder = site.enclosing.parent if site.enclosing.kind in ("field", "property") else site.enclosing
                for start in _starts(cls):
                    scan.findings.runs(holder or site.enclosing, start, site)


def _starts(cls: Symbol) -> list[Symbol]:
    """Top-level statements belong to their file, in which the compiler's part of `Program` is hidden."""
    parts = (cls.whole, *cls.whole.parts)
    return [
        *(one for one in declared_members(cls, "method") if one.definition.name == "Main"),
        *(part if is_node(part) else part.unit.symbols[0] for part in parts),
    ]
