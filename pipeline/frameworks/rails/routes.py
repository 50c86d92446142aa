"""Rails's routes: the `routes.draw` blocks, with the controller's action for each route."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from inflection import pluralize, singularize

from extractors import expressions as ex
from extractors.paths import nearest
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import ESCAPE, PathSyntax, parameters
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.frameworks.machinery.ruby_blocks import Statement, statements
from pipeline.frameworks.rails.callbacks import Callbacks
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_METHODS = ("get", "post", "put", "patch", "delete", "options", "head")
_RESOURCE = (  # action, method, what it is on
    ("index", "get", "collection"),
    ("create", "post", "collection"),
    ("new", "get", "new"),
    ("edit", "get", "member"),
    ("show", "get", "member"),
    ("update", "patch", "member"),
    ("update", "put", "member"),
    ("destroy", "delete", "member"),
)
_DEVISE = {  # by controller: action, method, path
    "sessions": "new get sign_in, create post sign_in, destroy delete sign_out",
    "registrations": "new get sign_up, create post /, edit get edit, update patch /, update put /, destroy delete /",
    "passwords": "new get password/new, create post password, edit get password/edit, update patch password,"
    " update put password",
    "confirmations": "new get confirmation/new, create post confirmation, show get confirmation",
}
_FALSE = ("FalseClass", "NilClass")
_PLACES = ("collection", "member", "nested", "new")
_CANONICAL = ("index", "create", "new", "show", "update", "destroy")  # as symbols, these add nothing to a path
_OPTIONAL = re.compile(r"\(\.:format\)|[()]")

SYNTAX = PathSyntax("rails", parameters(rf"{ESCAPE}|\(\.:format\)|[()]|[:*](?P<name>\w+)"), drops_last_slash=True)


class Resource(NamedTuple):
    """The paths that a resource adds to its scope's, by the names of the blocks that lead there."""

    collection: str
    member: str
    nested: str
    new: str
    is_shallow: bool
    singular: str  # the words that it adds to the names of routes
    plural: str


class Scope(NamedTuple):
    """What the blocks around a statement have set."""

    router: Hashable
    path: str = ""
    module: str = ""
    controller: str = ""
    action: str = ""
    resource: Resource | None = None  # the innermost
    place: str = ""  # `member`, `collection` and so on; empty directly inside the resource's block
    shallow: bool = False
    shallow_path: str = ""  # without the resources around
    options: tuple[Term, ...] = ()  # the calls around that give defaults, innermost first
    depth: int = 0
    name: str = ""  # what the names of its routes start with
    shallow_name: str = ""

    def route_name(self, own: str) -> str:
        """The name from which Rails makes a route's `_path` helper, given the route's own part of it."""
        resource = self.resource
        if resource is None or self.place in ("", "nested"):
            return _underscored(self.name, own)
        if self.place == "member":
            return _underscored(own, self.shallow_name if resource.is_shallow else self.name, resource.singular)
        is_new = self.place == "new"
        return _underscored(own, "new" * is_new, self.name, resource.singular if is_new else resource.plural)

    def at(self, place: str) -> "Scope":
        """Enters a block such as `member`. The resource's path is added only now, so a `scope` comes before it."""
        if self.resource is None or self.place:
            return self
        outer = self.shallow_path if self.resource.is_shallow and place in ("member", "nested") else self.path
        name = self.name
        if place == "nested":
            name = _underscored(self.shallow_name if self.resource.is_shallow else name, self.resource.singular)
        return self._replace(path=_join(outer, self.resource._asdict()[place]), place=place, name=name)


class Action(NamedTuple):
    """A controller's action that a route leads to."""

    controller: Symbol
    name: str


def read_routes(scan: Scan) -> dict[Route, Action]:
    """Adds the routes, and returns the action of each that has one. Use it through `scan.shared`."""
    reader = _Mapper(scan)
    for unit in dict.fromkeys(site.unit for site in scan.code.named(["draw"])):
        reader.find_tables(statements(scan.code, unit))
    return reader.actions


