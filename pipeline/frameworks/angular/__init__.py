"""Angular: the members that it calls, selectors and pipes, the router, and the HTTP client.

A template's use of its own component is resolved like other code; see `extractors/templates/angular.py`.
"""

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.angular.router import add_pages, link_pages
from pipeline.frameworks.angular.templates import link_templates
from pipeline.frameworks.machinery.conventions import Registered, run_members
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.machinery.links import Links

_CLIENT = r"@angular/common/http\.HttpClient"
_CALLED = (
    r"constructor|ng(?:On|Do|After)[A-Z]\w+|ionView(?:Will|Did)\w+|can(?:Activate(?:Child)?|Deactivate|Match|Load)"
    r"|writeValue|registerOn(?:Change|Touched|ValidatorChange)|setDisabledState"
)
# Ordinary words, which count only in a class that implements or extends something of Angular's.
_CALLED_BY_INTERFACE = "resolve|intercept|validate|handleError|transform|updateTitle|preload"


def _find(scan: Scan) -> None:
    code, flow = scan.code, scan.flow
    for site in code.matching(r"@angular/core\.(?:Component|Directive|Injectable|Pipe|NgModule)", Role.DECORATOR):
        cls = site.enclosing
        has_interface = cls.definition.bases or flow.calls(Term.at(site), r".*\.Pipe")
        run_members(scan, cls, f"{_CALLED}|{_CALLED_BY_INTERFACE}" if has_interface else _CALLED, "hook")
    for site in code.matching(r"@angular/common/http\.withInterceptors"):
        for interceptor in filter(None, map(flow.definition, flow.items(Term.at(site).argument(0)))):
            scan.findings.entry_point(interceptor, "middleware")
    link_templates(scan)
    add_pages(scan)
    scan.later(link_pages)


FRAMEWORK = Framework(
    packages="@angular/",
    declarations=[
        HttpClient([Request(rf"{_CLIENT}\.{VERB}"), Request(rf"{_CLIENT}\.request", url="1", method="0")]),
        Registered(r"@angular/core\.(?:HostListener|HostBinding|Input|(?:View|Content)Child(?:ren)?)"),
        Links(r"@angular/router\.Router\.(?:navigate|navigateByUrl|createUrlTree|parseUrl)"),
    ],
    find=_find,
)
