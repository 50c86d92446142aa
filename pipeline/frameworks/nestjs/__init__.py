"""NestJS's controllers, settings and microservices."""

from collections.abc import Iterator

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, publishes, reads_setting, subscribes
from pipeline.frameworks.machinery.controllers import ControllerMethod, Controllers, annotated_routes, verb_annotations
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.nestjs.applications import SYNTAX, Applications


def _routes(method: ControllerMethod) -> Iterator[tuple[str, str]]:
    controller = method.controller
    applications, flow = controller.scan.shared(Applications), controller.scan.flow
    own = controller.annotations.nearest(method.overrides, "Version")
    versions = [term for _, mark in own for term in mark.arguments()]
    versions = versions or [term for _, mark in method.class_marks for term in flow.select(mark, "0.version")]
    for verb, path in annotated_routes(method):
        yield from ((verb, url) for url in applications.urls(controller.cls, verb, path, versions))


CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=("@nestjs/common",),
    verbs=verb_annotations("{}") | {"All": ANY, "Sse": "GET"},
    prefixes=("Controller",),
    markers=("Controller",),
    paths="0.path 0",
    routes=_routes,
)

FRAMEWORK = Framework(
    packages="@nestjs/",
    rules=Rules(functions={Effect.DEFAULT: "ConfigService.get"}),
    declarations=[
        CONTROLLERS,
        Library("@nestjs/microservices", [publishes("emit send"), subscribes("@EventPattern @MessagePattern")]),
        Library("@nestjs/config", [reads_setting("get getOrThrow")]),
    ],
)
