"""A program in; the routes and mounts that it declares by calling its routers out, by each language's table."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, Role
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.routes import call_csharp, call_go, call_python, call_rust, call_typescript
from pipeline.frameworks.routes.call_arguments import Arguments, Turn, called_name, verb_ending
from pipeline.frameworks.routes.call_handlers import Handlers
from pipeline.frameworks.routes.call_routers import Router, RouterValues, are_constant
from pipeline.frameworks.routes.call_tables import VERBS, Endpoint, Framework, Mount
from pipeline.frameworks.routes.routers import ANY, Route, Routers
from pipeline.frameworks.routes.syntax import spell_path
from pipeline.frameworks.strings import Piece, Strings, Text
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.program import Symbol

MAX_CHILDREN = 500  # values looked at for one mount
FRAMEWORKS = {
    "csharp": call_csharp.FRAMEWORKS,
    "go": call_go.FRAMEWORKS,
    "python": call_python.FRAMEWORKS,
    "rust": call_rust.FRAMEWORKS,
    "typescript": call_typescript.FRAMEWORKS,
}
_GO_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?(?:[\w.:-]+(?=/))?(.*?)(?:\{\$\})?", re.DOTALL)  # method, host, path


def read_calls(code: Code, routers: Routers) -> None:
    if used := [found for found in FRAMEWORKS.get(code.language, ()) if code.mentions(*found.packages.split())]:
        CallReader(code, used, routers).read()


class Reading(NamedTuple):
    """What one call declares: paths with their handlers, or prefixes with the routers under them."""

    parent: Router
    row: Endpoint | Mount
    texts: list[Text]
    handlers: Sequence[tuple[str, Symbol | None]] = ()
    children: Sequence[Router] = ()
    awaits_handler: bool = False  # it is a parameter, which the callers may know


class CallReader:
    def __init__(self, code: Code, frameworks: Sequence[Framework], routers: Routers) -> None:
        self.code, self.frameworks, self.routers = code, frameworks, routers
        self.tracer = Tracer(code)
        self.arguments = Arguments(Strings(self.tracer))
        self.handlers = Handlers(self.arguments)
        self.values = RouterValues(self.arguments, frameworks, routers)
        self._attributed: dict[Symbol, Router] = {}
        self._limiters: dict[Term, Term] = {}  # by the earlier calls of their chains

    def read(self) -> None:
        if any(framework.attributes for framework in self.frameworks):
            for site in self.code.named([*VERBS.split(), "route"], Role.DECORATOR):
                self._read_attribute(site)
        for site in self.code.named({framework.limiter for framework in self.frameworks if framework.limiter}):
            self._limiters |= dict.fromkeys(_chain(Term.at(site)), Term.at(site))
        rows = [row for framework in self.frameworks for row in framework.rows if isinstance(row, Endpoint | Mount)]
        called = {name for row in rows if type(row) is not Endpoint or row.handler for name in row.names.split()}
        for site in self.code.named({name for row in rows for name in row.names.split()}):
            call = Term.at(site)
            if (called_name(call) in called or _decorates(site)) and type(call.expression) is ex.Call:
                self._read_call(site, call)

    def _read_call(self, site: Site, call: Term) -> None:
        if not call.expression[2] or self.tracer.is_own(call) or not self.values.held(call.receiver()):
            return
        for turn in self.arguments.turns(call):
            for readings, callers in self.tracer.in_contexts(partial(self._readings, site, turn), _are_settled):
                if all(self.values.reaches(Term.at(caller), site.unit, site.line) for caller in callers):
                    for reading in readings:
                        self._record(site, reading)

    def _readings(self, site: Site, turn: Turn | None) -> list[Reading]:
        call, found = Term.at(site), []
        for parent in self.values.held(call.receiver()):
            for row in parent.framework.rows_named(called_name(call)):
                readings = self._mounts(call, parent, row, turn) if type(row) is Mount else []
                if type(row) is Endpoint:
                    readings = self._endpoints(site, parent, row, turn)
                found += readings
                if readings:  # a router that is passed as a handler is no route
                    break
        return found

    def _record(self, site: Site, reading: Reading) -> None:
        parent, row, texts = reading[:3]
        for child in (root for given in reading.children for root in given.roots or (given,)):
            if type(row) is Mount and self.values.reaches(Term.at(site), child.unit, child.line):
                for prefix in map(spell_path, texts or [()]):
                    self.routers.mount(child.key, parent.key, prefix, replaces_own=row.replaces_own and bool(texts))
        for text in texts if reading.handlers else ():
            if not _is_known(text):
                self.routers.dynamic.append(site)
                continue
            written, path = _split(spell_path(text), parent.framework)
            for method, handler in reading.handlers:
                method = written if written and method == ANY else method
                self.routers.routes.append(Route(parent.framework.name, parent.key, method, path, handler, site))

    # Mounts

    def _mounts(self, call: Term, parent: Router, row: Mount, turn: Turn | None) -> list[Reading]:
        given = self.arguments.find(call, row.child, turn)
        first = self.arguments.find(call, row.prefix, turn)[:1]
        texts = self.arguments.texts(call, row.prefix, turn)
        if first and first[0] in given and not any(map(_is_known, texts)):
            texts = texts if len(given) > 1 and self._may_be_path(first[0]) else []  # `use(middleware, router)`
        return [
            Reading(parent, row, _prefixes(row, parent, child, texts, stripped), children=[child])
            for term in given
            for children, stripped in self._children(term, row)
            for child in children
        ]

    def _may_be_path(self, term: Term) -> bool:
        """Only a parameter is worth asking the callers about."""
        origins = self.tracer.origins(term)
        return all(type(origin.expression) is ex.Parameter for origin in origins) and not self.values.held(term)

    def _children(self, given: Term, row: Mount) -> Iterator[tuple[list[Router], list[Text]]]:
        """The routers in a value, with the prefix that middleware strips on the way to them."""
        pending: list[tuple[Term, list[Text]]] = [(given, [])]
        for _, (term, stripped) in zip(range(MAX_CHILDREN), pending, strict=False):  # grows
            if (items := self.arguments.strings.items(term)) != [term]:
                pending += [(item, stripped) for item in items]
            elif self._attributed and (function := self.handlers.function(term)) in self._attributed:
                yield [self._attributed[function]], stripped
            elif routers := self.values.held(term):
                yield routers, stripped
            elif row.through_wrappers:
                if "net/http.StripPrefix" in self.tracer.api(term):
                    stripped = list(filter(_is_known, self.arguments.texts(term, "0")))
                pending += [(inner, stripped) for inner in self._wrapped(term)]

    def _wrapped(self, term: Term) -> list[Term]:
        """One step at a time, as the origin of `logged(mux)` is a closure that says nothing of `mux`."""
        if type(term.expression) is ex.Union:
            return list(map(term.part, term.expression[1]))
        if type(term.expression) is not ex.Call:
            return [origin for origin in self.tracer.origins(term) if origin != term]
        called = self.code.evaluator.calls.callee(term.unit, term.expression).functions
        functions = called.symbols[:1] if called else ()
        results = [Term(f.unit, value, (*term.entered, (f, term))) for f in functions for value in f.definition.values]
        return term.arguments() + results

    # Routes

    def _endpoints(self, site: Site, parent: Router, row: Endpoint, turn: Turn | None) -> list[Reading]:
        call = Term.at(site)
        given = self.arguments.find(call, row.handler, turn)
        if not (given or (not row.handler and _decorates(site))):
            return []
        texts = self._paths(call._replace(entered=parent.entered), parent, row, turn)
        if row.is_chain:
            return [Reading(parent, row, texts, self.handlers.of_chain(given[0]))]
        handler = self.handlers.function(given[0]) if given else site.enclosing
        methods = self.arguments.methods(self.arguments.find(call, row.methods, turn))
        if name := parent.framework.limiter:
            before = (link for link in _chain(call) if called_name(link) == name)
            limiter = self._limiters.get(call) or next(before, None)
            methods = self.arguments.methods(self.arguments.find(limiter, "0:", turn)) if limiter else []
        if handler and handler.kind in CLASS_KINDS and self.code.language == "python":
            return [Reading(parent, row, texts, self.handlers.of_class(handler, methods))]
        methods = methods or [row.default or verb_ending(called_name(call)) or ANY]
        awaits = handler is None and type(given[0].expression) is ex.Parameter
        return [Reading(parent, row, texts, [(method, handler) for method in methods], awaits_handler=awaits)]

    def _paths(self, call: Term, parent: Router, row: Endpoint, turn: Turn | None) -> list[Text]:
        terms = self.arguments.find(call, row.path, turn)
        if parent.is_path or not row.path or (row.is_chain and not terms):
            return [(Piece("", call.unit.path),)]
        alone = row.handler and terms == self.arguments.find(call, row.handler, turn)
        if not alone and not (terms and self.tracer.functions(terms[0])):
            return self.arguments.texts(call, row.path, turn)
        # Without a path, `app.get("/a", f).post(g)` goes on with the last one, and `app.get("port")` is no route.
        earlier = call.receiver()
        while earlier and verb_ending(called_name(earlier)) and not self.arguments.strings.constants(terms[0]):
            if texts := list(filter(_is_known, self.arguments.texts(earlier, row.path))):
                return texts
            earlier = earlier.receiver()
        return []

    def _read_attribute(self, site: Site) -> None:
        """A function with such an attribute is a router of its own, which others mount."""
        call = Term.at(site)
        for name in self.tracer.api(call)[:1]:
            fitting = [found for found in self.frameworks if found.attributes and re.fullmatch(found.attributes, name)]
            for framework in fitting[:1]:
                self._attributed[site.enclosing] = Router(framework, site.enclosing, site.unit, site.line)
                named = [verb] if (verb := verb_ending(name)) else self._listed_methods(call)
                for text in self.arguments.texts(call, "uri path 0"):
                    path = _split(spell_path(text), framework)[1]
                    self.routers.routes += [
                        Route(framework.name, site.enclosing, m, path, site.enclosing, site) for m in named
                    ]

    def _listed_methods(self, call: Term) -> list[str]:
        """`route("/a", method = "GET", method = "HEAD")`, or `route(GET, uri = "/a")`."""
        keywords, values = call.expression[3], call.expression[2]
        given = zip(keywords, values[len(values) - len(keywords) :], strict=True)
        terms = [call.part(value) for keyword, value in given if keyword == "method"] or call.arguments()[:1]
        spelled = (term.expression[2] for term in terms if isinstance(term.expression, (ex.Name, ex.Literal)))
        return [word for word in spelled if word and word.isalpha()] or [ANY]


def _prefixes(row: Mount, parent: Router, child: Router, given: list[Text], stripped: list[Text]) -> list[Text]:
    """In Go, another library's router sees the whole path, but for what `StripPrefix` takes off."""
    sees_whole_path = row.through_wrappers and (not row.prefix or child.framework is not parent.framework)
    return stripped if sees_whole_path else given


def _chain(call: Term) -> Iterator[Term]:
    """The calls that a call is chained to, nearest first."""
    while (receiver := call.receiver()) and type(receiver.expression) is ex.Call:
        yield (call := receiver)


def _is_known(text: Text) -> bool:
    return any(piece.path for piece in text)


def _decorates(site: Site) -> bool:
    return site.id in site.enclosing.definition.decorators


def _are_settled(readings: list[Reading]) -> bool:
    return all(are_constant(reading.texts) and not reading.awaits_handler for reading in readings)


def _split(pattern: str, framework: Framework) -> tuple[str | None, str]:
    """The method that a pattern may start with, and its path."""
    if framework.has_queries:
        return None, pattern.partition("?")[0]
    found = _GO_PATTERN.fullmatch(pattern) if framework.has_methods else None
    return (found[1], found[2]) if found else (None, pattern)
