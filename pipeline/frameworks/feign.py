"""Feign and Retrofit: HTTP clients that are declared as interfaces. Their methods are API calls, and not routes."""

from extractors.facts import Role
from pipeline.frameworks.machinery.annotations import mark_at, marked
from pipeline.frameworks.machinery.built_requests import VERBS
from pipeline.frameworks.machinery.controllers import Controllers
from pipeline.frameworks.machinery.declared_clients import first_known, report_client, report_declared
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, with_slash
from pipeline.frameworks.spring.controllers import CONTROLLERS

_SETTINGS = ("url", "path", "name value 0")

RETROFIT = Controllers(
    syntax=PathSyntax("retrofit", brace_paths),
    packages=("retrofit2.",),
    verbs={verb: verb for verb in VERBS.upper().split()},
    prefixes=(),
    paths="value 0",
)


def _find(scan: Scan) -> None:
    for site in marked(scan, "FeignClient"):
        if mark := mark_at(site):
            url, path, name = (first_known(scan, CONTROLLERS, scan.flow.select(mark, key)) for key in _SETTINGS)
            url = url or (name if "//" in name else "")  # a service's name may be written as a URL
            report_client(scan, CONTROLLERS, site.enclosing, with_slash(url, path), "" if url else name.lower())
    for site in marked(scan, "RequestLine"):
        mark = mark_at(site)
        verb, _, path = first_known(scan, RETROFIT, scan.flow.select(mark, "value 0") if mark else ()).partition(" ")
        report_declared(scan, site.enclosing, verb, path.strip().partition(" ")[0])
    methods = (site.enclosing for site in scan.code.matching(r"retrofit2\.http\.[A-Z]+", Role.DECORATOR))
    for interface in dict.fromkeys(method.parent for method in methods if method.parent):
        report_client(scan, RETROFIT, interface)


FRAMEWORK = Framework(
    packages="feign org.springframework.cloud.openfeign org.springframework.cloud.netflix.feign retrofit2", find=_find
)
