"""Twig's templates: what renders each, the templates and extensions that it uses, and the pages that they make."""

import re
from collections import defaultdict
from functools import partial

from extractors.facts import Role
from extractors.languages.php.literals import TWIG
from extractors.templates.jinja import Mention
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_constant, spell
from pipeline.frameworks.machinery.conventions import CalledMembers
from pipeline.frameworks.machinery.findings import Place, candidate
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.php import class_named, method_named, named_method
from pipeline.frameworks.machinery.server_pages import TemplateLoader, add_pages, link_addresses, template_mentions
from pipeline.frameworks.machinery.types import is_test_code
from pipeline.resolve.program import Symbol

_FOLDER = re.compile(r"(?:^|/)(?:templates?|views)/")
_HOLE = re.compile(r"\{[^{}]*\}")
_CALLABLE = r"Twig[._](Twig|Simple|Attribute\.AsTwig)?(Filter|Function|Test)"


class _Templates:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code, self.findings = scan, scan.flow, scan.code, scan.findings
        self.mentions = template_mentions(scan, "twig")
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.mentions:
            self.by_name[_FOLDER.split(path, 1)[-1]].append(path)
        self.loader = TemplateLoader(self.findings, self.by_name, self._named, _HOLE)
        self.rendered: dict[Symbol, list[str]] = defaultdict(list)
        self.registered: dict[tuple[str, str], list[Symbol]] = defaultdict(list)

    def link(self) -> None:
        for site in self.code.matching(_CALLABLE):
            self._register(site, named_method(self.scan, Term.at(site).argument(1, "callable"), "__invoke"))
        for site in self.code.matching(_CALLABLE, Role.DECORATOR):
            self._register(site, site.enclosing)
        for site in self.code.named([TWIG], Role.NAMED) if self.mentions else ():
            read = partial(self.flow.texts, Term.at(site))
            for texts, at in self.flow.credited(site, read, lambda texts: all(map(is_constant, texts))):
                for text in texts:
                    self.rendered[at.enclosing] += self.loader.load(at, at.unit.path, spell(text), "renders")
        for path, mentions in self.mentions.items():
            for mention in mentions:
                self._link_name(Place(path, mention.line, mention.col), mention)
        self.scan.after_routes(self._link_routes)

    def _register(self, site: Site, function: Symbol | None) -> None:
        call = Term.at(site)
        kind = "call" if self.flow.calls(call, ".*Function") else "filter"
        for name in self.flow.constants(call.argument(0, "name")):
            if function:
                self.findings.entry_point(function, "template")
                self.registered[kind, name].append(function)

    def _named(self, name: str) -> list[str]:
        """A bundle's template is `@Shop/cart.twig`, or the older `ShopBundle::cart.twig`."""
        found = re.fullmatch(r"@!?(\w+)/(.*)|(\w+)Bundle:(.*)", name)
        if found is None:
            return self.by_name.get(name.replace(":", "/").lstrip("/"), [])
        bundle, inside = found[1] or found[3], (found[2] or found[4]).replace(":", "/").lstrip("/")
        own = [path for path in self.by_name.get(inside, ()) if bundle.lower() in path.replace("/", "").lower()]
        return self.by_name.get(f"bundles/{bundle}Bundle/{inside}") or own

    def _link_name(self, at: Place, mention: Mention) -> None:
        kind, name = mention.kind, mention.name
        owner, _, action = name.partition("::")
        if kind == "template":
            self.loader.load(at, at.path, name, "imports")
        elif kind == "member":
            self._note_member(at, mention)
        elif action and (method := method_named(self.scan, class_named(self.scan, owner, at.path), action)):
            self.findings.link(at, method, "calls")
        elif len(functions := self.registered.get((kind, name), [])) == 1:
            self.findings.link(at, functions[0], "calls")
        elif functions:
            self.findings.unresolved(at, name, "calls", "ambiguous", list(map(candidate, functions)))

    def _note_member(self, at: Place, mention: Mention) -> None:
        """`post.title` may call `title`, `getTitle`, `isTitle` or `hasTitle`. It is likely that of a `Post`."""
        methods, owner = self.code.evaluator.program.methods, mention.owner.rpartition(".")[2].replace("_", "").lower()
        title = mention.name[:1].upper() + mention.name[1:]
        for name in (mention.name, f"get{title}", f"is{title}", f"has{title}"):
            found = [one for one in methods.get(name, ()) if not is_test_code(self.code, one)]
            likely = [one for one in found if one.parent and owner.endswith(one.parent.definition.name.lower())]
            if found:
                self.findings.unresolved(at, name, "calls", "unknown_receiver", list(map(candidate, likely or found)))

    def _link_routes(self, scan: Scan) -> None:
        def is_page(path: str) -> bool:
            return not re.search(r"\.(?:xml|json|txt|js|css|atom|rss)\.twig$", path)

        pages = add_pages(
            scan, lambda route: list(filter(is_page, self.rendered[route.handler or route.site.enclosing]))
        )
        known = {route.name for route, _ in scan.routes.all_served()}
        mentions = {
            path: [one for one in listed if one.kind != "route" or one.name in known]
            for path, listed in self.mentions.items()
        }
        link_addresses(scan, mentions, pages)


FRAMEWORK = Framework(
    declarations=[
        CalledMembers(
            r"Twig[._](Extension\.)?(Abstract)?Extension",
            "get(Filters|Functions|Tests|TokenParsers|NodeVisitors|Operators|Globals|Name)",
            loads_class=True,
        )
    ],
    find=lambda scan: _Templates(scan).link(),
)
