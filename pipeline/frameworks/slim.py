"""Slim's routes."""

import re

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, receiving_call
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, concatenated, spell_path
from pipeline.frameworks.machinery.php import named_method, whole_chain
from pipeline.frameworks.machinery.route_table import ANY, HTTP_METHODS, Route
from pipeline.resolve.program import Symbol

_ROUTER = (
    r"(Slim\.(App|Slim|Factory\.AppFactory\.create\w*|\w+\.RouteCollectorProxy\w*)|DI\.Bridge\.Slim\.Bridge\.create)"
)
_ROUTES_FILE = re.compile(r"(^|/)routes?[^/]*(/|\.php$)", re.IGNORECASE)

# An optional part, as in `/news[/{year}]`, is kept.
SYNTAX = PathSyntax("slim", lambda path: [re.sub(r"[\[\]]", "", one) for one in brace_paths(path)], concatenated)


def _find(scan: Scan) -> None:
    groups = {
        closure: site
        for site in scan.code.outside_calls(["group"])
        for closure in scan.flow.functions(Term.at(site).argument(1))
    }
    for site in scan.code.outside_calls([*HTTP_METHODS, "any", "map", "group"]):
        call = Term.at(site)
        word, group = call.method_name(), _group_around(site, groups)
        first = int(word == "map")
        paths = [spell_path(text) for text in scan.flow.texts(call.argument(first, "pattern"))]
        is_untyped = not (receiver := call.receiver()) or not scan.flow.external_names(receiver)
        may_be_router = is_untyped and (group or _ROUTES_FILE.search(site.unit.path))
        is_router = scan.flow.calls(call, rf"{_ROUTER}\.\w+")
        if not call.argument(first + 1) or not (is_router or (may_be_router and all(p[:1] in "/[" for p in paths))):
            continue
        added = (link.argument(0) for link in whole_chain(scan, site) if link.method_name() == "add")
        middleware = tuple(filter(None, (named_method(scan, one, "process", "__invoke") for one in added)))
        if word == "group":
            scan.routes.mount(site, group, paths[0])
            for function in middleware:
                scan.routes.use(site, function, site)
            continue
        methods = scan.flow.listed_constants(call.argument(0)) if first else [ANY if word == "any" else word]
        handler = named_method(scan, call.argument(first + 1), "__invoke", "handle")
        for method, path in ((method, path) for method in methods for path in paths):
            scan.routes.add(Route(SYNTAX, group, method.upper(), path, handler, site, middleware))


def _group_around(site: Site, groups: dict[Symbol, Site]) -> Site | None:
    """The innermost group whose closure holds a call."""
    around = [
        group
        for closure, group in groups.items()
        if receiving_call(closure) and group.unit is site.unit
        if site.id < group.id and (site.line, site.col) > (group.line, group.col)
    ]
    return min(around, key=lambda group: group.id, default=None)


FRAMEWORK = Framework(packages="Slim. DI.Bridge.Slim.", find=_find)
