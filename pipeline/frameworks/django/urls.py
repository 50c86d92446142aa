"""Reads Django's URL configurations.

In the route table, each entry (a call of `path`, or a router) is a router of its own. One that no `include` lists is
mounted on its file, however it gets into `urlpatterns`.
"""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice, product

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Role
from extractors.paths import nearest
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.django.paths import SYNTAX, django_paths
from pipeline.frameworks.django.rest_routers import RestRouters
from pipeline.frameworks.django.views import Views
from pipeline.frameworks.machinery.conventions import run_members
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_regexes import regex_paths
from pipeline.frameworks.machinery.path_syntax import parameter
from pipeline.frameworks.machinery.route_table import Route
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import Found

_ENTRY = re.compile(r"django\.(conf\.)?urls\.(conf\.)?(path|re_path|url)")


def find_routes(scan: Scan) -> None:
    if scan.code.mentions("django.urls", "django.conf.urls", "rest_framework"):
        _Configurations(scan).read()


class _Configurations:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code, self.routes = scan.flow, scan.code, scan.routes
        self.views = Views(scan.flow)
        self.rest_routers = RestRouters(scan, self.views)
        self.entries = {(site.unit, site.id): site for site in scan.code.reaching(_ENTRY.fullmatch)}
        self._converters = self._read_converters(scan)
        self._nested: set[Hashable] = set()  # the entries that an `include` lists
        self._included: set[Hashable] = set()  # the expressions that were followed to find those

    def read(self) -> None:
        for key, site in sorted(self.entries.items(), key=lambda pair: (pair[1].unit.path, pair[1].id)):
            self._read_entry(key, site)
        for site in self.code.reaching(lambda name: name.startswith("django.") and name.endswith(".i18n_patterns")):
            self._mount_translated(site)
        for key, site in self.entries.items():
            if key not in self._nested:
                self.routes.mount(key, site.unit)
        for unit in self.code.units.values():
            if "urlpatterns" in unit.module.names:
                self._mount_additions(unit)
        if self.code.mentions("rest_framework"):
            self.rest_routers.add_routes()

    def _read_entry(self, key: Hashable, site: Site) -> None:
        """Reads one call of `path`, which either has a view or includes other entries."""
        call = Term.at(site)
        view = call.argument(1, "view")
        if view is None:
            return
        read = django_paths if self.views.library_name(call) == "path" else regex_paths
        written = self._paths(call.argument(0, "route", "regex"), site.unit)
        paths = [path for text in written for path in read(text)]
        for name in (name for text in written for name in re.findall(r"<(\w+):", text)):
            for converter in self._converters.get(name, ()):
                self.routes.use(key, converter, site)
        if self.views.library_name(view) == "include":
            view = view.argument(0, "arg") or view
        elif not view.owner_of("urls") and not isinstance(view.expression, (ex.Tuple, ex.Sequence)):
            name = "".join(self.flow.constants(call.argument(3, "name"))[:1])
            around = tuple(self.views.around(view))
            for (method, handler), path in product(self.views.operations(view), paths):
                self.routes.add(
                    Route(SYNTAX, key, method, path, handler, site, around, self._qualified(name, site.unit))
                )
            return
        listed = list(self._listed(view, self._included, with_modules=True))
        if key in listed:  # `urlpatterns = [path("a/", include(urlpatterns))]` takes what the file has so far
            earlier = [(unit, index) for unit, index in self.entries if unit is site.unit and index < site.id]
            listed = [other for other in earlier if other not in self._nested]
        self._nested.update(listed)
        for inner in listed:
            for path in paths:
                self.routes.mount(inner, (key, "below"), path)
        self.routes.mount((key, "below"), key)

    def _qualified(self, name: str, unit: Unit) -> str:
        """A route's name after the namespace that its file declares."""
        declared = (one for one in unit.module.names.get("app_name", ()) if type(one) is Symbol)
        spaces = (text for one in declared for value in values_of(one) for text in self.flow.constants(value))
        return ":".join([*islice(spaces, 1), name])

    def _read_converters(self, scan: Scan) -> dict[str, list[Symbol]]:
        converters = {}
        for call in map(Term.at, self.code.matching(r"django\.urls\.(converters\.)?register_converter")):
            for name in self.flow.constants(call.argument(1, "type_name")):
                converters[name] = self.flow.functions(call.argument(0, "converter"))
                for converter in converters[name]:
                    run_members(scan, converter, "to_python|to_url|regex", "hook")
        return converters

    def _mount_translated(self, site: Site) -> None:
        """`i18n_patterns` puts a language's code before its entries, unless the default language goes without."""
        call = Term.at(site)
        if self.flow.constants(call.argument(None, "prefix_default_language")) != ["false"]:
            for inner in self._listed(call, self._included, with_modules=False):
                self._nested.add(inner)
                self.routes.mount(inner, site.unit, "{language}/")

    def _paths(self, path: Term | None, unit: Unit) -> list[str]:
        if path and path.is_call and "gettext" in self.views.library_name(path):
            path = path.argument(0)
        texts = self.flow.texts(path)
        return ["".join(piece.text if piece.path else self._setting(piece.text, unit) for piece in t) for t in texts]

    def _setting(self, name: str, unit: Unit) -> str:
        """Fills a hole: `settings.NAME` by its value in the nearest settings, and any other by a parameter."""
        members = (at for at, found in enumerate(unit.expressions) if type(found) is ex.Member and found.name == name)
        reads = (Term(unit, at) for at in members)
        if any(self.flow.external_names(read) == [f"django.conf.settings.{name}"] for read in reads):
            given = [symbol for module in self._settings for symbol in module.symbols if symbol.definition.name == name]
            for symbol in nearest(given, unit.path, lambda found: found.unit.path):
                for value in symbol.definition.values:
                    if texts := self.flow.constants(Term(symbol.unit, value)):
                        return texts[0]
        return parameter(name)

    @cached_property
    def _settings(self) -> list[Unit]:
        return [unit for unit in self.code.units.values() if "ROOT_URLCONF" in unit.module.names]

    def _mount_additions(self, unit: Unit) -> None:
        """Mounts the routers and other files' lists that a file adds to its own, as in `urlpatterns += router.urls`."""
        for site in self.code.sites(unit, Role.READ):
            if site.enclosing.kind == "file" and (unit, site.id) not in self._included:
                for inner in self._listed(Term.at(site), set(), with_modules=False):
                    own = self.entries.get(inner) if isinstance(inner, tuple) else None
                    if own is None or own.unit is not unit:
                        self.routes.mount(own.unit if own else inner, unit)

    def _listed(self, term: Term, seen: set[Hashable], *, with_modules: bool) -> Iterator[Hashable]:
        """The entries, routers and files that a value lists. The expressions on the way are added to `seen`."""
        pending, visited = [(term, 0)], set()
        while pending:
            term, depth = pending.pop()
            if term in visited or depth > BUDGET.nesting:
                continue
            visited.add(term)
            seen.add((term.unit, term.id))
            if with_modules and (units := self._module(term)):
                yield from units
                continue
            for origin in self.flow.origins(term):
                expression, parts = origin.expression, []
                if (origin.unit, origin.id) in self.entries:
                    yield origin.unit, origin.id
                elif router := origin.owner_of("urls"):
                    yield from self.rest_routers.made(router)
                elif type(expression) is ex.Call:  # such as `format_suffix_patterns`
                    parts = origin.arguments()
                elif type(expression) is ex.Spread:
                    parts = [origin.part(expression.value)]
                elif isinstance(expression, ex.Sequence | ex.Tuple | ex.Template):  # the last is a sum of lists
                    parts = origin.parts(expression.parts if isinstance(expression, ex.Template) else expression.items)
                    # In `(patterns, "shop")`, the string is a namespace and not a module.
                    parts[1:] = [part for part in parts[1:] if type(part.expression) is not ex.Literal]
                pending += [(part, depth + 1) for part in parts]

    def _module(self, term: Term) -> list[Unit]:
        """The files with the `urlpatterns` of a module, which is given as itself or by its dotted name."""
        evaluator = self.code.evaluator
        values = [evaluator.modules.imported(term.unit, name) for name in self.flow.constants(term) if name]
        modules = [value for value in (*values, evaluator.value(term.unit, term.id)) if type(value) is Module]
        found = (evaluator.modules.member(module, "urlpatterns", Space.VALUE, term.unit) for module in modules)
        owners = [symbol.unit for value in found if type(value) is Found for symbol in value.symbols]
        return owners or [scope.unit for module in modules for scope in module.scopes]
