"""Classes with route annotations in (Spring, ASP.NET, NestJS); a route for each of their actions out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, Flag
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.routes.conventions import MAPPERS, Conventions
from pipeline.frameworks.routes.nest_applications import Applications
from pipeline.frameworks.routes.routers import ANY, Route, Routers
from pipeline.frameworks.routes.syntax import SYNTAXES, spell_path
from pipeline.frameworks.strings import Strings, with_defaults
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found, Instance

_TOKEN = re.compile(r"\[\[|\]\]|\[(controller|action|area)\]", re.IGNORECASE)


class Framework(NamedTuple):
    name: str
    packages: tuple[str, ...]  # how the annotations' external names start
    verbs: dict[str, str]  # an action's annotations; "" for one that lists its methods or leaves them to others
    prefixes: tuple[str, ...]  # a class's annotations that hold a path
    markers: tuple[str, ...]  # a controller has one of these itself; without any, each class with a route is one
    path_keywords: tuple[str, ...]
    others: tuple[str, ...] = ()
    templates: bool = False  # paths have `[tokens]`, may be absolute, and make every public method an action


def _verbs(spelling: str, words: str = "Get Post Put Patch Delete Head Options") -> dict[str, str]:
    return {spelling.format(word): word.upper() for word in words.split()}


FRAMEWORKS = {
    "java": Framework(
        "spring",
        ("org.springframework.",),
        _verbs("{}Mapping") | _verbs("{}Exchange") | {"RequestMapping": "", "HttpExchange": ""},
        ("RequestMapping", "HttpExchange"),
        ("RestController", "Controller", "RepositoryRestController", "BasePathAwareController"),
        ("value", "path", "url"),
    ),
    "csharp": Framework(
        "aspnet",
        ("",),  # `using` names whole namespaces, so an attribute's own is seldom known
        _verbs("Http{}") | {"Route": "", "AcceptVerbs": ""},
        ("Route", "RoutePrefix"),
        (),
        ("template", "Route"),
        ("Area", "ActionName", "NonAction", "NonController", "ApiController"),
        templates=True,
    ),
    "typescript": Framework(
        "nestjs",
        ("@nestjs/common",),
        _verbs("{}") | {"All": ANY, "Sse": "GET"},
        ("Controller",),
        ("Controller",),
        (),
        ("Version",),
    ),
}

Annotations = list[tuple[str, Term]]


def read_controllers(code: Code, routers: Routers) -> None:
    framework = FRAMEWORKS.get(code.language)
    telling = (*framework.verbs, *framework.prefixes, *MAPPERS) if framework else ()
    if framework and any(
        name.startswith(framework.packages) and _simple(name) in telling for name in code.external_names
    ):
        routers.routes += _Controllers(code, framework).routes()


def _simple(external_name: str) -> str:
    return external_name.rpartition(".")[2].removesuffix("Attribute")


class _Controllers:
    def __init__(self, code: Code, framework: Framework) -> None:
        self.code, self.framework = code, framework
        self.tracer = Tracer(code)
        self.strings = Strings(self.tracer)
        self.applications = Applications(self.strings)
        self.conventions = Conventions(self.strings)
        self._known = {*framework.verbs, *framework.prefixes, *framework.markers, *framework.others}
        self._annotated: dict[Symbol, Annotations] = {}

    def routes(self) -> Iterator[Route]:
        for unit in self.code.units.values():
            for cls in unit.symbols:
                if cls.kind in ("class", "record") and cls.whole is cls and self._is_controller(cls):
                    yield from self._of_controller(cls)

    def _is_controller(self, cls: Symbol) -> bool:
        if self.framework.markers:
            return bool(self._nearest([cls], *self.framework.markers))
        if cls.definition.flags & Flag.ABSTRACT or cls.definition.type_parameters:
            return False
        outside = self.code.evaluator.ancestry.bases_outside(cls)
        names = [cls.definition.name, *(base.name for base in outside if not isinstance(base, Instance))]
        lineage = self._lineage(cls)
        is_one = any(name.endswith(("Controller", "ControllerBase")) for name in names)
        if outside and not is_one:  # a library's base class may be a controller under any name
            methods = (overrides[0] for overrides in _actions(lineage))
            is_one = any(self.framework.verbs.get(name) for one in methods for name, _ in self._annotations(one))
        return bool(is_one or self._nearest(lineage, "ApiController")) and not self._nearest(lineage, "NonController")

    def _lineage(self, cls: Symbol) -> list[Symbol]:
        ancestors = (found.cls for found in self.code.evaluator.ancestry.ancestors(cls) if type(found) is Instance)
        return [part for found in ancestors if not found.unit.is_stub for part in (found, *found.parts)]

    def _of_controller(self, cls: Symbol) -> Iterator[Route]:
        framework, lineage = self.framework, self._lineage(cls)
        marks = self._nearest(lineage, *framework.prefixes)
        prefixes: list[str | None] = [path for _, mark in marks for path in self._paths(mark) or [""]]
        allowed = [method for name, mark in marks for method in self._methods(name, mark)]
        operations = self._operations if self._has_generated_interface(cls) else {}
        for overrides in _actions(lineage):
            handler, found = overrides[0], self._nearest(overrides, *framework.verbs)
            if framework.templates and (not _is_action(handler) or self._nearest(overrides, "NonAction")):
                continue
            if not found and _is_action(handler) and (operation := operations.get(_bare(handler.definition.name))):
                urls = [f"{prefix}/{operation[1]}" for prefix in prefixes or [""]]
                yield from (Route(framework.name, None, operation[0], url, handler, _site(handler, [])) for url in urls)
            if not found and (not framework.templates or " override " in f" {handler.definition.signature}"):
                continue
            site = _site(handler, found)
            for (method, path), prefix in product(self._mappings(found, allowed), prefixes or [None]):
                if not framework.templates:
                    versions = [mark for _, mark in self._nearest(overrides, "Version")]
                    whole = SYNTAXES[framework.name].join(prefix or "", path or "")
                    urls = self.applications.urls(cls, method, whole, [mark for _, mark in marks], versions)
                elif prefix is None and path is None:
                    templates = self.conventions.templates(cls, handler, in_area=bool(self._nearest(lineage, "Area")))
                    urls = [self._filled("", template, lineage, overrides) for template in templates]
                else:
                    urls = [self._filled(prefix or "", path or "", lineage, overrides)]
                yield from (Route(framework.name, None, method, url, handler, site) for url in urls)

    def _has_generated_interface(self, cls: Symbol) -> bool:
        """The build makes `PetsApi` from an OpenAPI description, with a mapped method for each operation."""
        outside = self.code.evaluator.ancestry.bases_outside(cls) if self.framework.name == "spring" else []
        return any(outside_name(base).endswith("Api") for base in outside)

    @cached_property
    def _operations(self) -> dict[str, tuple[str, str]]:
        """Method and path by `operationId`, for the ids that stand for only one."""
        endpoints = defaultdict(set)
        for facts in self.code.outlines.values():
            for one in facts.definitions if facts.format == "openapi" else ():
                if one.kind == "endpoint" and one.signature:
                    endpoints[_bare(one.signature)].add(one.symbol.partition(" ")[::2])
        return {name: found.pop() for name, found in endpoints.items() if len(found) == 1}

    def _mappings(self, found: Annotations, allowed: list[str]) -> list[tuple[str, str | None]]:
        """Methods and paths. An annotation with only a path takes the methods of those with only a method."""
        read = [(self._methods(name, mark), self._paths(mark, name)) for name, mark in found]
        loose = [method for methods, paths in read if not paths for method in methods]
        pairs: list[tuple[str, str | None]] = [
            (method, path)
            for methods, paths in read
            for method in methods or loose or allowed or [ANY]
            for path in paths
        ]
        if all(methods or not paths for methods, paths in read):
            pairs += [(method, None) for method in loose or ([] if pairs else allowed or [ANY])]
        return pairs

    def _filled(self, prefix: str, path: str, lineage: list[Symbol], overrides: list[Symbol]) -> str:
        def given(symbols: list[Symbol], name: str) -> str:
            return next((text for _, mark in self._nearest(symbols, name) for text in self._paths(mark)), "")

        tokens = {
            "controller": lineage[0].definition.name.removesuffix("Controller"),
            "action": given(overrides, "ActionName") or overrides[0].definition.name.removesuffix("Async"),
            "area": given(lineage, "Area"),
        }
        whole = path if path.startswith(("/", "~/")) else "/".join(filter(None, (prefix, path)))
        return _TOKEN.sub(lambda token: tokens[token[1].lower()] if token[1] else token[0][0], whole.removeprefix("~"))

    # Annotations

    def _nearest(self, symbols: list[Symbol], *names: str) -> Annotations:
        """Those of the first symbol that has any of these."""
        found = ([pair for pair in self._annotations(symbol) if pair[0] in names] for symbol in symbols)
        return next(filter(None, found), [])

    def _annotations(self, symbol: Symbol) -> Annotations:
        if symbol not in self._annotated:
            found = self._annotated[symbol] = []  # listed first, as annotations may annotate each other
            for written in symbol.definition.decorators:
                for mark in self.tracer.origins(Term(symbol.unit, written)):
                    names = [name for name in self.tracer.api(mark) if name.startswith(self.framework.packages)]
                    found += [(name, mark) for name in map(_simple, names) if name in self._known]
                    if not names and (composed := self._own_annotation(mark)):
                        found += list(self._annotations(composed))
        return self._annotated[symbol]

    def _own_annotation(self, mark: Term) -> Symbol | None:
        denoted = (
            self.code.evaluator.denote(mark.unit, mark.expression[1]) if type(mark.expression) is ex.Call else None
        )
        return denoted.symbols[0] if type(denoted) is Found and denoted.symbols[0].kind in CLASS_KINDS else None

    def _paths(self, mark: Term, name: str = "") -> list[str]:
        given = mark.argument(None if name == "AcceptVerbs" else 0, *self.framework.path_keywords)
        if any(type(origin.expression) is ex.Defined for origin in self.tracer.origins(given)):  # an object of options
            terms = self.tracer.field(given, "path")
        else:
            terms = [given] if given else []
        items = [item for term in terms for item in self.strings.items(term)]
        return [spell_path(with_defaults(text)) for item in items for text in self.strings.fold(item)]

    def _methods(self, name: str, mark: Term) -> list[str]:
        if verb := self.framework.verbs.get(name):
            return [verb]
        items = mark.arguments() if name == "AcceptVerbs" else self.strings.items(mark.argument(None, "method"))
        spelled = (text for item in items for text in self.strings.constants(item) or self.tracer.external(item))
        return [text.rpartition(".")[2].upper() for text in spelled]


def _actions(lineage: list[Symbol]) -> Iterator[list[Symbol]]:
    """Each method of a class, followed by those that it overrides."""
    groups: dict[tuple[str, int], list[list[Symbol]]] = {}
    for cls in lineage:
        for method in (entry for entries in (cls.names or {}).values() for entry in entries):
            if type(method) is Symbol and method.kind == "method":
                overloads = groups.setdefault((method.definition.name, len(method.definition.parameters)), [])
                below = [group for group in overloads if group[-1].parent and group[-1].parent.whole is not cls.whole]
                below.sort(key=lambda group: group[0].definition.variant != method.definition.variant)
                if below:
                    below[0].append(method)
                else:
                    overloads.append([method])
    return (group for overloads in groups.values() for group in overloads)


def _bare(name: str) -> str:
    """Generators spell `list_pets` as `listPets`."""
    return re.sub(r"[\W_]", "", name).lower()


def _is_action(method: Symbol) -> bool:
    definition = method.definition
    is_callable = definition.visibility == "public" and not definition.flags & (Flag.STATIC | Flag.ABSTRACT)
    return is_callable and definition.name != "Dispose"


def _site(handler: Symbol, found: Annotations) -> Site:
    """The annotation, where the handler has it itself."""
    for _, mark in found:
        if mark.unit is handler.unit and mark.id in handler.definition.decorators and type(mark.expression) is ex.Call:
            return Site(mark.unit, mark.id, handler, *mark.expression[5:])
    return Site(handler.unit, 0, handler, handler.definition.start_line, 1)
