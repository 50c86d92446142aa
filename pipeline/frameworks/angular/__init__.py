"""Angular: the members that it calls, selectors and pipes, the router, and the HTTP client.

A template's use of its own component is resolved like other code; see `extractors/templates/angular.py`.
"""

from collections import defaultdict

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.angular.router import add_pages, link_pages
from pipeline.frameworks.angular.templates import link_templates
from pipeline.frameworks.machinery.conventions import Registered, run_members, subclasses_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.machinery.pages import package_folder
from pipeline.frameworks.machinery.types import is_test_code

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
    _run_interceptors(scan)
    link_templates(scan)
    add_pages(scan)
    scan.later(link_pages)


def _run_interceptors(scan: Scan) -> None:
    """Each request runs the interceptors of its package: functions in `withInterceptors`, and `HttpInterceptor`s."""
    code, flow = scan.code, scan.flow
    calls = map(Term.at, code.matching(r"@angular/common/http\.withInterceptors"))
    found = [flow.definition(item) for call in calls for item in flow.items(call.argument(0))]
    found += [flow.member(cls, "intercept") for cls in subclasses_of(scan, r"@angular/common/http\.HttpInterceptor")]
    by_package = defaultdict(list)
    for interceptor in dict.fromkeys(filter(None, found)):
        scan.findings.entry_point(interceptor, "middleware")
        if not is_test_code(code, interceptor):
            by_package[package_folder(code, interceptor.unit.path)].append(interceptor)
    for site in code.matching(rf"{_CLIENT}\.(?:{VERB}|request)") if by_package else ():
        for interceptor in by_package[package_folder(code, site.unit.path)]:
            scan.findings.runs(site.enclosing, interceptor, site)


FRAMEWORK = Framework(
    packages="@angular/",
    declarations=[
        HttpClient([Request(rf"{_CLIENT}\.{VERB}"), Request(rf"{_CLIENT}\.request", url="1", method="0")]),
        Registered(r"@angular/core\.(?:HostListener|HostBinding|Input|(?:View|Content)Child(?:ren)?)"),
        Links(r"@angular/router\.Router\.(?:navigate|navigateByUrl|createUrlTree|parseUrl)"),
    ],
    find=_find,
)