def _underscored(*words: str) -> str:
    return "_".join(filter(None, words))


def _join(*parts: str) -> str:
    return "/".join(filter(None, parts))


def _name_of_path(path: str) -> str:
    """Rails names a route after its path if that has no parameters."""
    plain = path.removesuffix("(.:format)").strip("/")
    return re.sub("[/-]", "_", plain) if re.fullmatch(r"[\w/-]+", plain) else ""


def _constant_path(cls: Symbol | None) -> str:
    return _join(_constant_path(cls.parent), cls.definition.name.lower()) if cls else ""


class _Mapper:
    """Walks the statements of `routes.draw` blocks, as Rails's own mapper runs them."""

    def __init__(self, scan: Scan) -> None:
        self.flow, self.code, self.routes = scan.flow, scan.code, scan.routes
        self._concerns: dict[str, list[Statement]] = {}
        self._budget = BUDGET.declarations
        self._callbacks = scan.shared(Callbacks)
        self.actions: dict[Route, Action] = {}

    def find_tables(self, body: list[Statement]) -> None:
        for statement in body:
            table = statement.call.receiver() if statement.word == "draw" else None
            if table and table.is_call and not self.flow.own_callees(statement.call):
                owner = table.receiver()
                if owner and table.method_name() == "routes":
                    engine = next((cls.whole for cls in self.flow.functions(owner)), None)
                    is_isolated = engine is not None and engine.definition.name == "Engine"
                    module = _constant_path(engine.parent) if engine and is_isolated else ""
                    self._read(statement.body, Scope(engine, module=module))
            else:
                self.find_tables(statement.body)

    def _read(self, body: list[Statement], scope: Scope) -> None:
        scope = scope._replace(depth=scope.depth + 1)
        for statement in body if scope.depth < BUDGET.nesting and self._budget > 0 else ():
            self._budget -= 1
            word, call = statement.word if statement.is_bare else "", statement.call
            if word in (*_METHODS, "match", "root"):
                self._match(statement, scope)
            elif word in ("resources", "resource"):
                for name in self._names(call):
                    self._resource(statement, name, scope.at("nested"))
            elif word == "concern":
                self._concerns |= dict.fromkeys(self._names(call), statement.body)
            elif word == "concerns":
                self._read([s for name in self._names(call) for s in self._concerns.get(name, ())], scope)
            elif word == "draw":
                self._draw(call, scope)
            elif word == "mount":
                self._mount(call, scope.at("nested"))
            elif word == "devise_for":
                self._devise(statement, scope)
            else:
                self._read(statement.body, self._entered(word, call, scope))

    def _texts(self, term: Term | None) -> list[str]:
        return self.flow.listed_constants(term)

    def _names(self, call: Term) -> list[str]:
        return self.flow.listed_constants(*call.arguments())

    def _option(self, call: Term, name: str, default: str = "") -> str:
        """The text of a keyword argument. It is empty for both `path: nil` and `path: ""`."""
        given = call.argument(None, name)
        return default if given is None else next(iter(self._texts(given)), "")

    def _pairs(self, call: Term) -> list[tuple[Term, Term]]:
        """The pairs that a call is given, as in `get "/a" => "b#c"`."""
        return [pair for argument in call.arguments() for pair in argument.pairs()]

    def _entered(self, word: str, call: Term, scope: Scope) -> Scope:
        """The scope inside the block of a statement."""
        name = _join(*self._names(call))
        if word in _PLACES:
            return scope.at(word)
        if word == "controller":
            return scope._replace(controller=name)
        if word not in ("namespace", "scope", "shallow", "with_options"):
            return scope
        path = self._option(call, "path", name)
        scope = scope.at("nested") if word == "namespace" else scope
        shallow_path = self._option(call, "shallow_path", "" if word == "scope" and scope.place == "nested" else path)
        word_of_name = self._option(call, "as", name if word == "namespace" else "")
        return scope._replace(
            path=_join(scope.path, path),
            module=_join(scope.module, self._option(call, "module", name if word == "namespace" else "")),
            controller=self._option(call, "controller", scope.controller),
            action=self._option(call, "action", scope.action),
            shallow=word == "shallow" or self._is_shallow(call, scope),
            shallow_path=_join(scope.shallow_path, shallow_path),
            options=(call, *scope.options),
            name=_underscored(scope.name, word_of_name),
            shallow_name=_underscored(scope.shallow_name, self._option(call, "shallow_prefix", word_of_name)),
        )

    def _is_shallow(self, call: Term, scope: Scope) -> bool:
        given = call.argument(None, "shallow")
        if given is None:
            return scope.shallow
        return not all(ex.is_literal(origin.expression, *_FALSE) for origin in self.flow.origins(given))

    def _resource(self, statement: Statement, name: str, scope: Scope) -> None:
        call, is_plural = statement.call, statement.word == "resources"
        segment, parameter = self._option(call, "path", name), self._option(call, "param", "id")
        shallow, calls = self._is_shallow(call, scope), (call, *scope.options)
        known_as = self._option(call, "as", name)
        singular = singularize(known_as) if is_plural else known_as
        resource = Resource(
            collection=segment,
            member=_join(segment, f":{parameter}" * is_plural),
            nested=_join(segment, f":{singularize(self._option(call, 'as') or name)}_{parameter}" * is_plural),
            new=_join(segment, self._path_name(calls, "new")),
            is_shallow=shallow and is_plural,
            singular=singular,
            plural=known_as + "_index" * (is_plural and singular == known_as),
        )
        inner = scope._replace(
            module=_join(scope.module, self._option(call, "module")),
            controller=self._option(call, "controller", name if is_plural else pluralize(name)),
            resource=resource,
            place="",
            shallow=shallow,
            shallow_path=_join(scope.shallow_path, self._option(call, "shallow_path")),
        )
        self._read(statement.body, inner)
        for concern in self._texts(call.argument(None, "concerns")):
            self._read(self._concerns.get(concern, []), inner)
        limits = next((found for found in calls if found.argument(None, "only", "except")), call)
        only, excepted = limits.argument(None, "only"), self._texts(limits.argument(None, "except"))
        for action, method, place in _RESOURCE:
            if (only is None or action in self._texts(only)) and action not in excepted:
                target = self._action(statement, inner, inner.controller, action)
                if (is_plural or action != "index") and (only or not self._lacks_action(self._handler(target))):
                    last = self._path_name(calls, "edit") if action == "edit" else ""
                    named = inner.at(place).route_name("edit" * (action == "edit"))
                    self._add(statement, scope, method, _join(inner.at(place).path, last), target, named)

    def _path_name(self, calls: tuple[Term, ...], word: str) -> str:
        given = (term for call in calls for term in self.flow.field(call.argument(None, "path_names"), word))
        return next((text for term in given for text in self._texts(term)), word)

    def _match(self, statement: Statement, scope: Scope) -> None:
        call, word = statement.call, statement.word
        targets = [(path, call.argument(None, "to")) for path in self._names(call)]
        targets += [(path, target) for key, target in self._pairs(call) for path in self._texts(key)]
        if word == "root":
            targets = [("", call.argument(0, "to"))]
        via = next((found for c in (call, *scope.options) if (found := c.argument(None, "via"))), None)
        methods = self._texts(via) or [ANY] if word == "match" else ["get" if word == "root" else word]
        place = self._option(call, "on")
        scope = scope.at(place if place in _PLACES else "collection" if word == "root" else "nested")
        symbols = [ex.text_of(term.expression) for term in call.arguments() if ex.is_literal(term.expression, "Symbol")]
        for path, target in targets:
            folder, _, last = _OPTIONAL.sub("", path).strip("/").replace("-", "_").rpartition("/")
            controller = self._option(call, "controller", scope.controller or folder)
            action = self._option(call, "action", scope.action or last)
            if target is not None:  # without a text, it is a redirect or a Rack application
                named, _, action = next(iter(self._texts(target)), "").rpartition("#")
                controller = named or controller
            reached = self._action(statement, scope, controller, action) if action else None
            own = self._option(call, "as", "root" if word == "root" else _name_of_path(path))
            if path in symbols:
                is_canonical = path in _CANONICAL and scope.place not in ("", "nested")
                own = self._option(call, "as") if is_canonical else own
                path = "" if is_canonical else self._path_name(scope.options, path)
            name = scope.route_name(own) if own or not path.strip("/") else ""
            for method in methods:
                whole = _join(scope.path, self._option(call, "path", path))
                self._add(statement, scope, ANY if method == "all" else method, whole, reached, name)

    def _devise(self, statement: Statement, scope: Scope) -> None:
        """Adds the routes of `devise_for`, but only for the actions that the application writes itself."""
        call = statement.call
        for name, (kind, rows) in ((name, row) for name in self._names(call) for row in _DEVISE.items()):
            given = self.flow.field(call.argument(None, "controllers"), kind)
            for controller in (text for term in given for text in self._texts(term)):
                for action, method, path in map(str.split, rows.split(",")):
                    target = self._action(statement, scope, controller, action)
                    whole = _join(
                        scope.path, self._option(call, "path", name), self._path_name((call,), path.strip("/"))
                    )
                    if (handler := self._handler(target)) and handler.kind == "method":
                        word = action if action in ("new", "edit") or (action, kind) == ("destroy", "sessions") else ""
                        named = _underscored(word, scope.name, singularize(name), singularize(kind))
                        self._add(statement, scope, method, whole, target, named)

    def _draw(self, call: Term, scope: Scope) -> None:
        folder = posixpath.dirname(call.unit.path).partition("config/routes")[0].removesuffix("config")
        for name in self._names(call):
            if unit := self.code.units.get(f"{folder}config/routes/{name}.rb"):
                self._read(statements(self.code, unit), scope)

    def _mount(self, call: Term, scope: Scope) -> None:
        for application, at in (*self._pairs(call), (call.argument(0), call.argument(None, "at"))):
            for cls in self.flow.functions(application):
                for path in self._texts(at):
                    self.routes.mount(cls.whole, scope.router, _join(scope.path, path))

    def _add(
        self, statement: Statement, scope: Scope, method: str, path: str, action: Action | None, name: str
    ) -> None:
        around = self._callbacks.around(*action) if action else ()
        route = Route(SYNTAX, scope.router, method, path, self._handler(action), statement.site, around, name)
        self.routes.add(route)
        if action:
            self.actions[route] = action

    # Controllers

    @cached_property
    def _controllers(self) -> dict[str, list[Symbol]]:
        """The controllers by their path, in lower case and without underscores so that acronyms do not matter."""
        found = defaultdict(list)
        for unit in self.code.units.values():
            for cls in unit.symbols:
                if cls.kind == "class" and cls.whole is cls and cls.definition.name.endswith("Controller"):
                    found[_constant_path(cls).removesuffix("controller").replace("_", "")].append(cls)
        return found

    def _handler(self, action: Action | None) -> Symbol | None:
        """The action's method, or else the controller, which may render a template for it."""
        return (self.flow.member(*action) or action.controller) if action else None

    def _action(self, statement: Statement, scope: Scope, controller: str, action: str) -> Action | None:
        name = controller[1:] if controller.startswith("/") else _join(scope.module, controller)
        classes = self._controllers.get(name.lower().replace("_", ""), [])
        for cls in nearest(classes, statement.site.unit.path, lambda found: found.unit.path)[:1]:
            return Action(cls, action)
        return None

    def _lacks_action(self, handler: Symbol | None) -> bool:
        """Whether it is a controller that no library could have given the action."""
        if handler is None or handler.kind != "class":
            return False
        bases = map(outside_name, self.code.evaluator.ancestry.bases_outside(handler))
        return not any(base.endswith(("Controller", "Resources.Base")) for base in bases)
