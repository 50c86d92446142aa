"""What Spring runs around a controller's method: filters, interceptors, advice and the controller's own hooks."""

from pipeline.frameworks.machinery.annotations import marked
from pipeline.frameworks.machinery.classes import declared_members, lineage_members
from pipeline.frameworks.machinery.controllers import ControllerMethod
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import are_deployed_together, declared_type, is_test_code
from pipeline.frameworks.spring.beans import CONTAINER
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import type_name

_HOOKS = "ExceptionHandler ModelAttribute InitBinder"
_FILTERS = (
    r"(javax|jakarta)\.servlet\.(http\.Http)?Filter|org\.springframework\.(web|security|http)\.[\w.]+\."
    r"(\w*Filter(Bean)?|\w*HandlerInterceptor(Adapter)?|HandlerMethod\w+|HandlerExceptionResolver|\w+BodyAdvice\w*"
    r"|Web(Mvc|Flux|Security)Configurer(Adapter)?|ResponseEntityExceptionHandler|AuthenticationEntryPoint"
    r"|AccessDeniedHandler|UserDetailsService|AuthenticationProvider)"
)
_FILTER_BEANS = frozenset(
    {"SecurityFilterChain", "SecurityWebFilterChain", "FilterRegistrationBean", "WebMvcConfigurer"}
)


def around(method: ControllerMethod, verb: str, url: str) -> list[Symbol]:
    """The patterns that limit a filter to some URLs are not read, so it counts for every route of its application."""
    return method.controller.scan.shared(_Middleware).of(method.controller.cls)


class _Middleware:
    def __init__(self, scan: Scan) -> None:
        self._code = code = scan.code
        self._hooks = {site.enclosing for site in marked(scan, _HOOKS)}
        self._found: dict[Symbol, list[Symbol]] = {}
        beans = set(CONTAINER.classes(scan))
        advice = (site.enclosing for site in marked(scan, "ControllerAdvice RestControllerAdvice"))
        factories = (site.enclosing for site in marked(scan, "Bean"))
        everywhere = [
            *(cls for cls in subclasses_of(scan, _FILTERS) if cls in beans or self._is_constructed(cls)),
            *(one for one in factories if type_name(declared_type(code, one)) in _FILTER_BEANS),
            *(one for cls in advice for one in self._with_hooks(cls)),
        ]
        self._everywhere = [one for one in everywhere if not is_test_code(code, one)]

    def of(self, controller: Symbol) -> list[Symbol]:
        if controller not in self._found:
            near = (one for one in self._everywhere if are_deployed_together(self._code, one, controller))
            self._found[controller] = [*self._with_hooks(controller), *near]
        return self._found[controller]

    def _with_hooks(self, cls: Symbol) -> list[Symbol]:
        methods = lineage_members(self._code, cls, "method")
        return [cls, *(one for one in methods if one in self._hooks)]

    def _is_constructed(self, cls: Symbol) -> bool:
        return any(self._code.callers(one) for one in (cls, *declared_members(cls, "constructor")))
