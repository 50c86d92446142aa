"""Go's html/template: which handler renders each template, and the pages, forms and links that they make."""

import re
from collections import defaultdict

from extractors.paths import nearest
from extractors.templates.jinja import Mention
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.findings import Place, candidate
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.route_lookup import RouteUrls
from pipeline.frameworks.machinery.server_pages import add_form, add_pages, template_mentions, written_url
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import nearest_node

# The standard library, Gin, Echo and applications' own wrappers all name their functions so.
_RENDERS = re.compile(r"(?i:render)\w*|\w+Render|ExecuteTemplate|HTML|Parse(Files|FS)")


class _Templates:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code, self.findings = scan, scan.flow, scan.code, scan.findings
        self.mentions = template_mentions(scan)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path, mentions in self.mentions.items():
            parts = path.split("/")
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            defined = (mention.name for mention in mentions if mention.kind == "define")
            for name in dict.fromkeys((*endings, *(one.rpartition(".")[0] for one in endings), *defined)):
                self._by_name[name].append(path)
        self._rendered: dict[Symbol | None, list[str]] = defaultdict(list)

    def link(self, scan: Scan) -> None:
        for site in self.code.named(filter(_RENDERS.fullmatch, self.code.spellings(("",)))):
            for name in self.flow.listed_constants(*Term.at(site).arguments()):
                for path in self._named(name, site.unit.path):
                    self.findings.link(site, Place(path, 1).enclosing, "renders")
                    self._rendered[nearest_node(site.enclosing)].append(path)
        pages = add_pages(scan, lambda route: self._rendered.get(route.handler, []))
        for path, mentions in self.mentions.items():
            for mention in mentions:
                self._link_mention(Place(path, mention.line, mention.col), mention, pages[path])

    def _named(self, name: str, near: str) -> list[str]:
        """The one file that a name means. Several pages may each define a block such as `content`."""
        found = nearest([path for path in self._by_name.get(name.removeprefix("./"), ()) if path != near], near, str)
        return found if len(found) == 1 else []

    def _link_mention(self, at: Place, mention: Mention, own_urls: list[str]) -> None:
        if mention.kind == "template":
            for path in self._named(mention.name, at.path):
                self.findings.link(at, Place(path, 1).enclosing, "imports")
        elif mention.kind == "member" and (methods := self.code.evaluator.program.methods.get(mention.name)):
            candidates = [candidate(one) for one in methods]
            self.findings.unresolved(at, mention.name, "calls", "unknown_receiver", candidates)
        elif mention.kind == "url":
            for url in filter(None, [written_url(mention.name, at.path)] if mention.name else own_urls):
                if mention.method:
                    add_form(self.scan, at, mention.method, url)
                edge_type = "consumes_endpoint" if mention.method else "navigates_to"
                self.scan.shared(RouteUrls).link(at, edge_type, mention.method or "GET", url)


def _find(scan: Scan) -> None:
    if (templates := _Templates(scan)).mentions:
        scan.after_routes(templates.link)


FRAMEWORK = Framework(packages="html/template github.com/gin-gonic/gin github.com/labstack/echo", find=_find)
