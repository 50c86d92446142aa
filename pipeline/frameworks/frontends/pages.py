"""Pages as a router declares them in; their nodes, rows and `renders` edges out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.routes.syntax import Reader, Syntax, react_router_paths
from pipeline.identity import Identity
from pipeline.resolve.program import Symbol

_PARAMETER = re.compile(r"\{[^{}]+\}")


class Page(NamedTuple):
    pattern: str  # as its framework spells it
    site: Site
    renders: Sequence[Symbol]
    is_redirect: bool = False  # no page, but a link may lead there
    read: Reader = react_router_paths
    base: str = ""  # what the router puts before the URL of each page and link

    @property
    def url(self) -> str:
        return self._urls(self.base, self.pattern)[0]

    @property
    def matches_everything(self) -> bool:
        return self._urls("", self.pattern) == ["/*"]

    def _urls(self, base: str, pattern: str) -> list[str]:
        return Syntax(self.read, drops_last_slash=True).urls([base], pattern)

    @property
    def identity(self) -> Identity:
        return self.site.unit.path, self.url, "page"

    def matcher(self) -> re.Pattern[str]:
        """Matches the paths that it serves, written without its base and without a slash at the end."""
        parts = []
        for segment in filter(None, self.pattern.split("/")):
            is_rest = segment.startswith(("*", "[...", "[[...")) or segment.endswith(("*", "+", "*)"))
            choices = (_PARAMETER.split(url[1:]) for url in self._urls("", segment))
            body = ".+" if is_rest else "|".join("[^/]+".join(map(re.escape, literals)) for literals in choices)
            parts.append(f"(?:/(?:{body}))" + "?" * segment.endswith(("?", "*", "]]")))
        return re.compile("".join(parts), re.IGNORECASE)

    def precedence(self) -> tuple[int, ...]:
        """Segment by segment, a literal beats a parameter, which beats a wildcard."""
        segments = filter(None, self.pattern.split("/"))
        ranks = (
            0 if "*" in one or "..." in one else 1 if one[0] in ":[" else 2 if ":" in one else 3 for one in segments
        )
        return (*ranks, 4)


def report_pages(pages: Sequence[Page], code: Code, findings: Findings) -> None:
    for page in pages:
        if not page.is_redirect:
            path, line = page.site.unit.path, page.site.line
            node = findings.node(
                page.identity, language=code.language, path=path, start_line=line, end_line=line, is_test=False
            )
            findings.row("pages", url=page.url, path=path, line=line, page=node)
            for component in page.renders:
                findings.edge(node, component, "renders", page.site)
