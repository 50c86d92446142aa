"""Pages as a router declares them in; their nodes, rows and `renders` edges out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.identity import Identity
from pipeline.overlays.code import Code, Site
from pipeline.overlays.findings import Findings
from pipeline.overlays.routes.routers import plain_url
from pipeline.resolve.program import Symbol

_PARAMETER = re.compile(r"\{\w+\}")


class Page(NamedTuple):
    pattern: str  # as its framework spells it
    site: Site
    renders: Sequence[Symbol]
    is_redirect: bool = False  # no page, but a link may lead there

    @property
    def url(self) -> str:
        return "/" + plain_url(self.pattern).replace("?", "").strip("/")

    @property
    def identity(self) -> Identity:
        return self.site.unit.path, self.url, "page"

    def matcher(self) -> re.Pattern[str]:
        """Matches the paths that it serves, written without a slash at the end."""
        parts = []
        for segment in filter(None, self.pattern.split("/")):
            is_rest = segment.startswith(("*", "[...", "[[...")) or segment.endswith(("*", "+", "*)"))
            literals = _PARAMETER.split(plain_url(segment).strip("/?"))
            body = ".+" if is_rest else "[^/]+".join(map(re.escape, literals))
            parts.append(f"(?:/{body})" + "?" * segment.endswith(("?", "*", "]]")))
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
