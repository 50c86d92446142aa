"""Links what Vue runs for a component: its hooks and watchers, and the components that it loads or finds by name."""

from collections import defaultdict
from collections.abc import Iterator

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, Role
from extractors.languages.typescript.vue_objects import HOOKS, INSTANCE, pascal_case
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import entries, function_of, link_component_values, loaded_by
from pipeline.frameworks.machinery.conventions import run_members, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node, nearest_node

_HOOKS = frozenset(HOOKS.split())
_REGISTERS = r"(?:vue(?:\.create(?:SSR)?App|\.App)?(?:\.use)?|.*\.vueApp)\.(?:component|filter|directive)"


def link_components(scan: Scan) -> None:
    for unit in scan.code.units.values():
        for options in options_in(unit):
            owner = unit.symbols[0] if unit.path.endswith(".vue") else nearest_node(options)
            for hook in _hooks(scan, options):
                scan.findings.entry_point(hook, "hook")
                scan.findings.runs(owner, hook, Site.of(hook if hook.unit is unit else options))
        if unit.path.endswith(".vue"):
            link_component_values(scan, unit)
    for cls in subclasses_of(scan, r"vue(?:\.Vue|-class-component\..*|-property-decorator\..*|-facing-decorator\..*)?"):
        run_members(scan, cls, "|".join(_HOOKS), "hook")
    for site in scan.code.matching(r"(?:vue\.)?defineAsyncComponent"):
        for component in loaded_by(scan.flow, [Term.at(site)]):
            scan.findings.link(site, component, "renders")
    _link_registered(scan)


def options_in(unit: Unit) -> list[Symbol]:
    """The objects of a file that are a component's or a mixin's options."""
    return [one for one in unit.symbols if one.kind == "object" and one.names and INSTANCE in one.names]


def _hooks(scan: Scan, options: Symbol) -> Iterator[Symbol]:
    """Watchers count as hooks, also those that name a method, and so do the accessors of a computed property."""
    flow = scan.flow
    members = {name: one for name, named in (options.names or {}).items() for one in named if type(one) is Symbol}

    def inside(member: Symbol | None) -> list[Symbol]:
        is_table = member is not None and member.kind not in FUNCTION_KINDS
        return [one for value in values_of(member) for one in entries(flow, value)] if member and is_table else []

    watchers = [one for watcher in inside(members.get("watch")) for one in inside(watcher) or [watcher]]
    named = {
        text for one in watchers if one.kind == "field" for value in values_of(one) for text in flow.constants(value)
    }
    found = [member for name, member in members.items() if name in _HOOKS] + watchers
    found += [method for method in inside(members.get("methods")) if method.definition.name in named]
    found += [
        one for key in ("props", "directives", "computed") for own in inside(members.get(key)) for one in inside(own)
    ]
    watched = {watcher.definition.name.partition(".")[0] for watcher in inside(members.get("watch"))}
    found += [computed for computed in inside(members.get("computed")) if computed.definition.name in watched]
    if data := members.get("data"):  # callbacks in the state, such as a form's validators
        first, last = data.definition.start_line, data.definition.end_line
        found += [one for one in data.unit.symbols if one.kind == "method" and first < one.definition.start_line < last]
    functions = (function_of(flow, member) for member in found)
    yield from (one for one in functions if one.kind in FUNCTION_KINDS and is_node(one))


def _link_registered(scan: Scan) -> None:
    """Links markup to what `app.component("name", X)`, `filter` and `directive` register for all components."""
    flow, registered = scan.flow, defaultdict[tuple[str, int], set[Symbol]](set)
    for site in scan.code.outside_calls(["component", "filter", "directive"]):
        call = Term.at(site)
        given, receiver = call.argument(1), call.receiver()
        is_untyped_app = receiver and type(receiver.expression) is ex.Parameter and call.method_name() != "filter"
        if given and not scan.code.is_test(site) and (is_untyped_app or flow.calls(call, _REGISTERS)):
            kind = call.method_name()
            targets = loaded_by(flow, [given]) if kind == "component" else filter(None, [flow.definition(given)])
            for target in filter(is_node, targets):
                for name in flow.constants(call.argument(0)):
                    spelled = name if kind == "filter" else "v" * (kind == "directive") + pascal_case(name)
                    registered[spelled, Role.RENDERS if kind == "component" else Role.READ].add(target)
    for (name, role), (target, *others) in registered.items():
        for site in scan.code.named([name], role) if not others else ():
            is_free = site.unit.path.endswith(".vue") and site.enclosing.kind == "file"
            named = Term.at(site).callee() if role == Role.RENDERS else Term.at(site)
            if is_free and type(named.expression) is not ex.Member and not loaded_by(flow, [named]):
                scan.findings.link(site, target, "renders" if role == Role.RENDERS else "references")
