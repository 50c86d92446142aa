"""Reads the routers of REST framework, which give a view set's actions their URLs."""

import re
from itertools import product

from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.django.paths import SYNTAX, django_paths
from pipeline.frameworks.django.views import Views
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_regexes import regex_paths
from pipeline.frameworks.machinery.path_syntax import spell_path
from pipeline.frameworks.machinery.route_table import Route
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Instance, type_name

_ROUTER = re.compile(r"rest_framework\w*\.(.*\.)?\w*Router")


class RestRouters:
    def __init__(self, scan: Scan, views: Views) -> None:
        self.flow, self.code, self.routes, self.views = scan.flow, scan.code, scan.routes, views

    def made(self, term: Term | None) -> list[Term]:
        """The calls that made the REST framework routers that a value may be."""
        found = []
        for origin in self.flow.origins(term):
            made = self.flow.value(origin) if origin.is_call else None
            bases = self.code.evaluator.ancestry.bases_outside(made.cls) if type(made) is Instance else [made]
            if any(type(base) is External and _ROUTER.fullmatch(base.name.removesuffix("()")) for base in bases):
                found.append(Term(origin.unit, origin.id))
        return found

    def add_routes(self) -> None:
        """Adds the routes of each view set that is registered with a router."""
        for site in self.code.named(["extend"]):  # `router.registry.extend(other.registry)`
            target, source = Term.at(site).receiver(), Term.at(site).argument(0)
            outers = self.made(target.owner_of("registry")) if target else []
            for outer, inner in product(outers, self.made(source.owner_of("registry")) if source else []):
                self.routes.mount(inner, outer)
        for site in self.code.named(["register"]):
            call = Term.at(site)
            for cls in self.flow.functions(call.argument(1, "viewset"))[:1]:
                for router in self.made(call.receiver()):
                    for text in self.flow.texts(call.argument(0, "prefix")):
                        for prefix in self._router_paths(router, spell_path(text)):
                            self._register(router, self._nesting(router) + prefix, cls, site)

    def _router_paths(self, router: Term, written: str) -> list[str]:
        """Reads a path as its router does: as a regular expression, unless `use_regex_path` is false."""
        is_regex = self.flow.constants(router.argument(None, "use_regex_path")) != ["false"]
        return regex_paths(written) if is_regex else django_paths(written)

    def _register(self, router: Term, prefix: str, cls: Symbol, site: Site) -> None:
        given = (self.views.setting(cls, name) for name in ("lookup_url_kwarg", "lookup_field"))
        lookup = next((name for term in given for name in self.flow.constants(term)), "pk")
        slash = "" if self.flow.constants(router.argument(None, "trailing_slash")) in (["false"], [""]) else "/"
        base = self._base_name(cls, Term.at(site))
        for action in self.views.actions(cls):
            for own in self._router_paths(router, action.path):
                path = "/".join(filter(None, (prefix, f"{{{lookup}}}" * action.is_detail, own)))
                name = f"{base}-{action.name or ('detail' if action.is_detail else 'list')}"
                self.routes.add(
                    Route(SYNTAX, router, action.method, path and path + slash, action.handler, site, (cls,), name)
                )

    def _base_name(self, cls: Symbol, registration: Term) -> str:
        """What the names of a view set's routes start with. The default is the name of its queryset's model."""
        if given := self.flow.constants(registration.argument(2, "basename", "base_name")):
            return given[0]
        queryset = self.views.setting(cls, "queryset")
        rows = self.flow.value(queryset) if queryset else None
        model = rows.arguments[0] if type(rows) is Instance and rows.arguments else None
        return (type_name(model) or "").lower()

    def _nesting(self, router: Term, depth: int = 0) -> str:
        """What `NestedSimpleRouter(parent, "shops", lookup="shop")` puts before its prefixes."""
        for parent in self.made(router.argument(0, "parent_router")) if depth < BUDGET.nesting else ():
            lookup = "".join(f"{name}_" for name in self.flow.constants(router.argument(None, "lookup"))[:1])
            for prefix in self.flow.constants(router.argument(1, "parent_prefix")):
                return f"{self._nesting(parent, depth + 1)}{self._router_paths(parent, prefix)[0]}/{{{lookup}pk}}/"
        return ""
