"""The routes of Spring MVC and WebFlux."""

import re
from collections import defaultdict

from pipeline.frameworks.machinery.controllers import ControllerMethod, Controllers, annotated_routes, verb_annotations
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, with_slash
from pipeline.frameworks.spring.middleware import around
from pipeline.frameworks.spring.placeholders import interpolated
from pipeline.resolve.ancestry import outside_name


def _joined(prefix: str, path: str) -> str:
    """A method's path takes the place of the `*` that ends its class's."""
    return with_slash(prefix.removesuffix("/*") if path else prefix, path)


def _routes(method: ControllerMethod) -> list[tuple[str, str]]:
    """A method without a mapping may implement an interface such as `PetsApi`, generated from OpenAPI."""
    if method.marks or not method.is_public:
        return annotated_routes(method)
    scan, cls = method.controller.scan, method.controller.cls
    if not any(outside_name(base).endswith("Api") for base in scan.code.evaluator.ancestry.bases_outside(cls)):
        return []
    operation = scan.shared(_operations).get(_normalised(method.handler.definition.name))
    return [(operation[0], f"{prefix}/{operation[1]}") for prefix in method.prefixes() or [""]] if operation else []


def _operations(scan: Scan) -> dict[str, tuple[str, str]]:
    """The HTTP method and path of each OpenAPI `operationId` that stands for only one."""
    endpoints = defaultdict(set)
    for facts in scan.code.outlines.values():
        for one in facts.definitions if facts.format == "openapi" else ():
            if one.kind == "endpoint" and one.signature:
                verb, _, path = one.symbol.partition(" ")
                endpoints[_normalised(one.signature)].add((verb, path))
    return {name: found.pop() for name, found in endpoints.items() if len(found) == 1}


def _normalised(name: str) -> str:
    """The same for `list_pets` and `listPets`, since generators respell an operation's id."""
    return re.sub(r"[\W_]", "", name).lower()


SYNTAX = PathSyntax("spring", brace_paths, _joined)
CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=("org.springframework.",),
    verbs=verb_annotations("{}Mapping") | verb_annotations("{}Exchange") | {"RequestMapping": "", "HttpExchange": ""},
    prefixes=("RequestMapping", "HttpExchange"),
    markers=("RestController", "Controller", "RepositoryRestController", "BasePathAwareController"),
    paths="value path url 0",
    interpolate=interpolated,
    routes=_routes,
    middleware=around,
)
