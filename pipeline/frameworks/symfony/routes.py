"""Symfony's routes, from attributes, annotations, YAML, XML and PHP's configurator, under their imports' prefixes."""

import posixpath
import re
from collections import defaultdict
from fnmatch import fnmatchcase
from itertools import product

from extractors.facts import Flag
from extractors.infra.symfony import RouteEntry
from extractors.paths import below, joined
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.classes import all_classes, lineage_members
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, concatenated, parameters, spell_path
from pipeline.frameworks.machinery.php import (
    class_named,
    classes_of,
    full_name,
    listed,
    method_named,
    named_method,
    whole_chain,
)
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.resolve.program import Symbol

SYNTAX = PathSyntax("symfony", parameters(r"\{!?(?P<name>\w+)(?:<.*?>(?=[?}]))?[^{}]*\}"), concatenated)

_ROUTE = re.compile(
    r"(?:Symfony\.Component\.Routing\.\w+|Sensio\.Bundle\.FrameworkExtraBundle\.Configuration)\.Route"
    r"|FOS\.RestBundle\.Controller\.Annotations\.(?:Route|(Get|Post|Put|Patch|Delete|Head|Options))"
)
_METHOD = r"Sensio\.Bundle\.FrameworkExtraBundle\.Configuration\.Method"
_CONFIGURATOR = r"Symfony\.Component\.Routing\.Loader\.Configurator\.RoutingConfigurator\."
_SET_SERVICE = r"Symfony\.Component\.DependencyInjection\.Loader\.Configurator\.[\w.]+\.set"
_EVERY_CONTROLLER = "routing.controllers"

Prefix = tuple[str, str]  # of the paths, and of the names


class _Imports:
    """Tells which prefixes the imports of a file, or of a folder above it, put before its routes."""

    def __init__(self, scan: Scan) -> None:
        outlines = scan.code.outlines.items()
        self.entries = {
            path: [RouteEntry(*row) for row in one.manifest] for path, one in outlines if one.format == "symfony"
        }
        self._imports = [(path, entry) for path, entries in self.entries.items() for entry in entries if entry.resource]
        for site in scan.code.matching(_CONFIGURATOR + "import"):
            given = {link.method_name(): scan.flow.constants(link.argument(0)) for link in whole_chain(scan, site)}
            for resource in given["import"]:
                entry = RouteEntry("".join(given.get("namePrefix", ())), 0, given.get("prefix", []), [], "", resource)
                self._imports.append((site.unit.path, entry))
        self._imports = [(path, _in_bundle(scan, path, entry)) for path, entry in self._imports]
        self._found: dict[str, list[Prefix]] = {}

    def prefixes(self, path: str) -> list[Prefix]:
        if path not in self._found:
            self._found[path] = [("", "")]  # ends a cycle of imports
            covering = [one for one in self._imports if one[0] != path and _covers(one[0], one[1].resource, path)]
            # A later import replaces the routes of the same names, and the narrower import is written later.
            depths = [_depth(importer, entry.resource) for importer, entry in covering]
            deepest = {entry.name: depth for depth, (_, entry) in sorted(zip(depths, covering, strict=True))}
            found = (
                (outer + "/" + own.strip("/") if own.strip("/") else outer, names + entry.name)
                for depth, (importer, entry) in zip(depths, covering, strict=True)
                if depth == deepest[entry.name]
                for (outer, names), own in product(self.prefixes(importer), entry.paths or [""])
            )
            self._found[path] = list(dict.fromkeys(found))[: BUDGET.prefixes] or [("", "")]
        return self._found[path]


def _in_bundle(scan: Scan, importer: str, entry: RouteEntry) -> RouteEntry:
    """Turns an import of `@ShopBundle/a` into one of a path, if the bundle's class is in the repository."""
    name, _, inside = entry.resource.partition("/")
    bundle = class_named(scan, name[1:], importer, is_whole=False) if name.startswith("@") else None
    if bundle is None:
        return entry
    folder = joined(posixpath.dirname(bundle.unit.path), ".." if inside.startswith("config/") else ".", inside)
    return entry._replace(resource=posixpath.relpath(f"/{folder}", f"/{posixpath.dirname(importer)}"))


def _depth(importer: str, resource: str) -> int:
    return 0 if resource == _EVERY_CONTROLLER else joined(posixpath.dirname(importer), resource).count("/")


def _covers(importer: str, resource: str, path: str) -> bool:
    if resource == _EVERY_CONTROLLER:
        return path.endswith(".php") and below(importer.rpartition("config/")[0].rstrip("/"), path) is not None
    if resource.startswith("@"):  # `@ShopBundle/Controller/`, where the folder may be `ShopBundle` or `Acme/ShopBundle`
        bundle, _, inside = resource[1:].partition("/")
        before, found, _ = f"{path}/".partition(f"Bundle/{inside.strip('/')}/")
        return bool(found) and f"{before.replace('/', '')}Bundle".endswith(bundle)
    pattern = joined(posixpath.dirname(importer), resource)
    return below(pattern, path) is not None or fnmatchcase(path, pattern.replace("**/", ""))


