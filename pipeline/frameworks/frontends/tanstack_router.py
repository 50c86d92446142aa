"""A program in; the pages that its route files declare to TanStack Router out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors import expressions as ex
from pipeline.frameworks.code import Site
from pipeline.frameworks.frontends.components import components
from pipeline.frameworks.frontends.nextjs import package_folder
from pipeline.frameworks.frontends.pages import Page
from pipeline.frameworks.frontends.redirects import Redirects
from pipeline.frameworks.frontends.tracing import ComponentTracer
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol

PACKAGE = r"@tanstack/react-router"
_ROOT = ""  # the id of the route around all others
_PATHLESS = re.compile(r"_.*|\(.*\)")  # layouts and groups
_PARAMETER = re.compile(r"\{(-?)\$(\w+)\}|\$(\w*)")


class _Route(NamedTuple):
    site: Site
    content: list[Symbol]
    shown: list[Term]
    loaders: list[Symbol]


def tanstack_pages(tracer: ComponentTracer) -> Iterator[Page]:
    if not tracer.code.mentions(PACKAGE):
        return
    apps: dict[str, dict[str, list[_Route]]] = defaultdict(lambda: defaultdict(list))
    for key, site, options in _declarations(tracer):
        content = components(tracer, tracer.members(options, "component", "loader", "beforeLoad"))
        loaders = [one for term in tracer.members(options, "loader", "beforeLoad") for one in tracer.functions(term)]
        route = _Route(site, content, tracer.members(options, "component"), loaders)
        apps[package_folder(tracer.code, site.unit.path)][key].append(route)
    redirects = Redirects(tracer)
    for routes in apps.values():
        for key, parts in routes.items():
            is_layout = key == _ROOT or _PATHLESS.fullmatch(key.rpartition("/")[2]) or f"{key}/" in routes
            if not is_layout:
                steps = key.split("/")
                lineage = ("/".join(steps[:length]) for length in range(len(steps), 0, -1))
                renders = [symbol for above in lineage for part in routes.get(above, ()) for symbol in part.content]
                shown = [term for part in parts for term in part.shown]
                is_redirect = not shown or redirects.is_all(shown, [one for part in parts for one in part.loaders])
                yield Page(_pattern(key), parts[0].site, renders, is_redirect)


def _declarations(tracer: ComponentTracer) -> Iterator[tuple[str, Site, Term | None]]:
    """Each route's id and options. Those are given to the function that `createFileRoute(id)` returns."""
    strings = Strings(tracer)
    for site in tracer.reaching(rf"{PACKAGE}\.create(?:(?:Lazy)?FileRoute|RootRoute(?:WithContext)?)"):
        call = Term.at(site)
        inner = call.part(call.expression[1])
        if tracer.is_test(site):
            continue
        if not tracer.reaches(call, r".*Root.*"):
            keys = strings.constants(inner.argument(0))
            yield from ((key, site, call.argument(0)) for key in keys if key.startswith("/"))
        elif type(inner.expression) is ex.Call or tracer.reaches(call, r".*RootRoute"):
            yield _ROOT, site, call.argument(0)


def _pattern(key: str) -> str:
    """`/posts/:id` for `/_layout/posts_/$id`."""
    segments = (segment.removesuffix("_") for segment in key.split("/") if not _PATHLESS.fullmatch(segment))
    return _PARAMETER.sub(_parameter, "/".join(segments)) or "/"


def _parameter(found: re.Match[str]) -> str:
    name = found[2] or found[3]
    return f":{name}{'?' if found[1] else ''}" if name else "*"
