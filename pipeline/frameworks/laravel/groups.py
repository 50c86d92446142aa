"""Finds the groups that a route is declared in, through closures, functions and included files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.php.layout import INCLUDE
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, receiving_call
from pipeline.frameworks.laravel.reading import Reading, Round
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import spell_path
from pipeline.frameworks.machinery.php import classes_of, listed, whole_chain
from pipeline.resolve.program import Symbol, Unit

_ROUTER = re.compile(r"(Illuminate\.Support\.Facades\.)?Route|.*\.Routing\.(Router|Registrar)|.*\.\$router")
_ROUTES_FILE = re.compile(r"(^|/)routes(/|\.php$)", re.IGNORECASE)


class Group(NamedTuple):
    """What the groups around a route, and its own chain of calls, add to it."""

    prefix: str = ""
    namespace: str = ""
    name: str = ""
    controller: Symbol | None = None
    middleware: tuple[Term | str, ...] = ()
    rounds: tuple[Round, ...] = ()  # of the loops that the groups are declared in

    def around(self, inner: "Group") -> "Group":
        is_absolute = inner.namespace.startswith("\\")
        return Group(
            "/".join(filter(None, (self.prefix, inner.prefix))),
            inner.namespace if is_absolute else "\\".join(filter(None, (self.namespace, inner.namespace))),
            self.name + inner.name,
            inner.controller or self.controller,
            self.middleware + inner.middleware,
            tuple(dict.fromkeys(self.rounds + inner.rounds)),
        )

    def agrees_with(self, inner: "Group") -> bool:
        """False if the two were read in different rounds of one loop."""
        return all(one == other for one in self.rounds for other in inner.rounds if one.array == other.array)


class _Load(NamedTuple):
    """A place that runs a closure or a file of routes."""

    site: Site
    adds: Group


def is_on_router(scan: Scan, call: Term) -> bool:
    """Whether a chain starts at the router: its facade, or a variable that Lumen or a group hands to the code."""
    receiver = [call, *call.chain()][-1].receiver()
    if receiver is None:
        return False
    if type(parameter := receiver.expression) is ex.Parameter:
        given_by = receiving_call(call.unit.symbols[parameter.function])
        if given_by and given_by.method_name() == "group":
            return given_by.id > call.id and is_on_router(scan, given_by)
    if not receiver.id:
        return bool(_ROUTES_FILE.search(call.unit.path)) and not scan.code.mentions("Slim.")
    return any(map(_ROUTER.fullmatch, scan.flow.external_names(receiver)))


def attributes(reading: Reading, chain: Iterable[Term], options: Term | None) -> Group:
    """What calls such as `prefix('a')`, and an array such as `['prefix' => 'a']`, say."""
    scan = reading.scan
    given: dict[str, list[Term]] = defaultdict(list)
    for call in chain:
        given[call.method_name()] += call.arguments()
    for key in ("prefix", "namespace", "as", "middleware", "controller"):
        given[key] += scan.flow.field(options, key)

    def text(*keys: str) -> list[str]:
        return [spell_path(one) for key in keys for term in given[key] for one in reading.texts(term)[:1]]

    controllers = [cls for term in given["controller"] for cls in classes_of(scan, reading.term(term))]
    return Group(
        "/".join(text("prefix")),
        "\\".join(text("namespace")),
        "".join(text("as", "name")),
        next(iter(controllers), None),
        tuple(listed(scan, *map(reading.term, given["middleware"]))),
        reading.rounds,
    )


class Groups:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code = scan, scan.flow, scan.code
        self._closures: dict[Unit, dict[Symbol, list[_Load]]] = defaultdict(lambda: defaultdict(list))
        self._files: dict[str, list[_Load]] = defaultdict(list)
        self._around: dict[Symbol, list[Group]] = {}
        for site in self.code.outside_calls(["group"]):
            if is_on_router(scan, call := Term.at(site)):
                chain = whole_chain(scan, site)
                for reading in Reading(scan).unrolled(chain):
                    load = _Load(site, attributes(reading, chain, call.argument(0)))
                    self._note(load, call.argument(-1, "routes", "callback"))
        for site in self.code.outside_calls(["withRouting"]):  # in `bootstrap/app.php`
            call = Term.at(site)
            prefix = next(iter(self.flow.constants(call.argument(None, "apiPrefix"))), "api")
            self._note(_Load(site, Group(middleware=("web",))), call.argument(None, "web"))
            self._note(_Load(site, Group(prefix, middleware=("api",))), call.argument(None, "api"))
        for site in self.code.outside_calls(["loadRoutesFrom"]):
            self._note(_Load(site, Group()), Term.at(site).argument(0))
        for unit in self.code.units.values():
            for number, reference in enumerate(unit.facts.references):
                included = unit.expressions[reference.expression] if reference.role == Role.IMPORT else None
                if type(included) is ex.Module and included.form == INCLUDE:
                    for site in self.code.sites_of_reference(unit, number):
                        self._note_file(_Load(site, Group()), included.specifier)

    def _note(self, load: _Load, routes: Term | None) -> None:
        for function in self.flow.functions(routes):
            self._closures[function.unit][function].append(load)
        read = partial(self.flow.listed_constants, routes)
        for paths, _ in self.flow.for_each_caller(read, bool) if routes and not routes.defined() else ():
            for path in paths:
                self._note_file(load, path.lstrip("/"))

    def _note_file(self, load: _Load, path: str) -> None:
        for found in self.code.evaluator.program.layout.candidates(load.site.unit.path, path, INCLUDE):
            self._files[found].append(load)

    def around(self, site: Site) -> list[Group]:
        """For each way in which the code at a site is run, its groups joined into one."""
        holders = [
            closure
            for closure, loads in self._closures[site.unit].items()
            if closure.definition.start_line <= site.line <= closure.definition.end_line
            and not any(_is_beside(site, load.site, closure) for load in loads)
        ]
        holder = max(holders, key=lambda closure: closure.index, default=site.enclosing)
        if holder not in self._around:
            self._around[holder] = []  # ends a cycle of includes
            pairs = ((outer, load.adds) for load in self._loads(holder) for outer in self.around(load.site))
            found = (outer.around(inner) for outer, inner in pairs if outer.agrees_with(inner))
            self._around[holder] = list(dict.fromkeys(found))[: BUDGET.prefixes] or [_by_convention(holder)]
        return self._around[holder]

    def _loads(self, holder: Symbol) -> list[_Load]:
        if holder.kind == "file":
            loads = self._files[holder.unit.path]
        else:
            loads = self._closures[holder.unit].get(holder) or [_Load(at, Group()) for at in self.code.callers(holder)]
        return [load for load in loads if not self.code.is_test(load.site)] or loads


def _is_beside(site: Site, group: Site, closure: Symbol) -> bool:
    """Whether a site only shares a line with the closure that is written in a group's call."""
    is_inline = (call := receiving_call(closure)) is not None and call == Term.at(group)
    return is_inline and ((site.line, site.col) <= (group.line, group.col) or site.id > group.id)


def _by_convention(holder: Symbol) -> Group:
    """The group of a file that nothing is known to load."""
    path = f"/{holder.unit.path.lower()}"
    if holder.kind == "file" and path.endswith("/routes/api.php"):
        return Group("api", middleware=("api",))
    return Group(middleware=("web",) * path.endswith("/routes/web.php"))
