"""Astro: the pages and endpoints in `src/pages`, its middleware, and its redirects."""

import posixpath
import re

from extractors.paths import folders_above
from pipeline.frameworks.machinery.components import link_component_values, top_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.file_routes import (
    BY_METHOD,
    add_endpoint,
    bracket_paths,
    mark_exports,
    with_optional_rest,
)
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.resolve.program import Unit

SYNTAX = PathSyntax("astro", bracket_paths, drops_last_slash=True)
LINKS = Links(r"Astro\.(?:redirect|rewrite)|astro:transitions/client\.navigate")

_MIDDLEWARE = re.compile(r"middleware(?:/index)?")
_LOADED = re.compile(r"content[./]config|actions(?:/index)?")


def _find(scan: Scan) -> None:
    units = scan.code.units
    roots = {posixpath.dirname(path) for path in units if path.rpartition("/")[2].startswith("astro.config.")}
    for path, unit in units.items():
        if path.endswith(".astro"):
            link_component_values(scan, unit)
            source = next((folder for folder in folders_above(path) if f"/{folder}".endswith("/src/pages")), None)
            roots.update([posixpath.dirname(posixpath.dirname(source))] if source else [])
    for root in sorted(roots):
        source = posixpath.join(root, "src/")
        below = {path: unit for path, unit in units.items() if path.startswith(source)}
        _read_application(scan, root, {posixpath.splitext(path[len(source) :])[0]: one for path, one in below.items()})
    if roots:
        LINKS.apply(scan)


def _read_application(scan: Scan, root: str, files: dict[str, Unit]) -> None:
    flow = scan.flow
    middleware = [
        one for name in filter(_MIDDLEWARE.fullmatch, files) for one in exported(flow, files[name], "onRequest")
    ]
    for function in middleware:
        scan.findings.entry_point(function, "middleware")
        scan.routes.use((SYNTAX.framework, root), function, top_of(function.unit))
    for name, unit in files.items():
        if _LOADED.fullmatch(name):
            mark_exports(scan, unit, "convention")
        if not name.startswith("pages/") or "/_" in name:
            continue
        path = name.removeprefix("pages").removesuffix("/index") or "/"
        mark_exports(scan, unit, "convention", "getStaticPaths prerender partial")
        if unit.path.endswith(".astro"):
            shown = [unit.symbols[0], *exported(flow, unit, "getStaticPaths")]
            scan.pages.add([Page(SYNTAX, with_optional_rest(path), top_of(unit), shown, runs=middleware)])
        else:
            add_endpoint(scan, SYNTAX, root, path, unit, BY_METHOD | {"ALL": ANY})


# An application is known by its files, and need not import anything.
FRAMEWORK = Framework(find=_find)
