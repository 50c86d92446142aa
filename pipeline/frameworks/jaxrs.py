"""Jakarta REST (JAX-RS) as Jersey, RESTEasy and Quarkus implement it, with its clients and CDI's beans."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec import structs

from extractors.facts import Flag, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.frameworks.machinery.annotations import Annotations, marked
from pipeline.frameworks.machinery.beans import Container, Events
from pipeline.frameworks.machinery.built_requests import VERBS, BuiltRequests
from pipeline.frameworks.machinery.controllers import Controller, ControllerMethod, Controllers, annotated_routes
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.declared_clients import report_client
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, nested
from pipeline.frameworks.machinery.types import are_deployed_together, declared_type, is_test_code, own_classes
from pipeline.resolve.program import Symbol

_PACKAGES = ("jakarta.ws.rs.", "javax.ws.rs.")
_METHODS = {verb: verb for verb in VERBS.upper().split()}
_PROVIDERS = r"(jakarta|javax)\.ws\.rs\.\w+\.(Container\w+Filter|ExceptionMapper|\w+Interceptor|MessageBody\w+)"


class _Resources:
    """What lies between the root of a server and a resource's own path."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._annotations = scan, Annotations(scan.flow, _PACKAGES)
        self._applications = [site.enclosing for site in marked(scan, "ApplicationPath")]
        self.providers = [cls for cls in subclasses_of(scan, _PROVIDERS) if not is_test_code(scan.code, cls)]
        self.locators: dict[Symbol, list[Symbol]] = defaultdict(list)  # the methods that return each sub-resource
        for site in scan.code.matching(r"(jakarta|javax)\.ws\.rs\.Path", Role.DECORATOR):
            if (method := site.enclosing).kind == "method" and not self._annotations.nearest([method], *_METHODS):
                for cls in own_classes(declared_type(scan.code, method))[:1]:
                    self.locators[cls].append(method)

    def root(self, cls: Symbol) -> str:
        """The `@ApplicationPath`, if the applications that may serve the class agree on one."""
        near = (one for one in self._applications if are_deployed_together(self._scan.code, one, cls))
        paths = {self._path(one, "ApplicationPath").removesuffix("*").strip("/") for one in near}
        return paths.pop() if len(paths) == 1 else ""

    def located(self, cls: Symbol) -> list[str]:
        """The paths at which locators return a class."""
        found, pending = [], [(cls, "", {cls})]
        for inner, path, seen in islice(pending, BUDGET.prefixes):  # the list grows meanwhile
            for method in self.locators.get(inner, ()):
                if (outer := method.parent) and outer not in seen:
                    longer = nested(self._path(method, "Path"), path)
                    pending.append((outer, longer, seen | {outer}))
                    found += [nested(self._path(outer, "Path"), longer)] * bool(
                        self._annotations.nearest([outer], "Path")
                    )
        return found

    def _path(self, symbol: Symbol, name: str) -> str:
        reader = Controller(self._scan, CONTROLLERS, self._annotations, symbol)
        return next((path for _, mark in self._annotations.nearest([symbol], name) for path in reader.paths(mark)), "")


def _is_resource(controller: Controller) -> bool:
    is_root = bool(controller.annotations.nearest(controller.lineage, "Path"))
    is_located = controller.cls in controller.scan.shared(_Resources).locators
    return is_located or (is_root and not controller.cls.definition.flags & Flag.ABSTRACT)


def _mappings(method: ControllerMethod) -> list[tuple[str, str]]:
    """A method with a path but no HTTP method only locates a sub-resource."""
    return annotated_routes(method) if any(name in _METHODS for name, _ in method.marks) else []


def _routes(method: ControllerMethod) -> Iterator[tuple[str, str]]:
    resources, cls = method.controller.scan.shared(_Resources), method.controller.cls
    root, found = resources.root(cls), _mappings(method) if method.class_marks else []
    found += [
        (verb, nested(at, path))
        for at in resources.located(cls)
        for verb, path in _mappings(method._replace(class_marks=[]))
    ]
    return ((verb, nested(root, path)) for verb, path in found)


def _around(method: ControllerMethod, verb: str, url: str) -> list[Symbol]:
    scan, cls = method.controller.scan, method.controller.cls
    resources = scan.shared(_Resources)
    providers = (one for one in resources.providers if are_deployed_together(scan.code, one, cls))
    return [cls, *resources.locators.get(cls, ()), *providers]


def _find_clients(scan: Scan) -> None:
    for site in marked(scan, "RegisterRestClient"):
        report_client(scan, structs.replace(CONTROLLERS, routes=_mappings), site.enclosing)


SYNTAX = PathSyntax("jaxrs", brace_paths, nested, drops_last_slash=True)
CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=_PACKAGES,
    verbs=_METHODS | {"Path": ""},
    prefixes=("Path",),
    paths="value 0",
    is_controller=_is_resource,
    routes=_routes,
    middleware=_around,
)
BEANS = Container(
    components="""Path Provider ApplicationPath ApplicationScoped RequestScoped SessionScoped Dependent Singleton Named
        Stateless Stateful MessageDriven Interceptor Startup""",
    factories="",  # CDI's `@Produces` has the name of an annotation of resources
    injectors="EJB",
    triggered={"schedule": "Schedule Scheduled", "hook": "AroundInvoke ServerExceptionMapper", "event": "Incoming"},
)
EVENTS = Events(publishers="fire fireAsync", observers="Observes ObservesAsync")
CLIENT = BuiltRequests(
    origin=r"(jakarta|javax)\.ws\.rs\.client\.|org\.glassfish\.jersey\.test\.", ends=VERBS, urls="target path"
)

FRAMEWORK = Framework(
    packages="jakarta.ws.rs javax.ws.rs jakarta.enterprise javax.enterprise jakarta.ejb javax.ejb",
    declarations=[CONTROLLERS, BEANS, EVENTS, CLIENT],
    find=_find_clients,
)
