"""Django's URL configurations and REST framework's routers in; their routes and mounts out.

Each entry (a call of `path`, or a router) is a router of its own. One that no `include` lists belongs to its file,
however it gets into `urlpatterns`.
"""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Op, Role
from extractors.paths import nearest
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.routes.django_views import Views
from pipeline.frameworks.routes.regexes import regex_paths
from pipeline.frameworks.routes.routers import Route, Routers
from pipeline.frameworks.routes.syntax import django_paths, spell_path
from pipeline.frameworks.strings import Piece, Strings
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import External, Instance

MAX_DEPTH = 32  # of lists in lists, and of routers in routers

_ENTRY = re.compile(r"django\.(conf\.)?urls\.(conf\.)?(path|re_path|url)")
_ROUTER = re.compile(r"rest_framework\w*\.(.*\.)?\w*Router")


def read_django(code: Code, routers: Routers) -> None:
    if code.language == "python" and code.mentions("django.urls", "django.conf.urls", "rest_framework"):
        _Configurations(code, routers).read()


class _Configurations:
    def __init__(self, code: Code, routers: Routers) -> None:
        self.code, self.routers = code, routers
        self.tracer = Tracer(code)
        self.strings = Strings(self.tracer)
        self.views = Views(self.strings)
        self.entries = {(site.unit, site.id): site for site in code.reaching(lambda n: bool(_ENTRY.fullmatch(n)))}
        self._nested: set[Hashable] = set()  # what an `include` lists
        self._included: set[Hashable] = set()  # the terms that lead there

    def read(self) -> None:
        for key, site in sorted(self.entries.items(), key=lambda pair: (pair[1].unit.path, pair[1].id)):
            self._entry(key, site)
        for site in self.code.reaching(lambda name: name.startswith("django.") and name.endswith(".i18n_patterns")):
            self._translated(site)
        for key, site in self.entries.items():
            if key not in self._nested:
                self.routers.mount(key, site.unit)
        for unit in self.code.units.values():
            if "urlpatterns" in unit.module.names:
                self._borrowed(unit)
        if self.code.mentions("rest_framework"):
            self._view_sets()

    def _entry(self, key: Hashable, site: Site) -> None:
        call = Term.at(site)
        view = call.argument(1, "view")
        if view is None:
            return
        read = django_paths if self.views.library_name(call) == "path" else regex_paths
        paths = [path for text in self._paths(call.argument(0, "route", "regex"), site.unit) for path in read(text)]
        if self.views.library_name(view) == "include":
            view = view.argument(0, "arg") or view
        elif view.expression[::2] != (Op.MEMBER, "urls") and not isinstance(view.expression, (ex.Tuple, ex.Sequence)):
            answers = self.views.answers(view)
            self.routers.routes += [Route("django", key, m, path, by, site) for m, by in answers for path in paths]
            return
        listed = list(self._listed(view, self._included, with_modules=True))
        if key in listed:  # `urlpatterns = [path("a/", include(urlpatterns))]` takes what the file has so far
            earlier = [other for other in self.entries if other[0] is site.unit and other[1] < site.id]
            listed = [other for other in earlier if other not in self._nested]
        self._nested.update(listed)
        for inner in listed:
            for path in paths:
                self.routers.mount(inner, (key, "below"), path)
        self.routers.mount((key, "below"), key)

    def _translated(self, site: Site) -> None:
        """`i18n_patterns` puts a language's code before its entries, unless the default language goes without."""
        call = Term.at(site)
        if self.strings.constants(call.argument(None, "prefix_default_language")) != ["false"]:
            for inner in self._listed(call, self._included, with_modules=False):
                self._nested.add(inner)
                self.routers.mount(inner, site.unit, "{language}/")

    def _paths(self, path: Term | None, unit: Unit) -> list[str]:
        if path and type(path.expression) is ex.Call and "gettext" in self.views.library_name(path):
            path = path.argument(0)
        texts = self.strings.fold(path)
        return ["".join(piece.text if piece.path else self._setting(piece.text, unit) for piece in t) for t in texts]

    def _setting(self, name: str, unit: Unit) -> str:
        """The default of `settings.NAME`, from the nearest settings that give one; any other hole is a parameter."""
        reads = (Term(unit, at) for at, found in enumerate(unit.expressions) if found[::2] == (Op.MEMBER, name))
        if any(self.tracer.external(read) == [f"django.conf.settings.{name}"] for read in reads):
            given = [symbol for module in self._settings for symbol in module.symbols if symbol.definition.name == name]
            for symbol in nearest(given, unit.path, lambda found: found.unit.path):
                for value in symbol.definition.values:
                    if texts := self.strings.constants(Term(symbol.unit, value)):
                        return texts[0]
        return spell_path((Piece(name, None),))

    @cached_property
    def _settings(self) -> list[Unit]:
        return [unit for unit in self.code.units.values() if "ROOT_URLCONF" in unit.module.names]

    def _borrowed(self, unit: Unit) -> None:
        """Routers and other files' lists that a configuration adds to its own, as in `urlpatterns += router.urls`."""
        for site in self.code.sites(unit, Role.READ):
            if site.enclosing.kind == "file" and (unit, site.id) not in self._included:
                for inner in self._listed(Term.at(site), set(), with_modules=False):
                    own = self.entries.get(inner) if isinstance(inner, tuple) else None
                    if own is None or own.unit is not unit:
                        self.routers.mount(own.unit if own else inner, unit)

    def _listed(self, term: Term, seen: set[Hashable], *, with_modules: bool) -> Iterator[Hashable]:
        """The entries, routers and files that a value lists."""
        pending, visited = [(term, 0)], set()
        while pending:
            term, depth = pending.pop()
            if term in visited or depth > MAX_DEPTH:
                continue
            visited.add(term)
            seen.add((term.unit, term.id))
            if with_modules and (units := self._module(term)):
                yield from units
                continue
            for origin in self.tracer.origins(term):
                expression, parts = origin.expression, []
                if (origin.unit, origin.id) in self.entries:
                    yield origin.unit, origin.id
                elif expression[::2] == (Op.MEMBER, "urls"):
                    yield from self._routers(origin.part(expression[1]))
                elif type(expression) is ex.Call:  # such as `format_suffix_patterns`
                    parts = origin.arguments()
                elif type(expression) is ex.Spread:
                    parts = [origin.part(expression[1])]
                elif isinstance(expression, (ex.Sequence, ex.Tuple, ex.Template)):
                    parts = [origin.part(item) for item in expression[-1]]
                    parts = parts[:1] + [
                        part for part in parts[1:] if type(part.expression) is not ex.Literal
                    ]  # a namespace
                pending += [(part, depth + 1) for part in parts]

    def _module(self, term: Term) -> list[Unit]:
        """A module, given as itself or by its dotted name."""
        evaluator = self.code.evaluator
        values = [evaluator.modules.imported(term.unit, name) for name in self.strings.constants(term) if name]
        modules = [value for value in (*values, evaluator.value(term.unit, term.id)) if type(value) is Module]
        found = (evaluator.modules.member(module, "urlpatterns", Space.VALUE, term.unit) for module in modules)
        owners = [symbol.unit for value in found for symbol in getattr(value, "symbols", ())]
        return owners or [scope.unit for module in modules for scope in module.scopes]

    # REST framework

    def _routers(self, term: Term | None) -> list[Term]:
        """The calls that made a router."""
        found = []
        for origin in self.tracer.origins(term):
            made = self.code.evaluator.value(origin.unit, origin.id) if type(origin.expression) is ex.Call else None
            bases = self.code.evaluator.ancestry.bases_outside(made.cls) if type(made) is Instance else [made]
            if any(type(base) is External and _ROUTER.fullmatch(base.name.removesuffix("()")) for base in bases):
                found.append(Term(origin.unit, origin.id))
        return found

    def _view_sets(self) -> None:
        for site in self.code.named(["extend"]):  # `router.registry.extend(other.registry)`
            target, source = Term.at(site).receiver(), Term.at(site).argument(0)
            if target and source and target.expression[::2] == source.expression[::2] == (Op.MEMBER, "registry"):
                for outer in self._routers(target.part(target.expression[1])):
                    for inner in self._routers(source.part(source.expression[1])):
                        self.routers.mount(inner, outer)
        for site in self.code.named(["register"]):
            call = Term.at(site)
            for cls in self.tracer.functions(call.argument(1, "viewset"))[:1]:
                for router in self._routers(call.receiver()):
                    for text in self.strings.fold(call.argument(0, "prefix")):
                        for prefix in self._router_paths(router, spell_path(text)):
                            self._register(router, self._nesting(router) + prefix, cls, site)

    def _router_paths(self, router: Term, written: str) -> list[str]:
        is_regex = self.strings.constants(router.argument(None, "use_regex_path")) != ["false"]
        return regex_paths(written) if is_regex else django_paths(written)

    def _register(self, router: Term, prefix: str, cls: Symbol, site: Site) -> None:
        given = (self.views.setting(cls, name) for name in ("lookup_url_kwarg", "lookup_field"))
        lookup = next((name for term in given for name in self.strings.constants(term)), "pk")
        slash = "" if self.strings.constants(router.argument(None, "trailing_slash")) in (["false"], [""]) else "/"
        for action in self.views.actions(cls):
            for own in self._router_paths(router, action.path):
                path = "/".join(filter(None, (prefix, f"{{{lookup}}}" * action.is_detail, own)))
                self.routers.routes.append(
                    Route("django", router, action.method, path and path + slash, action.handler, site)
                )

    def _nesting(self, router: Term, depth: int = 0) -> str:
        """What `NestedSimpleRouter(parent, "shops", lookup="shop")` puts before its prefixes."""
        for parent in self._routers(router.argument(0, "parent_router")) if depth < MAX_DEPTH else ():
            lookup = "".join(f"{name}_" for name in self.strings.constants(router.argument(None, "lookup"))[:1])
            for prefix in self.strings.constants(router.argument(1, "parent_prefix")):
                return f"{self._nesting(parent, depth + 1)}{self._router_paths(parent, prefix)[0]}/{{{lookup}pk}}/"
        return ""
