"""Sinatra's routes, in classic and modular applications, and the mounts of Rack."""

from collections.abc import Hashable

from extractors import expressions as ex
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_regexes import HOLE, regex_paths
from pipeline.frameworks.machinery.path_syntax import PathSyntax, as_written, grouped, spell_path
from pipeline.frameworks.machinery.route_table import Route
from pipeline.frameworks.machinery.ruby_blocks import Statement, statements
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "link", "unlink")

sinatra_paths = grouped(
    rf"(?P<kept>{HOLE}|\\.)|[:*](?P<name>[^\W\d]\w*)|\{{\+?(?P<quoted>\w+)\}}|(?P<wildcard>\*)|[.$^+\[\]]"
)
SYNTAX = PathSyntax("sinatra", as_written)  # each path is read before it is added, since some are regular expressions


def _find_routes(scan: Scan) -> None:
    reader = _Applications(scan)
    for unit in dict.fromkeys(site.unit for site in scan.code.named((*_METHODS, "run", "use"))):
        reader.read(statements(scan.code, unit), "")


class _Applications:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code, self.routes = scan.flow, scan.code, scan.routes

    def read(self, body: list[Statement], prefix: str) -> None:
        for statement in body:
            word, call = statement.word, statement.call
            block = call.argument(None, "&")
            if word in _METHODS and block and (application := self._application(statement)):
                handler = next(iter(self.flow.functions(block)), None)
                for path in self._paths(call.argument(0)):
                    self.routes.add(Route(SYNTAX, application, word, prefix + path, handler, statement.site))
            elif word in ("namespace", "map") and call.argument(0):
                for path in self._paths(call.argument(0))[: 1 if prefix else None]:
                    self.read(statement.body, prefix + path)
            elif word in ("run", "use") and statement.is_bare:
                self._mount(call.argument(0), statement.site.enclosing.whole, prefix)
            elif word != "draw":  # Rails's routes use the same words
                self.read(statement.body, prefix)

    def _mount(self, application: Term | None, on: Symbol, prefix: str) -> None:
        for origin in self.flow.origins(application):
            self._mount_class(origin, on, prefix)
            is_map = any(name.startswith("Rack.URLMap") for name in self.flow.callee_names(origin))
            for table in self.flow.origins(origin.argument(0)) if is_map else ():
                for key, value in table.pairs():
                    for path in self.flow.constants(key):
                        self._mount_class(value, on, f"{prefix}/{path}")

    def _mount_class(self, application: Term, on: Symbol, prefix: str) -> None:
        for cls in self.flow.functions(application.receiver() or application):  # the class, or `Class.new`
            self.routes.mount(cls.whole, on, prefix)

    def _application(self, statement: Statement) -> Hashable:
        """The class or file that a route is declared on, or None if that is not an application."""
        enclosing = statement.site.enclosing
        if not statement.is_bare:  # an extension's `def self.registered(app)`
            receiver = statement.call.receiver()
            is_given = receiver is not None and type(receiver.expression) is ex.Parameter
            return enclosing if is_given and enclosing.definition.name == "registered" else None
        if enclosing.kind == "file":
            return None if self.flow.own_callees(statement.call) else enclosing
        bases = self.code.evaluator.ancestry.bases_outside(enclosing.whole) if enclosing.kind == "class" else []
        return enclosing.whole if any(outside_name(base).startswith("Sinatra.") for base in bases) else None

    def _paths(self, given: Term | None) -> list[str]:
        if given is None:
            return [""]
        is_regex = ex.is_literal(given.expression, "Regexp")
        texts = [spell_path(text) for item in self.flow.items(given) for text in self.flow.texts(item)]
        return [path for text in texts for path in (regex_paths if is_regex else sinatra_paths)(text)]


FRAMEWORK = Framework(packages="sinatra Sinatra", find=_find_routes)
