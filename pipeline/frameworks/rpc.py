"""A program and the `.proto` files in; `implements_rpc` and `consumes_rpc` edges out.

Generated stubs are not indexed, so a service is recognised by the names that its generator gives.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS
from extractors.paths import nearest
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.spellings import spellings
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, Found, Instance, This, Union, Value


class Generator(NamedTuple):
    """What is generated for a service, whose name stands for `{}`."""

    methods: str  # for an RPC, whose name is given in one of four cases
    clients: str
    bases: str = ""
    register: str = ""  # the function that is handed the implementation
    position: int = 1  # of that argument
    needs: tuple[str, ...] = ()  # the library, where the names alone say too little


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
    "ruby": Generator("{snake}", "{}.Stub", "{}.Service"),
}


class Service(NamedTuple):
    path: str
    name: str
    full_name: str
    rpcs: dict[str, str]  # each one's symbol, by the names of its methods


def find_rpcs(code: Code, findings: Findings) -> None:
    generator = GENERATORS.get(code.language)
    if generator is None or (generator.needs and not code.mentions(*generator.needs)):
        return
    if services := list(_services(code, generator)):
        linker = _Linker(code, findings, generator, services)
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
    snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", rpc).lower()
    pascal = "".join(word[:1].upper() + word[1:] for word in rpc.split("_"))
    return forms.format(written=rpc, pascal=pascal, camel=pascal[:1].lower() + pascal[1:], snake=snake).split()


class _Linker:
    def __init__(self, code: Code, findings: Findings, generator: Generator, services: list[Service]) -> None:
        self.code, self.findings, self.generator, self.services = code, findings, generator, services
        self.evaluator, self.tracer = code.evaluator, Tracer(code)
        self.clients, self.bases = self._generated(generator.clients), self._generated(generator.bases)

    def _generated(self, forms: str) -> dict[str, list[Service]]:
        found = defaultdict(list)
        for service in self.services:
            for form in forms.split():
                found[form.format(service.name)].append(service)
        return found

    def link_clients(self) -> None:
        for site in self.code.named({name for service in self.services for name in service.rpcs}):
            call = Term.at(site)
            if (receiver := call.receiver()) and not self.tracer.is_own(call):
                self._link_call(site, receiver, site.unit.expressions[site.expression[1]][2])

    def _link_call(self, site: Site, receiver: Term, method: str) -> None:
        for names, _ in self.tracer.in_contexts(lambda: spellings(self.tracer, receiver), bool):
            offering = [service for service in _named(names, self.clients) if method in service.rpcs]
            if service := self._choose(offering, names, site, "consumes_rpc"):
                self.findings.edge(site.enclosing, (service.path, service.rpcs[method], "rpc"), "consumes_rpc", site)

    def link_subclasses(self) -> None:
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
            names = [name for base in bases for name in spellings(self.tracer, base)]
            if service := self._choose(_named(names, self.bases), names, _place(symbol), "implements_rpc"):
                self._implement(classes, service)

    def link_registrations(self) -> None:
        registrars = self._generated(self.generator.register)
        for site in self.code.named(registrars):
            call = Term.at(site)
            if self.tracer.is_own(call) or not (given := call.argument(self.generator.position)):
                continue
            if "{}" in self.generator.register:
                names = spellings(self.tracer, call.part(call.expression[1]))
                candidates = _named(names, registrars)
            else:  # the first argument describes the service
                names = [name for first in call.arguments()[:1] for name in spellings(self.tracer, first)]
                candidates = _named(names, self.bases)
            if service := self._choose(candidates, names, site, "implements_rpc"):
                self._register(site, given, service)

    def _register(self, site: Site, given: Term, service: Service) -> None:
        values = [self.evaluator.value(origin.unit, origin.id) for origin in (given, *self.tracer.origins(given))]
        classes = [cls for value in values for cls in _classes(value) if cls.kind not in ("object", "interface")]
        self._implement(classes, service)
        if classes:
            return
        self.findings.edge(site.enclosing, (service.path, service.name, "service"), "implements_rpc", site)
        for name, rpc in service.rpcs.items():
            handlers = self.tracer.field(given, name)
            bound = [
                one.part(one.expression[1][-1]) for one in handlers if type(one.expression) is ex.First
            ]  # `f.bind()`
            functions = [function for one in (*handlers, *bound) for function in self.tracer.functions(one)]
            for function in functions or [found for value in values for found in self._method(value, name)]:
                self.findings.edge(function, (service.path, rpc, "rpc"), "implements_rpc", _place(function))

    def _implement(self, classes: Iterable[Symbol], service: Service) -> None:
        for cls in classes:
            self.findings.edge(cls, (service.path, service.name, "service"), "implements_rpc", _place(cls))
            for name, rpc in service.rpcs.items():
                for method in self._method(Instance(cls), name):
                    self.findings.edge(method, (service.path, rpc, "rpc"), "implements_rpc", _place(method))

    def _method(self, owner: Value, name: str) -> list[Symbol]:
        found = self.evaluator.members.of(owner, name, Space.CALLED, None) if owner else None
        symbols = found.symbols if type(found) is Found else ()
        return [symbol for symbol in symbols if symbol.kind in FUNCTION_KINDS and not symbol.unit.is_stub]

    def _choose(self, candidates: list[Service], names: list[str], at: Site, edge_type: str) -> Service | None:
        """Of namesakes, the one whose package the code spells. Of its copies, the nearest, or else the topmost."""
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
    """The services whose generated names are among these; what one of their RPCs returned is no stub."""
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


def _place(symbol: Symbol) -> Site:
    return Site(symbol.unit, UNKNOWN, symbol, symbol.definition.start_line, 1)
