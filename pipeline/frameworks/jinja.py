"""Django and Jinja templates: what renders each, what it uses, and the pages that a server makes of them."""

import re
from collections import defaultdict
from functools import partial
from itertools import product

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Role
from extractors.languages.python.registrations import TEMPLATE_TABLES
from extractors.templates.jinja import Mention
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_constant, spell
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.findings import Place, candidate
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.route_table import Route
from pipeline.frameworks.machinery.server_pages import TemplateLoader, add_pages, link_addresses, template_mentions
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node, nearest_node

_FOLDER = re.compile(r"(?:^|/)(?:templates|jinja2)/")
_HOLE = re.compile(r"%(?:\(\w+\))?[sd]|\{[^{}]*\}")
# The decorators and methods that give templates a function, each with the kind of mention that uses it.
_REGISTRARS = {
    **dict.fromkeys(["tag", "simple_tag", "inclusion_tag", "simple_block_tag"], "tag"),
    **dict.fromkeys(
        ["filter", "template_filter", "app_template_filter", "template_test", "app_template_test"], "filter"
    ),
    **dict.fromkeys(["template_global", "app_template_global", "global_function"], "call"),
}
_REGISTRAR = r"(django\.template\.(library\.)?Library|django_jinja\.library)\.\w+|.*template_(filter|test|global)"


class _Templates:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code, self.findings = scan, scan.flow, scan.code, scan.findings
        self.mentions = template_mentions(scan)
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.mentions:
            name = _FOLDER.split(path)[-1] if _FOLDER.search(path) else path.rpartition("/")[2]
            self.by_name[name].append(path)
        self.loader = TemplateLoader(self.findings, self.by_name, lambda name: self.by_name.get(name, ()), _HOLE)
        self.rendered: dict[Symbol, list[str]] = defaultdict(list)
        self.registered: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        self.defined: dict[str, list[Symbol]] = defaultdict(list)

    def link(self) -> None:
        self._read_registrations()
        if not self.mentions:
            return
        suffixes = tuple({"." + path.rpartition(".")[2] for path in self.mentions})
        for site in self.code.named(self.code.spellings(suffixes), Role.NAMED):
            read = partial(self.flow.texts, Term.at(site))
            for texts, at in self.flow.credited(site, read, lambda texts: all(map(is_constant, texts))):
                for text in texts:
                    self.rendered[nearest_node(at.enclosing)] += self.loader.load(
                        at, at.unit.path, spell(text), "renders"
                    )
        wanted = {mention.name for mentions in self.mentions.values() for mention in mentions}
        for unit in (unit for path, unit in self.code.units.items() if not self.code.evaluator.program.is_test(path)):
            for symbol in (one for one in unit.symbols if one.definition.name in wanted and is_node(one)):
                self.defined[symbol.definition.name].append(symbol)
        for path, mentions in self.mentions.items():
            for mention in mentions:
                self._link_name(Place(path, mention.line, mention.col), mention)
        self.scan.after_routes(lambda scan: link_addresses(scan, self.mentions, add_pages(scan, self._shown_by)))

    def _read_registrations(self) -> None:
        for site in self.code.matching(_REGISTRAR, Role.DECORATOR):
            self._register(site, [site.enclosing])
        for site in self.code.matching(_REGISTRAR):
            given = Term.at(site).arguments()
            self._register(site, [function for term in given for function in self.flow.functions(term)])
        for table, kind in TEMPLATE_TABLES.items():
            for site in self.code.named([f"{table}[]"], Role.NAMED):
                name, value = self.flow.items(Term.at(site))
                for function, spelled in product(self.flow.functions(value), self.flow.constants(name)):
                    self._add(site, kind, spelled, function)

    def _add(self, site: Site, kind: str, name: str, function: Symbol) -> None:
        self.findings.entry_point(function, "template")
        self.findings.handed_over(site.enclosing, function)
        self.registered[kind, name].append(function)

    def _register(self, site: Site, functions: list[Symbol]) -> None:
        call = Term.at(site)
        registrar = next(iter(self.flow.callee_names(call)), "").rpartition(".")[2].removeprefix("add_")
        given = [] if registrar == "inclusion_tag" else call.arguments()
        names = [name for term in (call.argument(None, "name"), *given) for name in self.flow.constants(term)]
        for function in functions if registrar in _REGISTRARS else ():
            self._add(site, _REGISTRARS[registrar], names[0] if names else function.definition.name, function)

    def _link_name(self, at: Place, mention: Mention) -> None:
        kind, name = mention.kind, mention.name
        if kind == "template":
            self.loader.load(at, at.path, name, "imports")
        elif len(functions := self.registered.get((kind, name), [])) == 1:
            self.findings.link(at, functions[0], "calls")
        elif candidates := functions or self._candidates(mention):
            reason = "ambiguous" if functions else "unknown_receiver" if kind == "member" else "undefined_name"
            self.findings.unresolved(at, name, "calls", reason, [candidate(c) for c in candidates])

    def _candidates(self, mention: Mention) -> list[Symbol]:
        """What a name may mean. A template's values have no types, but `order.total` is likely that of an `Order`."""
        defined = self.defined.get(mention.name, [])
        if mention.kind != "member":
            return [one for one in defined if one.kind == "function"] if mention.kind in ("filter", "call") else []
        owner = mention.owner.rpartition(".")[2].replace("_", "").lower()
        members = [(one, one.parent) for one in defined if one.parent and one.parent.kind in CLASS_KINDS]
        likely = [one for one, cls in members if owner.endswith(cls.definition.name.lower())]
        return likely or [one for one, _ in members if one.kind in FUNCTION_KINDS]

    def _shown_by(self, route: Route) -> list[str]:
        """The HTML templates that a route's handler names, or that its class does."""
        views = [one for one in (route.handler, *route.middleware) if one and one.kind == "class"]
        parts = [route.handler, *(one for view in views for one in members_named(self.scan, view, r"\w*template\w*"))]
        return list(
            dict.fromkeys(path for part in parts if part for path in self.rendered.get(part, ()) if ".htm" in path)
        )


FRAMEWORK = Framework(find=lambda scan: _Templates(scan).link())
