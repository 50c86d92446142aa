"""Finds the routes that are declared by annotations on a controller class and its methods."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from extractors.facts import Flag
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text
from pipeline.frameworks.machinery.annotations import Annotations, Marks, simple_name
from pipeline.frameworks.machinery.classes import lineage
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, spell_path
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.resolve.program import Symbol


def verb_annotations(spelling: str) -> dict[str, str]:
    """An annotation for each HTTP method: `{}Mapping` gives `GetMapping` for `GET`, and so on."""
    words = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
    return {spelling.format(word): word.upper() for word in words}


class Controller(NamedTuple):
    """A class, as the hooks of `Controllers` see it."""

    scan: Scan
    style: "Controllers"
    annotations: Annotations
    cls: Symbol

    @property
    def lineage(self) -> list[Symbol]:
        """The class and then its ancestors in the repository, with their partial declarations."""
        return [part for one in lineage(self.scan.code, self.cls) for part in (one, *one.parts)]

    def paths(self, mark: Term, name: str = "") -> list[str]:
        """The paths that an annotation gives. An object of options without a path gives none."""
        flow, style = self.scan.flow, self.style
        given = flow.select(mark, style.paths_by_name.get(name, style.paths))
        terms = [term for term in given if not any(origin.defined() for origin in flow.origins(term))]
        texts = [text for term in terms for item in flow.items(term) for text in flow.texts(item)]
        return [spell_path(style.interpolate(text) if style.interpolate else text) for text in texts]

    def http_methods(self, mark: Term, name: str) -> list[str]:
        if verb := self.style.verbs.get(name):
            return [verb]
        flow = self.scan.flow
        terms = flow.select(mark, self.style.methods_by_name.get(name, "method"))
        items = (item for term in terms for item in flow.items(term))
        spelled = (text for item in items for text in flow.constants(item) or flow.external_names(item))
        return [text.rpartition(".")[2].upper() for text in spelled]


class ControllerMethod(NamedTuple):
    """A method of a controller, which may or may not be a route."""

    controller: Controller
    overrides: list[Symbol]  # the method, then those that it overrides
    marks: Marks  # its route annotations, or those that it inherits
    class_marks: Marks  # the annotations that give the class's prefixes

    @property
    def handler(self) -> Symbol:
        return self.overrides[0]

    @property
    def is_public(self) -> bool:
        """Whether it can be called on an instance from outside."""
        definition = self.handler.definition
        return definition.visibility == "public" and not definition.flags & (Flag.STATIC | Flag.ABSTRACT)

    def prefixes(self) -> list[str]:
        return [path for _, mark in self.class_marks for path in self.controller.paths(mark) or [""]]

    def mappings(self) -> list[tuple[str, str | None, str | None]]:
        """Each HTTP method with the class's prefix and the method's path. None stands for one that is not given."""
        prefixes: Sequence[str | None] = self.prefixes()
        return [(method, prefix, path) for method, path in self._methods_and_paths() for prefix in prefixes or [None]]

    def _methods_and_paths(self) -> list[tuple[str, str | None]]:
        """An annotation with only a path takes the HTTP methods of those with only a method, or else the class's."""
        controller = self.controller
        allowed = [method for name, mark in self.class_marks for method in controller.http_methods(mark, name)]
        read = [(controller.http_methods(mark, name), controller.paths(mark, name)) for name, mark in self.marks]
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

    def site(self) -> Site:
        """Its route annotation if it has one itself, and otherwise its first line."""
        handler = self.handler
        for _, mark in self.marks:
            if mark.unit is handler.unit and mark.id in handler.definition.decorators and mark.is_call:
                return Site(mark.unit, mark.id, handler, *mark.position)
        return Site.of(handler)


def annotated_routes(method: ControllerMethod) -> list[tuple[str, str]]:
    """The HTTP methods and URLs that a method's annotations give. Without annotations, it is not a route."""
    join = method.controller.style.syntax.join
    mappings = method.mappings() if method.marks else []
    return [(verb, join(prefix or "", path or "")) for verb, prefix, path in mappings]


class Controllers(Struct, frozen=True, kw_only=True):
    """Declares a framework's route annotations, by their simple names."""

    syntax: PathSyntax
    packages: tuple[str, ...]  # how the annotations' external names start
    verbs: Mapping[str, str]  # a method's annotations with their HTTP methods; "" for one that lists them, or has none
    prefixes: tuple[str, ...]  # a class's annotations that hold a path
    markers: tuple[str, ...] = ()  # a controller has one of these annotations itself
    paths: str = "0"  # the selector for an annotation's paths
    paths_by_name: Mapping[str, str] = {}  # for annotations that need another
    methods_by_name: Mapping[str, str] = {}  # likewise for the HTTP methods, which are otherwise in `method`
    interpolate: Callable[[Text], Text] | None = None  # fills the placeholders in a path
    signs: tuple[str, ...] = ()  # other names whose use shows that a program has controllers
    is_controller: Callable[[Controller], bool] | None = None  # in place of `markers`
    routes: Callable[[ControllerMethod], Iterable[tuple[str, str]]] = annotated_routes
    # What runs besides the handler, given the method, the HTTP method and the URL.
    middleware: Callable[[ControllerMethod, str, str], Iterable[Symbol]] | None = None

    def apply(self, scan: Scan) -> None:
        signs = {*self.verbs, *self.prefixes, *self.markers, *self.signs}
        if not any(name.startswith(self.packages) and simple_name(name) in signs for name in scan.code.externals):
            return
        annotations = Annotations(scan.flow, self.packages)
        for cls in (symbol for unit in scan.code.units.values() for symbol in unit.symbols):
            if cls.kind in ("class", "record") and cls.whole is cls:
                controller = Controller(scan, self, annotations, cls)
                if self.is_controller(controller) if self.is_controller else annotations.nearest([cls], *self.markers):
                    self._read(controller)

    def _read(self, controller: Controller) -> None:
        nearest_marks, classes = controller.annotations.nearest, controller.lineage
        class_marks = nearest_marks(classes, *self.prefixes)
        for overrides in methods_with_overrides(classes):
            method = ControllerMethod(controller, overrides, nearest_marks(overrides, *self.verbs), class_marks)
            for verb, url in self.routes(method):
                around = tuple(dict.fromkeys(self.middleware(method, verb, url))) if self.middleware else ()
                controller.scan.routes.add(Route(self.syntax, None, verb, url, method.handler, method.site(), around))


def methods_with_overrides(classes: list[Symbol]) -> Iterator[list[Symbol]]:
    """Each method of a class, followed by those that it overrides."""
    groups: dict[tuple[str, int], list[list[Symbol]]] = {}
    for cls in classes:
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
