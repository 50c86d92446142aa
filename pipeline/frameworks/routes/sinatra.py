"""Sinatra's applications, classic and modular, in; their routes and Rack's mounts out."""

from collections.abc import Hashable

from extractors import expressions as ex
from pipeline.frameworks.code import Code
from pipeline.frameworks.routes.blocks import Statement, statements
from pipeline.frameworks.routes.regexes import regex_paths
from pipeline.frameworks.routes.routers import Route, Routers
from pipeline.frameworks.routes.syntax import sinatra_paths, spell_path
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "link", "unlink")


def read_sinatra(code: Code, routers: Routers) -> None:
    if code.language == "ruby" and code.mentions("sinatra", "Sinatra"):
        reader = _Applications(code, routers)
        for unit in dict.fromkeys(site.unit for site in code.named((*_METHODS, "run", "use"))):
            reader.read(statements(code, unit), "")


class _Applications:
    def __init__(self, code: Code, routers: Routers) -> None:
        self.code, self.routers = code, routers
        self.tracer = Tracer(code)
        self.strings = Strings(self.tracer)

    def read(self, body: list[Statement], prefix: str) -> None:
        for statement in body:
            word, call = statement.word, statement.call
            block = call.argument(None, "&")
            if word in _METHODS and block and (application := self._application(statement)):
                handler = next(iter(self.tracer.functions(block)), None)
                for path in self._paths(call.argument(0)):
                    self.routers.routes.append(
                        Route("sinatra", application, word, prefix + path, handler, statement.site)
                    )
            elif word in ("namespace", "map") and call.argument(0):
                for path in self._paths(call.argument(0))[: 1 if prefix else None]:
                    self.read(statement.body, prefix + path)
            elif word in ("run", "use") and statement.is_bare:
                self._mount(call.argument(0), statement.site.enclosing.whole, prefix)
            elif word != "draw":  # Rails's routes use the same words
                self.read(statement.body, prefix)

    def _mount(self, application: Term | None, on: Symbol, prefix: str) -> None:
        for origin in self.tracer.origins(application):
            self._mount_class(origin, on, prefix)
            is_map = any(name.startswith("Rack.URLMap") for name in self.tracer.api(origin))
            for table in self.tracer.origins(origin.argument(0)) if is_map else ():
                for key, value in (
                    zip(*table.expression[2:], strict=True) if type(table.expression) is ex.Mapping else ()
                ):
                    for path in self.strings.constants(table.part(key)):
                        self._mount_class(table.part(value), on, f"{prefix}/{path}")

    def _mount_class(self, application: Term, on: Symbol, prefix: str) -> None:
        for cls in self.tracer.functions(application.receiver() or application):  # the class, or `Class.new`
            self.routers.mount(cls.whole, on, prefix)

    def _application(self, statement: Statement) -> Hashable:
        """The class or file that a route is declared on, or None if that is no application."""
        enclosing = statement.site.enclosing
        if not statement.is_bare:  # an extension's `def self.registered(app)`
            receiver = statement.call.receiver()
            is_given = receiver is not None and type(receiver.expression) is ex.Parameter
            return enclosing if is_given and enclosing.definition.name == "registered" else None
        if enclosing.kind == "file":
            return None if self.tracer.is_own(statement.call) else enclosing
        bases = self.code.evaluator.ancestry.bases_outside(enclosing.whole) if enclosing.kind == "class" else []
        return enclosing.whole if any(outside_name(base).startswith("Sinatra.") for base in bases) else None

    def _paths(self, given: Term | None) -> list[str]:
        if given is None:
            return [""]
        is_regex = ex.is_literal(given.expression, "Regexp")
        texts = [spell_path(text) for item in self.strings.items(given) for text in self.strings.fold(item)]
        return [path for text in texts for path in (regex_paths if is_regex else sinatra_paths)(text)]
