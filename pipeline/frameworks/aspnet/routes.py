"""ASP.NET's routes: minimal APIs, and controllers with attributes or conventional routes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import Flag
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.controllers import (
    Controller,
    ControllerMethod,
    Controllers,
    methods_with_overrides,
    verb_annotations,
)
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import BRACED, DOUBLED, PathSyntax, parameters
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import Callback, Endpoint, Group
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.values import Instance

_TOKEN = re.compile(r"\[\[|\]\]|\[(controller|action|area)\]", re.IGNORECASE)
_CONVENTIONAL_TOKEN = re.compile(r"\{(controller|action|area)\b[^{}]*\}", re.IGNORECASE)
_OPTIONAL_SEGMENT = re.compile(r"/\{(\w+)[^{}]*\?\}")
_MAPS_DEFAULT, _MAPS = "MapDefaultControllerRoute", "MapControllerRoute"


def _is_controller(controller: Controller) -> bool:
    cls, annotations = controller.cls, controller.annotations
    if cls.definition.flags & Flag.ABSTRACT or cls.definition.type_parameters:
        return False
    outside, lineage = controller.scan.code.evaluator.ancestry.bases_outside(cls), controller.lineage
    names = [cls.definition.name, *(base.name for base in outside if not isinstance(base, Instance))]
    is_one = any(name.endswith(("Controller", "ControllerBase")) for name in names)
    if outside and not is_one:  # a library's base class may be a controller under any name
        methods = (overrides[0] for overrides in methods_with_overrides(lineage))
        is_one = any(controller.style.verbs.get(name) for method in methods for name, _ in annotations.of(method))
    is_marked = bool(annotations.nearest(lineage, "ApiController"))
    return (is_one or is_marked) and not annotations.nearest(lineage, "NonController")


def _action_routes(method: ControllerMethod) -> Iterator[tuple[str, str]]:
    """Every public method is an action. One without a path of its own is served by the conventional routes."""
    definition, annotations = method.handler.definition, method.controller.annotations
    if not method.is_public or definition.name == "Dispose" or annotations.nearest(method.overrides, "NonAction"):
        return
    if not method.marks and " override " in f" {definition.signature}":
        return
    for verb, prefix, path in method.mappings():
        paths = _conventional_templates(method) if prefix is None and path is None else [path or ""]
        yield from ((verb, _filled(method, prefix or "", one)) for one in paths)


def _filled(method: ControllerMethod, prefix: str, path: str) -> str:
    """Joins a prefix and a path, unless the path is absolute, and fills in `[controller]`, `[action]` and `[area]`."""
    controller = method.controller

    def given(symbols: list[Symbol], name: str) -> str:
        marks = controller.annotations.nearest(symbols, name)
        return next((text for _, mark in marks for text in controller.paths(mark)), "")

    tokens = {
        "controller": controller.cls.definition.name.removesuffix("Controller"),
        "action": given(method.overrides, "ActionName") or method.handler.definition.name.removesuffix("Async"),
        "area": given(controller.lineage, "Area"),
    }
    url = path if path.startswith(("/", "~/")) else "/".join(filter(None, (prefix, path)))
    return _TOKEN.sub(lambda token: tokens[token[1].lower()] if token[1] else token[0][0], url.removeprefix("~"))


def _conventional_templates(method: ControllerMethod) -> list[str]:
    """The conventional routes of the controller's project. An optional segment stays only if the action takes it."""
    controller = method.controller
    taken = {one.name.lower() for one in method.handler.definition.parameters}
    in_area = bool(controller.annotations.nearest(controller.lineage, "Area"))
    templates = controller.scan.shared(_templates_by_project).get(controller.cls.unit.module, ())
    return [
        _OPTIONAL_SEGMENT.sub(lambda segment: segment[0] if segment[1].lower() in taken else "", template)
        for template in dict.fromkeys(templates)
        if ("[area]" in template) == in_area
    ]


def _templates_by_project(scan: Scan) -> dict[Module, list[str]]:
    found = defaultdict(list)
    for name in (_MAPS_DEFAULT, _MAPS):
        for call in map(Term.at, scan.code.named([name])):
            if call.is_call and not scan.flow.own_callees(call):
                written = scan.flow.constants(call.argument(1, "pattern"))
                for pattern in ["{controller}/{action}/{id?}"] if name == _MAPS_DEFAULT else written:
                    template = _CONVENTIONAL_TOKEN.sub(lambda token: f"[{token[1].lower()}]", pattern)
                    if "[controller]" in template and "[action]" in template:
                        found[call.unit.module].append(template)
    return found


SYNTAX = PathSyntax("aspnet", parameters(rf"^~(?=/)|{DOUBLED}|{BRACED}"))
CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=("",),  # `using` imports whole namespaces, so an attribute's own is seldom known
    verbs=verb_annotations("Http{}") | {"Route": "", "AcceptVerbs": ""},
    prefixes=("Route", "RoutePrefix"),
    paths="template Route 0",
    paths_by_name={"AcceptVerbs": "Route"},
    methods_by_name={"AcceptVerbs": "0:"},
    signs=(_MAPS_DEFAULT, _MAPS),
    is_controller=_is_controller,
    routes=_action_routes,
)
MINIMAL_APIS = RouterApi(
    syntax=SYNTAX,
    types=r"(Microsoft\.AspNetCore\.\w+\.)?(WebApplication|IEndpointRouteBuilder|RouteGroupBuilder|IApplicationBuilder)",
    methods=[
        Endpoint("MapGet MapPost MapPut MapPatch MapDelete", path="pattern 0", handler="handler -1"),
        Endpoint("MapMethods", path="pattern 0", handler="handler -1", methods="httpMethods 1", default=ANY),
        Group("MapGroup", prefix="prefix 0"),
        Callback("UseEndpoints", function="0"),
    ],
    chains="*",
)
