"""The pages and links of TanStack Router's file routes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.machinery.pages import BasePath, Page, package_folder, under_base_paths
from pipeline.frameworks.react.components import components
from pipeline.frameworks.react.redirects import Redirects
from pipeline.frameworks.react_router.pages import SYNTAX
from pipeline.resolve.program import Symbol

_PACKAGE = r"@tanstack/react-router"
_ROOT = ""  # the id of the route around all others
_PATHLESS = re.compile(r"_.*|\(.*\)")  # layouts and groups
_PARAMETER = re.compile(r"\{(-?)\$(\w+)\}|\$(\w*)")


class _Route(NamedTuple):
    site: Site
    content: list[Symbol]
    shown: list[Term]
    loaders: list[Symbol]


def _find_pages(scan: Scan) -> None:
    base_path = BasePath(rf"{_PACKAGE}\.createRouter", "0.basepath")
    scan.pages.add(under_base_paths(scan.flow, list(_pages(scan.flow, scan.shared(Redirects))), [base_path]))


def _pages(flow: Dataflow, redirects: Redirects) -> Iterator[Page]:
    """A route's id gives its URL and the routes around it. A lazy route is declared in two parts with one id."""
    apps: dict[str, dict[str, list[_Route]]] = defaultdict(lambda: defaultdict(list))
    for key, site, options in _declarations(flow):
        content = components(flow, flow.shallow_fields(options, "component", "loader", "beforeLoad"))
        loaders = [one for term in flow.shallow_fields(options, "loader", "beforeLoad") for one in flow.functions(term)]
        route = _Route(site, content, flow.shallow_fields(options, "component"), loaders)
        apps[package_folder(flow.code, site.unit.path)][key].append(route)
    for routes in apps.values():
        for key, parts in routes.items():
            is_layout = key == _ROOT or _PATHLESS.fullmatch(key.rpartition("/")[2]) or f"{key}/" in routes
            if not is_layout:
                steps = key.split("/")
                lineage = ("/".join(steps[:length]) for length in range(len(steps), 0, -1))
                renders = [symbol for above in lineage for part in routes.get(above, ()) for symbol in part.content]
                shown = [term for part in parts for term in part.shown]
                loaders = [one for part in parts for one in part.loaders]
                is_redirect = not shown or redirects.only_redirects(shown, loaders)
                yield Page(SYNTAX, _pattern(key), parts[0].site, renders, is_redirect)


def _declarations(flow: Dataflow) -> Iterator[tuple[str, Site, Term | None]]:
    """Each route's id and options. Those are given to the function that `createFileRoute(id)` returns."""
    for site in flow.code.matching(rf"{_PACKAGE}\.create(?:(?:Lazy)?FileRoute|RootRoute(?:WithContext)?)"):
        call = Term.at(site)
        inner = call.callee()
        if flow.code.is_test(site):
            continue
        if not flow.calls(call, r".*Root.*"):
            keys = flow.constants(inner.argument(0))
            yield from ((key, site, call.argument(0)) for key in keys if key.startswith("/"))
        elif inner.is_call or flow.calls(call, r".*RootRoute"):
            yield _ROOT, site, call.argument(0)


def _pattern(key: str) -> str:
    """`/posts/:id` for `/_layout/posts_/$id`."""
    segments = (segment.removesuffix("_") for segment in key.split("/") if not _PATHLESS.fullmatch(segment))
    return _PARAMETER.sub(_parameter, "/".join(segments)) or "/"


def _parameter(found: re.Match[str]) -> str:
    name = found[2] or found[3]
    return f":{name}{'?' if found[1] else ''}" if name else "*"


FRAMEWORK = Framework(
    packages=_PACKAGE,
    declarations=[
        Links(rf"{_PACKAGE}\.Link", Role.RENDERS, keys="to href"),
        Links(rf"{_PACKAGE}\.Navigate", Role.RENDERS, keys="to href", redirects=True),
        Links(rf"{_PACKAGE}\.(?:useNavigate|useRouter\.navigate|createFileRoute\.useNavigate)", keys="to href"),
        Links(rf"{_PACKAGE}\.redirect", keys="to href", redirects=True),
    ],
    find=_find_pages,
)
