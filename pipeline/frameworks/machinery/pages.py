"""Collects the pages of a web application, and reports their nodes, rows and `renders` edges."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from extractors.facts import Role
from extractors.paths import folders_above
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.findings import Findings
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.identity import Identity
from pipeline.resolve.program import Symbol

_PARAMETER = re.compile(r"\{[^{}]+\}")
_CATCH_ALL = re.compile(r"/:\w+\(\.\*\)\*?")  # as Vue Router writes it


class Page(NamedTuple):
    syntax: PathSyntax
    pattern: str  # as its framework spells it
    site: Site
    renders: Sequence[Symbol]
    is_redirect: bool = False  # then it is not reported as a page, but a link to it is not dead
    base: str = ""  # what the router puts before the URL of each page and link
    name: str = ""  # by which a link may ask for it
    runs: Sequence[Symbol] = ()  # its guards and middleware

    @property
    def url(self) -> str:
        return self._urls(self.base, self.pattern)[0]

    @property
    def matches_everything(self) -> bool:
        return self._urls("", self.pattern) == ["/*"] or bool(_CATCH_ALL.fullmatch(self.pattern))

    def _urls(self, base: str, pattern: str) -> list[str]:
        return self.syntax._replace(drops_last_slash=True).urls([base], pattern)

    @property
    def identity(self) -> Identity:
        return self.site.unit.path, self.url, "page"

    def matcher(self) -> re.Pattern[str]:
        """A pattern for the paths that it serves, written without its base and without a slash at the end."""
        parts = []
        for segment in filter(None, self.pattern.split("/")):
            is_rest = segment.startswith(("*", "[...", "[[...")) or segment.endswith(("*", "+", "*)"))
            choices = (_PARAMETER.split(url[1:]) for url in self._urls("", segment))
            body = ".+" if is_rest else "|".join("[^/]+".join(map(re.escape, literals)) for literals in choices)
            parts.append(f"(?:/(?:{body}))" + "?" * segment.endswith(("?", "*", "]]")))
        return re.compile("".join(parts), re.IGNORECASE)

    def precedence(self) -> tuple[int, ...]:
        """Ranks pages for one URL. Segment by segment, a literal beats a parameter, which beats a wildcard."""
        segments = filter(None, self.pattern.split("/"))
        ranks = (
            0 if "*" in one or "..." in one else 1 if one[0] in ":[" else 2 if ":" in one else 3 for one in segments
        )
        return (*ranks, 4)


class PageTable:
    def __init__(self, code: Code) -> None:
        self._code = code
        self.all: list[Page] = []
        self._known: set[tuple[object, ...]] = set()

    def add(self, pages: Iterable[Page]) -> None:
        """A page that is found twice, as by two calls that are given the same routes, counts once."""
        for page in pages:
            if (key := (page.identity, page.site.line, page.is_redirect, page.name, *page.renders)) not in self._known:
                self._known.add(key)
                self.all.append(page)

    def report(self, findings: Findings) -> None:
        for page in self.all:
            if not page.is_redirect:
                path, line, language = page.site.unit.path, page.site.line, self._code.language
                node = findings.node(
                    page.identity, language=language, path=path, start_line=line, end_line=line, is_test=False
                )
                findings.row("pages", url=page.url, path=path, line=line, page=node)
                for component in page.renders:
                    findings.edge(node, component, "renders", page.site)
                for guard in page.runs:
                    findings.runs(node, guard, page.site)


class BasePath(NamedTuple):
    """Where a router is given the path that it puts before all of its pages."""

    names: str  # a pattern for the plain external names of what makes the router
    selector: str
    role: int = Role.CALL


def under_base_paths(flow: Dataflow, pages: list[Page], settings: Sequence[BasePath]) -> list[Page]:
    """Gives pages the base path of their package, if all routers of that package agree on one."""
    code = flow.code
    bases: dict[str, set[str]] = defaultdict(set)
    for setting in settings if pages else ():
        for site in code.matching(setting.names, setting.role):
            if not code.is_test(site):
                given = flow.select(Term.at(site), setting.selector)
                texts = [text.strip("/") for term in given for text in flow.constants(term)]
                bases[package_folder(code, site.unit.path)].update(texts or [""])
    agreed = {folder: texts.pop() for folder, texts in bases.items() if len(texts) == 1}
    return [page._replace(base=agreed.get(package_folder(code, page.site.unit.path), "")) for page in pages]


def package_folder(code: Code, path: str) -> str:
    """The folder of the `package.json` that a file belongs to, which tells one application from another."""
    manifests = code.evaluator.program.layout.manifests
    return next((folder for folder in folders_above(path) if posixpath.join(folder, "package.json") in manifests), "")
