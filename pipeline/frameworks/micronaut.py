"""Micronaut's controllers, clients, beans and events."""

from pipeline.frameworks.machinery.annotations import mark_at, marked
from pipeline.frameworks.machinery.beans import Container, Events
from pipeline.frameworks.machinery.built_requests import VERBS
from pipeline.frameworks.machinery.controllers import ControllerMethod, Controllers, verb_annotations
from pipeline.frameworks.machinery.declared_clients import first_known, report_client
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request
from pipeline.frameworks.machinery.path_syntax import BRACED, PathSyntax, nested, parameters
from pipeline.frameworks.machinery.types import are_deployed_together, is_test_code
from pipeline.frameworks.spring.placeholders import interpolated
from pipeline.resolve.program import Symbol

_read = parameters(rf"\{{[?&#][^{{}}]*\}}|{BRACED}")


def _uri_template(path: str) -> list[str]:
    """`{/id}` and `{.format}` bring their separator, and `{?page}` is no part of the path."""
    return _read(path.replace("{/", "/{").replace("{.", ".{").replace("{+", "{"))


def _filters(scan: Scan) -> list[Symbol]:
    found = (site.enclosing for site in marked(scan, "Filter ServerFilter Error"))
    return [one for one in found if not is_test_code(scan.code, one)]


def _around(method: ControllerMethod, verb: str, url: str) -> list[Symbol]:
    scan, cls = method.controller.scan, method.controller.cls
    return [cls, *(one for one in scan.shared(_filters) if are_deployed_together(scan.code, one, cls))]


def _find(scan: Scan) -> None:
    for site in marked(scan, "RequestFilter ResponseFilter"):
        scan.findings.entry_point(site.enclosing, "middleware")
        scan.findings.runs(site.enclosing.parent or site.enclosing, site.enclosing, site)
    for site in marked(scan, "Client"):
        if site.enclosing.kind in ("interface", "class") and (mark := mark_at(site)):
            target, path = (
                first_known(scan, CONTROLLERS, scan.flow.select(mark, key)) for key in ("value id 0", "path")
            )
            base, service = (target, "") if "/" in target else ("", target)
            report_client(scan, CONTROLLERS, site.enclosing, nested(base, path), service)


SYNTAX = PathSyntax("micronaut", _uri_template, nested, drops_last_slash=True)
CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=("io.micronaut.http.annotation.",),
    verbs=verb_annotations("{}"),
    prefixes=("Controller",),
    markers=("Controller",),
    paths="value uri uris 0",
    interpolate=interpolated,
    middleware=_around,
)

FRAMEWORK = Framework(
    packages="io.micronaut",
    declarations=[
        CONTROLLERS,
        Container(
            components="Controller Singleton Prototype Context Factory Filter ServerFilter ConfigurationProperties",
            factories="Bean Singleton Prototype",
            triggered={"schedule": "Scheduled", "hook": "Error", "event": "Topic Queue"},
        ),
        Events(
            publishers="publishEvent publishEventAsync",
            annotations="EventListener TransactionalEventListener",
            interface=r"io\.micronaut\.[\w.]+\.ApplicationEventListener",
        ),
        HttpClient(
            [
                Request(rf"io\.micronaut\.http\.HttpRequest\.({VERBS.upper().replace(' ', '|')})"),
                Request(r"io\.micronaut\.http\.client\.[\w.]+\.(?:retrieve|exchange)", url="/"),
            ]
        ),
    ],
    find=_find,
)
