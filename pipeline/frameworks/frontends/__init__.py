"""A program in; the HTTP requests that it makes, its pages, and the links between them out."""

from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.frontends.api_calls import find_api_calls
from pipeline.frameworks.frontends.base_paths import under_base_paths
from pipeline.frameworks.frontends.navigation import find_links
from pipeline.frameworks.frontends.nextjs import next_pages
from pipeline.frameworks.frontends.pages import report_pages
from pipeline.frameworks.frontends.react_router import ReactRouter
from pipeline.frameworks.frontends.tanstack_router import tanstack_pages
from pipeline.frameworks.frontends.tracing import ComponentTracer


def find_frontends(code: Code, findings: Findings) -> None:
    tracer = ComponentTracer(code)
    find_api_calls(tracer, findings)
    if code.language != "typescript":
        return
    declared = under_base_paths(tracer, [*ReactRouter(tracer).pages(), *tanstack_pages(tracer)])
    if pages := [*next_pages(tracer), *declared]:
        report_pages(pages, code, findings)
        find_links(tracer, pages, findings)