def read_routes(scan: Scan) -> None:
    imports = _Imports(scan)
    for cls in scan.shared(all_classes):
        if cls.kind == "class" and not cls.definition.flags & Flag.ABSTRACT:
            _read_controller(scan, cls, imports)
    for path, entries in imports.entries.items():
        for entry in (one for one in entries if not one.resource):
            handler = _controller(scan, entry.controller, path)
            _add(scan, imports.prefixes(path), entry, handler, Place(path, entry.line))
    for site in scan.code.matching(_CONFIGURATOR + "add"):
        call, given = Term.at(site), {link.method_name(): link.argument(0) for link in whole_chain(scan, site)}
        name, methods = "".join(scan.flow.constants(call.argument(0))[:1]), _methods(scan, given.get("methods"))
        entry = RouteEntry(name, site.line, _paths(scan, call.argument(1)), methods, "", "")
        _add(
            scan, imports.prefixes(site.unit.path), entry, named_method(scan, given.get("controller"), "__invoke"), site
        )


def _add(scan: Scan, prefixes: list[Prefix], entry: RouteEntry, handler: Symbol | None, at: Site | Place) -> None:
    """A route in YAML or XML is placed at its handler, since a route belongs to a file of the program."""
    site = at if isinstance(at, Site) else Site.of(handler) if handler else None
    if site is None:
        return
    methods = [one for one in entry.methods if one != "HEAD" or "GET" not in entry.methods] or [ANY]
    for (prefix, names), path, method in product(prefixes, entry.paths, methods):
        url = f"{prefix}/{path.lstrip('/')}" if path else prefix
        scan.routes.add(Route(SYNTAX, None, method, url, handler, site, name=entry.name and names + entry.name))


def _services(scan: Scan) -> dict[str, set[str]]:
    """The classes that each id of a service is given. In YAML and XML, the link to the class is named by the id."""
    found: dict[str, set[str]] = defaultdict(set)
    for outline in scan.code.outlines.values():
        for link in outline.links if outline.format == "symfony" else ():
            found[link.name] |= {key.name.replace(".", "\\") for key in link.keys}
    for site in scan.code.matching(_SET_SERVICE):
        call = Term.at(site)
        for name in scan.flow.constants(call.argument(0, "id")):
            found[name] |= set(map(full_name, classes_of(scan, call.argument(1, "class"))))
    return found


def _controller(scan: Scan, written: str, near: str) -> Symbol | None:
    """Reads `App\\Home::show`, `App\\Home`, a service's `app.home::show`, and the older `AppBundle:Home:show`."""
    owner, *rest = re.split("::?", written)
    if "\\" not in owner and len(named := scan.shared(_services).get(owner, set())) == 1:
        (owner,) = named
    if len(rest) == 2:
        cls = class_named(scan, f"Controller\\{rest[0]}Controller".replace("/", "\\"), near, is_whole=False)
        return method_named(scan, cls, f"{rest[1]}Action")
    return method_named(scan, class_named(scan, owner, near), *(rest or ["__invoke"]))


def _paths(scan: Scan, given: Term | None) -> list[str]:
    """A path, or one for each locale."""
    return [spell_path(text) for one in listed(scan, given) for text in scan.flow.texts(one)]


def _methods(scan: Scan, given: Term | None) -> list[str]:
    """Each is a string or a constant such as `Request::METHOD_GET`."""
    words = (word for one in listed(scan, given) for word in scan.flow.constants(one) or [one.spelled_name()])
    return [word.removeprefix("METHOD_").upper() for word in words if word]


def _declared(scan: Scan, symbol: Symbol) -> list[tuple[Term, RouteEntry]]:
    flow, found = scan.flow, []
    marks = decorators_of(symbol)
    limits = [verb for mark in marks if flow.calls(mark, _METHOD) for verb in _methods(scan, mark.argument(0))]
    for mark in marks:
        for kind in filter(None, map(_ROUTE.fullmatch, flow.callee_names(mark))):
            methods = [kind[1].upper()] if kind[1] else _methods(scan, mark.argument(None, "methods")) or limits
            name = "".join(flow.constants(mark.argument(1, "name"))[:1])
            paths = _paths(scan, mark.argument(0, "path", "value")) or [""]
            found.append((mark, RouteEntry(name, mark.position[0], paths, methods, "", "")))
    return found


def _read_controller(scan: Scan, cls: Symbol, imports: _Imports) -> None:
    """A class's attribute gives defaults to those of its methods. If they have none, it is the route of `__invoke`."""
    methods = {one.definition.name: one for one in reversed(lineage_members(scan.code, cls, "method"))}
    routes = [(method, *route) for method in methods.values() for route in _declared(scan, method)]
    own = _declared(scan, cls)
    shared = own[0][1] if own and routes else RouteEntry("", 0, [""], [], "", "")
    if not routes and "__invoke" in methods:
        routes = [(methods["__invoke"], *route) for route in own]
    for method, mark, entry in routes:
        whole = entry._replace(
            name=shared.name + (entry.name or _default_name(cls, method)),
            paths=[prefix + path for prefix, path in product(shared.paths, entry.paths)],
            methods=list(dict.fromkeys([*shared.methods, *entry.methods])),
        )
        _add(scan, imports.prefixes(cls.unit.path), whole, method, Site(mark.unit, mark.id, method, *mark.position))


def _default_name(cls: Symbol, method: Symbol) -> str:
    name = f"{cls.definition.namespace}_{cls.definition.name}_{method.definition.name.removesuffix('Action')}"
    return re.sub("(bundle|controller)_", "_", name.replace(".", "_").lower()).replace("__", "_")
