"""gRPC: `implements_rpc` and `consumes_rpc` edges from code to the services in `.proto` files.

Generated stubs are not indexed, so a service is recognised by the names that its generator gives.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS
from extractors.paths import nearest
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.names import snake_case
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, Found, Instance, This, Union, Value


class Generator(NamedTuple):
    """The names that one language's generator gives. `{}` stands for the service's name."""

    methods: str  # an RPC's name as `{written}`, `{pascal}`, `{camel}` or `{snake}`
    clients: str
    bases: str = ""
    register: str = ""  # the function that is given the implementation
    position: int = 1  # of that argument
    needs: tuple[str, ...] = ()  # the library that must be in use, where the names alone say too little


GENERATORS = {
    "go": Generator(
        "{pascal}", "New{}Client {}Client", "Unimplemented{}Server Unimplemented{}Handler", "Register{}Server"
    ),
    "python": Generator("{written}", "{}Stub", "{}Servicer", "add_{}Servicer_to_server", 0),
    "java": Generator(
        "{camel}", "{}Grpc {}Stub {}BlockingStub {}BlockingV2Stub {}FutureStub", "{}ImplBase {}Grpc.AsyncService"
    ),
    "csharp": Generator("{written} {written}Async", "{}Client", "{}Base"),
    "typescript": Generator(
        "{written} {camel}",
        "{}Client {}",
        "{}Server I{}Server {}.service {}Service",
        "addService",
        needs=("@grpc/", "grpc"),
    ),
    "rust": Generator("{snake}", "{}Client", "{}", needs=("tonic",)),
    "cpp": Generator(
        "{written} Async{written} PrepareAsync{written}", "{}.Stub {}.NewStub", "{}.Service {}.CallbackService"
    ),
    "ruby": Generator("{snake}", "{}.Stub", "{}.Service"),
}


class Service(NamedTuple):
    path: str
    name: str
    full_name: str
    rpcs: dict[str, str]  # each RPC's symbol, by the names of its generated methods


def _find_rpcs(scan: Scan) -> None:
    code = scan.code
    generator = GENERATORS.get(code.language)
    if generator is None or (generator.needs and not code.mentions(*generator.needs)):
        return
    if services := list(_services(code, generator)):
        linker = _Linker(scan, generator, services)
        linker.link_clients()
        linker.link_subclasses()
        linker.link_registrations()


def _services(code: Code, generator: Generator) -> Iterator[Service]:
    for path in sorted(path for path in code.outlines if path.lower().endswith(".proto")):
        services = {}
        for index, one in enumerate(code.outlines[path].definitions):
            if one.kind == "service":
                services[index] = Service(path, one.symbol, one.signature.removeprefix("service "), {})
            elif one.kind == "rpc" and one.parent in services:
                services[one.parent].rpcs.update(dict.fromkeys(_method_names(one.name, generator.methods), one.symbol))
        yield from services.values()


def _method_names(rpc: str, forms: str) -> list[str]:
    snake = snake_case(rpc)
    pascal = "".join(word[:1].upper() + word[1:] for word in rpc.split("_"))
    return forms.format(written=rpc, pascal=pascal, camel=pascal[:1].lower() + pascal[1:], snake=snake).split()


class _Linker:
    def __init__(self, scan: Scan, generator: Generator, services: list[Service]) -> None:
        self.flow, self.code, self.findings, self.evaluator = scan.flow, scan.code, scan.findings, scan.code.evaluator
        self.generator, self.services = generator, services
        self.clients, self.bases = self._generated(generator.clients), self._generated(generator.bases)

    def _generated(self, forms: str) -> dict[str, list[Service]]:
        """The services by each of their generated names."""
        found = defaultdict(list)
        for service in self.services:
            for form in forms.split():
                found[form.format(service.name)].append(service)
        return found

    def link_clients(self) -> None:
        """Links each call of a generated client's method to its RPC."""
        for site in self.code.outside_calls({name for service in self.services for name in service.rpcs}):
            call = Term.at(site)
            if (receiver := call.receiver()) and not self.flow.own_callees(call):
                self._link_call(site, receiver, call.method_name())

    def _link_call(self, site: Site, receiver: Term, method: str) -> None:
        for names, _ in self.flow.for_each_caller(lambda: self.flow.written_names(receiver), bool):
            offering = [service for service in _named(names, self.clients) if method in service.rpcs]
            if service := self._choose(offering, names, site, "consumes_rpc"):
                self.findings.edge(site.enclosing, (service.path, service.rpcs[method], "rpc"), "consumes_rpc", site)

    def link_subclasses(self) -> None:
        """Links each class that extends a generated base to its service."""
        for symbol in (symbol for unit in self.code.units.values() for symbol in unit.symbols):
            if not symbol.definition.bases:
                continue
            if symbol.kind == "impl":
                classes, declarers = _classes(self.evaluator.value(symbol.unit, symbol.definition.type)), [symbol]
            elif symbol.kind in CLASS_KINDS:
                ancestors = self.evaluator.ancestry.ancestors(symbol.whole)
                classes, declarers = [symbol.whole], [symbol, *(a.cls for a in ancestors if type(a) is Instance)]
            else:
                continue
            bases = (Term(one.unit, base) for one in declarers if not one.unit.is_stub for base in one.definition.bases)
            names = [name for base in bases for name in self.flow.written_names(base)]
            if service := self._choose(_named(names, self.bases), names, Site.of(symbol), "implements_rpc"):
                self._implement(classes, service)

    def link_registrations(self) -> None:
        """Links each implementation that is passed to a server."""
        registrars = self._generated(self.generator.register)
        for site in self.code.named(registrars):
            call = Term.at(site)
            if self.flow.own_callees(call) or not (given := call.argument(self.generator.position)):
                continue
            if "{}" in self.generator.register:
                names = self.flow.written_names(call.callee())
                candidates = _named(names, registrars)
            else:  # the first argument describes the service
                names = [name for first in call.arguments()[:1] for name in self.flow.written_names(first)]
                candidates = _named(names, self.bases)
            if service := self._choose(candidates, names, site, "implements_rpc"):
                self._register(site, given, service)

    def _register(self, site: Site, given: Term, service: Service) -> None:
        """Links what is registered: an instance of a class, or else an object with a function for each RPC."""
        values = [self.flow.value(origin) for origin in (given, *self.flow.origins(given))]
        classes = [cls for value in values for cls in _classes(value) if cls.kind not in ("object", "interface")]
        self._implement(classes, service)
        if classes:
            return
        self.findings.edge(site.enclosing, (service.path, service.name, "service"), "implements_rpc", site)
        for name, rpc in service.rpcs.items():
            functions = [function for one in self.flow.field(given, name) for function in self._functions(one)]
            for function in functions or [found for value in values for found in self._method(value, name)]:
                self.findings.edge(function, (service.path, rpc, "rpc"), "implements_rpc", Site.of(function))

    def _functions(self, handler: Term) -> list[Symbol]:
        """The functions that a handler may be. `f.bind(this)` is written as a choice that ends in `f`."""
        written = handler.expression
        bound = handler.part(written.alternatives[-1]) if type(written) is ex.First else None
        return self.flow.functions(handler) + self.flow.functions(bound)

    def _implement(self, classes: Iterable[Symbol], service: Service) -> None:
        for cls in classes:
            self.findings.edge(cls, (service.path, service.name, "service"), "implements_rpc", Site.of(cls))
            for name, rpc in service.rpcs.items():
                for method in self._method(Instance(cls), name):
                    self.findings.edge(method, (service.path, rpc, "rpc"), "implements_rpc", Site.of(method))

    def _method(self, owner: Value, name: str) -> list[Symbol]:
        found = self.evaluator.members.of(owner, name, Space.CALLED, None) if owner else None
        symbols = found.symbols if type(found) is Found else ()
        return [symbol for symbol in symbols if symbol.kind in FUNCTION_KINDS and not symbol.unit.is_stub]

    def _choose(self, candidates: list[Service], names: list[str], at: Site, edge_type: str) -> Service | None:
        """Picks among services of one name by the package that the code spells, and among copies the nearest."""
        if not candidates:
            return None
        words = {word for name in names for word in _words(name)}
        shared = [len(words & _words(service.full_name)) for service in candidates]
        fitting = [service for service, count in zip(candidates, shared, strict=True) if count == max(shared)]
        near = nearest(fitting, at.unit.path, lambda service: service.path)
        if len({service.full_name for service in near}) > 1:
            described = [f"{service.path}::{service.name}" for service in near]
            self.findings.unresolved(at, near[0].name, edge_type, "ambiguous", described)
            return None
        copies = near if len(near) == 1 else [service for service in fitting if service.full_name == near[0].full_name]
        return min(copies, key=lambda service: (service.path.count("/"), service.path))


def _named(names: list[str], generated: dict[str, list[Service]]) -> list[Service]:
    """The services whose generated names are among these. The result of an RPC does not count as a stub."""
    found = {}
    for name in names:
        parts = re.split(r"[./:]+", name.replace("()", ""))
        for at, part in enumerate(parts):
            for service in (*generated.get(part, ()), *generated.get(".".join(parts[at : at + 2]), ())):
                if not service.rpcs.keys() & parts[at + 1 :]:
                    found[service.path, service.name] = service
    return list(found.values())


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower()))


def _classes(value: Value) -> list[Symbol]:
    if type(value) is Union:
        return [cls for item in value.items for cls in _classes(item)]
    if type(value) is ClassOf:
        return _classes(value.instance)
    return [value.cls] if isinstance(value, Instance | This) and not value.cls.unit.is_stub else []


FRAMEWORK = Framework(find=_find_rpcs)
