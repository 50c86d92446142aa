"""Draws an edge from a library call to the topic, variable, process or flag that one of its arguments names.

    Library("nats", [publishes("publish request", "0 subject")])

This says that `publish` and `request` of the package `nats` publish to the topic in their first argument, or in the
keyword argument `subject`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.lookups import READS, WRITES
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text, is_constant, spell
from pipeline.frameworks.machinery.annotations import mark_at
from pipeline.frameworks.machinery.framework import Scan

_NAME = re.compile(r"[\w.:/*>#$@+-]{1,200}")
_COMMAND = re.compile(r"""\s*(?>\w+=(?>"[^"]*"|'[^']*'|[^\s"'])*+\s+)*+(?:"([^"]+)"|'([^']+)'|([^\s;|&]+))""")

# Makes a node's name of an argument's text. It gives None if too little is known, and "" if the text names nothing.
Naming = Callable[[Text], str | None]


def whole(text: Text) -> str | None:
    return spell(text) if is_constant(text) else None


class Call(Struct, frozen=True):
    """Library functions of which an argument names a node."""

    names: str  # how their external names end, with spaces between them; `@` marks an annotation or decorator
    edge_type: str
    kind: str  # of the node
    selector: str  # for the argument
    naming: Naming = whole
    provenance: str = "ast_resolved"
    first_item: bool = False  # if the argument is a list, only its first item is a name
    least_arguments: int = 0  # a call with fewer is of another overload

    def fits(self, external_name: str, call: Term) -> bool:
        endings = tuple(self.names.replace("@", "").split())
        return external_name.endswith(endings) and len(call.arguments()) >= self.least_arguments


Matches = list[tuple[Call, list[str | None]]]  # each with the names that its argument gives


class Library(Struct, frozen=True):
    """Declares the calls of one package."""

    packages: str  # how its external names start
    calls: Sequence[Call]
    language: str = ""  # needed only in a framework that is registered for several
    types: str = ""  # how its external names start where a wildcard import hides the package
    # Whether its objects may arrive in untyped parameters. If so, every call of a method of the same name is traced.
    is_passed_around: bool = True

    def apply(self, scan: Scan) -> None:
        code = scan.code
        if self.language not in ("", code.language) or not code.mentions(*self.packages.split()):
            return
        calls: dict[str, list[Call]] = defaultdict(list)  # by the last part of each name
        for call in self.calls:
            for name in call.names.split():
                calls[name.rpartition(".")[2]].append(call)
        for mark, site in self._sites(code, list(calls)):
            _link(scan, site, partial(self._read, scan.flow, Term.at(site), mark, calls))

    def _owns(self, external_name: str) -> bool:
        return external_name.startswith((*self.packages.split(), *self.types.split()))

    def _sites(self, code: Code, names: list[str]) -> Iterator[tuple[str, Site]]:
        """The sites that may be among the calls, each with `@` if it is an annotation."""
        called = {name for name in names if not name.startswith("@")}
        if self.is_passed_around:
            sites = code.named(called)
        else:
            sites = code.reaching(lambda name: name.rpartition(".")[2] in called and self._owns(name))
        yield from (("", site) for site in sites)
        annotations = [name[1:] for name in names if name.startswith("@")]
        yield from (("@", _with_arguments(site)) for site in code.named(annotations, Role.DECORATOR))

    def _read(self, flow: Dataflow, term: Term, mark: str, calls: Mapping[str, list[Call]]) -> Matches | None:
        """None as long as it is not known what the call reaches."""
        reached = flow.callee_names(term)
        if not reached:
            return [] if not term.is_call or flow.own_callees(term) else None
        fitting = dict.fromkeys(
            call
            for name in reached
            for call in calls.get(mark + name.rpartition(".")[2], ())
            if self._owns(name) and call.fits(name, term)
        )
        return [(call, _names(flow, call, terms)) for call in fitting if (terms := flow.select(term, call.selector))]


class Lookups(Struct, frozen=True):
    """Declares a table of settings that is used by key, as in `table["X"]` or `table.X`."""

    table: str  # a pattern for its whole external name
    reading: Call  # what a read means; the names and the selector are not used
    writing: Call | None = None

    def apply(self, scan: Scan) -> None:
        for name, call in ((READS, self.reading), (WRITES, self.writing)):
            for site in scan.code.named([name], Role.READ) if call else ():
                if call and type(lookup := site.expression) is ex.Tuple:
                    table, key = Term.at(site).parts(lookup.items)
                    if any(re.fullmatch(self.table, found) for found in scan.flow.external_names(table)):
                        link_call(scan, site, call, [key])


# The kinds of call


def publishes(names: str, selector: str = "0", naming: Naming = whole, least_arguments: int = 0) -> Call:
    return Call(names, "publishes", "topic", selector, naming, least_arguments=least_arguments)


def subscribes(names: str, selector: str = "0", naming: Naming = whole) -> Call:
    return Call(names, "subscribes", "topic", selector, naming)


def reads_env(names: str = "", selector: str = "0") -> Call:
    return Call(names, "reads_env", "env_var", selector)


def sets_env(names: str = "", selector: str = "0") -> Call:
    return Call(names, "configures", "env_var", selector)


def reads_setting(names: str = "", selector: str = "0") -> Call:
    """For settings that have several sources. A key in capitals is taken to come from the environment."""
    return Call(names, "reads_env", "env_var", selector, _key_in_capitals, "ast_inferred")


def runs_process(names: str, selector: str = "0") -> Call:
    """Only the program is kept, since its arguments may hold secrets."""
    return Call(names, "executes_process", "process", selector, _program, first_item=True)


def checks_flag(names: str, selector: str = "0") -> Call:
    return Call(names, "gated_by_flag", "feature_flag", selector)


def each_type(forms: str, types: str) -> str:
    """Names for each type of value: `{}Variation` and `Bool Int` give `BoolVariation IntVariation`."""
    return " ".join(form.format(name) for form in forms.split() for name in types.split())


def _key_in_capitals(text: Text) -> str:
    key = re.fullmatch(r"(?:\$\{)?([A-Z][A-Z0-9_]+)(?:(?::.*)?\})?", spell(text))
    return key[1] if key else ""


def _program(text: Text) -> str | None:
    """A command's first word, after any `NAME=value` and without its folder."""
    command = _COMMAND.match(spell(text))
    word = next(filter(None, command.groups())) if command else "="
    name = re.split(r"[/\\]", word)[-1]
    return None if "=" in word or re.search(r"[{}$]", name) else name


# Drawing the edges


def link_call(scan: Scan, site: Site, call: Call, terms: Sequence[Term]) -> None:
    """Draws the edges for a site that a hook has already matched. `terms` hold the name."""
    _link(scan, site, lambda: [(call, _names(scan.flow, call, terms))])


def _link(scan: Scan, site: Site, read: Callable[[], Matches | None]) -> None:
    findings = scan.findings
    for matches, at in scan.flow.credited(site, read, _is_settled):
        for call, names in matches or ():
            for name in names:
                if name and _NAME.fullmatch(name):
                    findings.edge(at.enclosing, findings.shared(call.kind, name), call.edge_type, at, call.provenance)
                elif name != "":  # the text is left out, as it may hold a secret
                    findings.unresolved(at, call.kind, call.edge_type, "dynamic_value")


def _names(flow: Dataflow, call: Call, terms: Sequence[Term]) -> list[str | None]:
    items = [item for term in terms for item in flow.items(term)[: 1 if call.first_item else None]]
    return [call.naming(text) for item in items for text in flow.texts(item)]


def _is_settled(matches: Matches | None) -> bool:
    return matches is not None and all(None not in names for _, names in matches)


def _with_arguments(annotation: Site) -> Site:
    """An annotation's site names only its type. This finds the call with its arguments among the decorators."""
    mark = mark_at(annotation)
    return annotation._replace(id=mark.id) if mark else annotation
