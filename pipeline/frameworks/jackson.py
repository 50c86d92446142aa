"""What Java's serialisers, validators and persistence use by reflection: accessors and annotated members."""

import re
from collections.abc import Iterator

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Flag, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import is_annotation, marked
from pipeline.frameworks.machinery.classes import declared_members, lineage
from pipeline.frameworks.machinery.conventions import Registered, run_parameters
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.types import declared_type, own_classes, parameter_types
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node

_ACCESSORS = {0: re.compile(r"(get|is)[A-Z].*"), 1: re.compile(r"set[A-Z].*")}  # by the number of parameters
_MAPPER = r".*\.(jackson|gson)\..*\.(read\w*|write\w*|convertValue|valueToTree|(to|from)Json)"
_DATA_CLASSES = """Entity Embeddable MappedSuperclass Document ConfigurationProperties XmlRootElement XmlType
    Serdeable Introspected JsonRootName JsonIgnoreProperties JsonInclude JsonNaming JsonProperty JsonTypeName"""

HOOKS = Registered(
    r"(com\.fasterxml\.jackson\.annotation\.)?Json(Creator|Value|Key|Property|(Any)?[GS]etter)"
    r"|((jakarta|javax)\.[\w.]+\.)?((Pre|Post)(Persist|Update|Remove|Load)|Assert(True|False))",
    "serializer",
)
MAPPERS = Registered(r"org\.mapstruct\.Mapper", members=r"\w+")  # the generated class uses them for nested values


def _link_accessors(scan: Scan) -> None:
    """A class that is converted `runs` its getters and setters, as do the classes of its fields."""
    for framework in scan.routes.frameworks():
        run_parameters(scan, framework)
    pending = list(dict.fromkeys(_converted(scan)))
    seen = set(pending)
    for cls in pending:  # the list grows meanwhile
        accessors = [one for one in declared_members(cls, "method") if _is_accessor(one)]
        for accessor in accessors if cls.kind != "interface" else ():
            if not accessor.definition.flags & Flag.GENERATED:
                scan.findings.entry_point(accessor, "serializer")
                scan.findings.runs(cls, accessor, Site.of(accessor))
        fields = (one for one in declared_members(cls, "field", "property") if not one.definition.flags & Flag.STATIC)
        held = own_classes(*(declared_type(scan.code, one) for one in (*fields, *accessors)))
        pending += (new := [one for one in dict.fromkeys((*held, *lineage(scan.code, cls))) if one not in seen])
        seen.update(new)


def _is_accessor(method: Symbol) -> bool:
    written = method.definition
    pattern = _ACCESSORS.get(len(written.parameters))
    is_public = written.visibility == "public" and not written.flags & Flag.STATIC
    return is_public and is_node(method) and bool(pattern and pattern.fullmatch(written.name))


def _converted(scan: Scan) -> Iterator[Symbol]:
    """The classes that are marked as data, that a mapper is given, or that a route takes, returns or hands over."""
    code, flow = scan.code, scan.flow
    for site in marked(scan, _DATA_CLASSES):
        holder = site.enclosing
        yield holder.parent if holder.parent and holder.kind not in CLASS_KINDS else holder
    handlers = {route.handler: None for route, _ in scan.routes.all_served()}
    for handler in filter(None, handlers):
        yield from own_classes(*parameter_types(code, handler), declared_type(code, handler))
    units = dict.fromkeys(handler.unit for handler in handlers if handler)
    in_controllers = (site for unit in units for site in code.sites(unit) if not flow.own_callees(Term.at(site)))
    for site in (*code.matching(_MAPPER), *in_controllers):
        yield from own_classes(*map(flow.value, Term.at(site).arguments()))


def _link_constraints(scan: Scan) -> None:
    """A class or method that has one of the repository's own constraints `runs` it, and so reaches its validator."""
    for site in scan.code.named(["Constraint"], Role.DECORATOR):
        for element in declared_members(site.enclosing, "method"):  # `message`, `groups` and `payload` are required
            scan.findings.entry_point(element, "hook")
        for role in (Role.DECORATOR, Role.READ) if is_annotation(site) else ():
            for use in scan.code.callers(site.enclosing, role):
                holder = use.enclosing.parent if use.enclosing.kind in VARIABLE_KINDS else use.enclosing
                scan.findings.runs(holder or use.enclosing, site.enclosing, use)


def _find(scan: Scan) -> None:
    _link_constraints(scan)
    scan.after_routes(_link_accessors)


FRAMEWORK = Framework(
    packages="com.fasterxml.jackson tools.jackson com.google.gson org.springframework io.micronaut jakarta. javax."
    " org.mapstruct",
    declarations=[HOOKS, MAPPERS],
    find=_find,
)
