"""A table of library calls in; an edge from each call to the shared node that its argument names out.

A row says where the name is, as alternatives of which the first that is present counts. Each is a dotted path:

    0, topic    an argument by position or keyword; further on, an argument of the call that made the value, or a field
    *           each positional argument
    ^           the receiver
    to()        the first argument of the call of that name, in the chain that built the value
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.strings import Strings, Text, is_constant, spell, with_defaults
from pipeline.frameworks.tracing import Term, Tracer

MAX_CHAIN = 12
_NAME = re.compile(r"[\w.:/*>#$@+-]{1,200}")

Naming = Callable[[Text], str | None]  # None where too little of the text is known, and "" where it names nothing
Names = list[str | None]


def whole(text: Text) -> str | None:
    return spell(text) if is_constant(text) else None


class Call(NamedTuple):
    names: str  # how its external names end; `@` marks an annotation or decorator
    edge_type: str
    where: str
    naming: Naming = whole
    provenance: str = "ast_resolved"
    first_item: bool = False  # of a list, only the first item is a name
    least_arguments: int = 0  # with fewer, it is another overload

    def fits(self, external_name: str, call: Term) -> bool:
        endings = tuple(self.names.replace("@", "").split())
        return external_name.endswith(endings) and len(call.arguments()) >= self.least_arguments


class Library(NamedTuple):
    language: str
    packages: str  # how its external names start
    calls: Sequence[Call]
    types: str = ""  # how they start where a wildcard import hides the package
    handed_around: bool = True  # its objects may arrive in untyped parameters, which costs a trace of each namesake

    def owns(self, external_name: str) -> bool:
        return external_name.startswith((*self.packages.split(), *self.types.split()))


class Matcher:
    """Gives edges to the shared nodes of one kind."""

    def __init__(self, code: Code, findings: Findings, kind: str) -> None:
        self.code, self.findings, self.kind = code, findings, kind
        self.tracer = Tracer(code)
        self.strings = Strings(self.tracer)

    def match(self, libraries: Iterable[Library]) -> None:
        rows: dict[str, list[tuple[Library, Call]]] = defaultdict(list)
        for library in libraries:
            if library.language == self.code.language and self.code.mentions(*library.packages.split()):
                for call in library.calls:
                    for name in call.names.split():
                        rows[name.rpartition(".")[2]].append((library, call))
        traced = [name for name, found in rows.items() if any(library.handed_around for library, _ in found)]

        def is_direct(external: str) -> bool:
            name = external.rpartition(".")[2]
            return name not in traced and any(library.owns(external) for library, _ in rows.get(name, ()))

        direct = [("", site) for site in self.code.reaching(is_direct)] if len(traced) < len(rows) else []
        for mark, site in (*self._sites(traced), *direct):
            self._match(site, partial(self._read, Term.at(site), mark, rows))

    def link(self, site: Site, call: Call, terms: Sequence[Term]) -> None:
        """For a site that is known to match, with the terms that hold the name."""
        self._match(site, lambda: [(call, self._names(call, terms))])

    def _sites(self, names: Iterable[str]) -> Iterator[tuple[str, Site]]:
        if called := [name for name in names if not name.startswith("@")]:
            yield from (("", site) for site in self.code.named(called))
        if annotations := [name[1:] for name in names if name.startswith("@")]:
            yield from (("@", _applied(site)) for site in self.code.named(annotations, Role.DECORATOR))

    def _match(self, site: Site, read: Callable[[], list[tuple[Call, Names]] | None]) -> None:
        for matches, callers in self.tracer.in_contexts(read, _is_settled):
            for call, names in matches or ():
                at = self._credited(site, callers)
                for name in names:
                    if name and _NAME.fullmatch(name):
                        target = self.findings.shared(self.kind, name)
                        self.findings.edge(at.enclosing, target, call.edge_type, at, call.provenance)
                    elif name != "":  # the text is left out, as it may hold a secret
                        self.findings.unresolved(at, self.kind, call.edge_type, "dynamic_value")

    def _credited(self, site: Site, callers: list[Site]) -> Site:
        """A wrapper's caller acts; the caller of a constructor that only stores the name does not."""
        for caller in callers:
            if site.enclosing in self.code.evaluator.calls.callee(caller.unit, caller.expression).targets:
                site = caller
        return site

    def _read(
        self, term: Term, mark: str, rows: dict[str, list[tuple[Library, Call]]]
    ) -> list[tuple[Call, Names]] | None:
        """None while it is not known whom the call reaches."""
        reached = self.tracer.api(term)
        if not reached:
            return [] if type(term.expression) is not ex.Call or self.tracer.is_own(term) else None
        calls = dict.fromkeys(
            call
            for name in reached
            for library, call in rows.get(mark + name.rpartition(".")[2], ())
            if library.owns(name) and call.fits(name, term)
        )
        return [(call, self._names(call, terms)) for call in calls if (terms := self._find(term, call.where))]

    def _names(self, call: Call, terms: Sequence[Term]) -> Names:
        items = [item for term in terms for item in self.strings.items(term)[: 1 if call.first_item else None]]
        texts = [text for item in items for text in self.strings.fold(item)]
        interpolates = call.names.startswith("@") and call.naming is whole
        return [call.naming(with_defaults(text) if interpolates else text) for text in texts]

    def _find(self, call: Term, where: str) -> list[Term]:
        for path in where.split():
            first, *rest = path.split(".")
            terms = _of_call(call, first)
            for step in rest:
                terms = [found for term in terms for found in self._step(term, step)]
            if terms:
                return terms
        return []

    def _step(self, term: Term, step: str) -> list[Term]:
        if step.endswith("()"):
            return self._built_with(term, step.removesuffix("()"))
        if step.isdecimal():
            return [found for origin in self.tracer.origins(term) for found in _of_call(origin, step)]
        return [found for item in self.strings.items(term) for found in self.tracer.field(item, step)]

    def _built_with(self, term: Term, name: str) -> list[Term]:
        chain = self.tracer.origins(term)
        for _, link in zip(range(MAX_CHAIN), chain, strict=False):  # grows
            expression = link.expression
            if type(expression) is ex.First:
                chain.append(link.part(expression[1][0]))
            elif type(expression) is ex.Member:  # as in `declared.Name`
                chain += self.tracer.origins(link.part(expression[1]))
            elif type(expression) is ex.Defined:  # a closure that is handed the builder
                chain += map(link.part, link.unit.symbols[expression[1]].definition.values)
            elif type(expression) is ex.Call:
                spelled = link.unit.expressions[expression[1]][2:3]
                if spelled == (name,) or any(api.rpartition(".")[2] == name for api in self.tracer.api(link)):
                    return _of_call(link, "0")
                chain += self.tracer.origins(link.receiver())
        return []


def _of_call(call: Term, step: str) -> list[Term]:
    if step == "*":
        return call.arguments()
    if step == "^":
        found = call.receiver()
    else:
        found = call.argument(int(step)) if step.isdecimal() else call.argument(None, step)
    return [found] if found else []


def _is_settled(matches: list[tuple[Call, Names]] | None) -> bool:
    return matches is not None and all(None not in names for _, names in matches)


def _applied(site: Site) -> Site:
    """An annotation's site names its type; its arguments are in the call that the definition lists."""
    expressions = site.unit.expressions
    calls = (index for index in site.enclosing.definition.decorators if type(expressions[index]) is ex.Call)
    return site._replace(id=next((at for at in calls if expressions[at][5:] == (site.line, site.col)), site.id))
