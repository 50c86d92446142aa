"""NestJS's controllers, providers, settings, messages and scheduled jobs."""

from collections.abc import Iterator

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, publishes, reads_setting, subscribes
from pipeline.frameworks.machinery.controllers import ControllerMethod, Controllers, annotated_routes, verb_annotations
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.nestjs.applications import SYNTAX, Applications
from pipeline.frameworks.nestjs.enhancers import Enhancers, link_enhancers
from pipeline.frameworks.nestjs.messages import link_events, link_queues
from pipeline.frameworks.nestjs.providers import link_providers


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
    middleware=lambda method, verb, url: method.controller.scan.shared(Enhancers).of_route(method, verb, url),
)


def _find(scan: Scan) -> None:
    for link in (link_providers, link_enhancers, link_events, link_queues):
        link(scan)


FRAMEWORK = Framework(
    packages="@nestjs/",
    rules=Rules(functions={Effect.DEFAULT: "ConfigService.get"}),
    declarations=[
        CONTROLLERS,
        Library("@nestjs/microservices", [publishes("emit send"), subscribes("@EventPattern @MessagePattern")]),
        Library("@nestjs/config", [reads_setting("get getOrThrow")]),
        Registered(r"@nestjs/schedule\.(Cron|Interval|Timeout)", "schedule"),
        Registered(r"@nestjs/websockets\.WebSocketGateway", "gateway", "afterInit|handleConnection|handleDisconnect"),
        Registered(r"@nestjs/websockets\.SubscribeMessage", "gateway"),
        Registered(r"@nestjs/bull(mq)?\.On(Global)?(Queue|Worker)\w+|@nestjs/cqrs\.Saga"),
        CalledMembers(r"@nestjs/common\.NestModule", "configure"),
    ],
    find=_find,
)
