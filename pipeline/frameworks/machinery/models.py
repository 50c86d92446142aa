"""Gives each model of an ORM a `table` node, and draws `depends_on` edges from the code that reads or writes it."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, External, Instance, This, Value, alternatives


class Orm(Struct, frozen=True, kw_only=True):
    """Declares which classes an ORM stores, and which calls reach the database."""

    packages: str  # how the external names of its methods start
    methods: str  # those that reach the database, when called on a model or a holder, or given a model
    table_of: Callable[[Dataflow, Symbol], str | None] | None = None  # a class's table, or None if not a model
    # A pattern for holders: generic types whose first argument is a model, such as `Repository<User>`.
    # Without any, queries start at the model's class, so every mention of the class counts as a use.
    holders: str = ""
    # If a field that is a holder is what makes a class a model: the table's name, given the field and the class.
    table_of_field: Callable[[Dataflow, Symbol, Symbol], str] | None = None

    def apply(self, scan: Scan) -> None:
        _Models(scan, self).link()


# Ways to find a table's name


def annotations_named(flow: Dataflow, cls: Symbol, packages: str, *names: str) -> Iterator[Term]:
    """A class's annotations with these names, from those packages or, after a wildcard import, from an unknown one."""
    for mark in decorators_of(cls):
        for found in flow.callee_names(mark):
            package, _, name = found.rpartition(".")
            if (not package or package.startswith(tuple(packages.split()))) and name.removesuffix("Attribute") in names:
                yield mark


def annotated_name(flow: Dataflow, cls: Symbol, packages: str, annotation: str) -> str | None:
    """The name that an annotation gives, as in `@Table(name = "pets")` or `@Entity({ name: "pets" })`."""
    for mark in annotations_named(flow, cls, packages, annotation):
        for given in flow.select(mark, "name value 0.name 0")[:1]:
            for name in flow.constants(given):
                return name.strip('`"\\') or None
    return None


def declared_member(cls: Symbol, name: str) -> Symbol | None:
    """A member that the class declares itself."""
    return next((entry for entry in (cls.names or {}).get(name, ()) if type(entry) is Symbol), None)


def class_setting(flow: Dataflow, cls: Symbol, name: str) -> str | None:
    """The text of a class's own attribute: None if it has no such attribute, and empty if the text is unknown."""
    member = declared_member(cls, name)
    return next((text for value in values_of(member) for text in flow.constants(value)), "") if member else None


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


class _Models:
    """Finds one ORM's models and their uses in one program. Tests are left out."""

    def __init__(self, scan: Scan, orm: Orm) -> None:
        self.flow, self.code, self.findings, self.orm = scan.flow, scan.code, scan.findings, orm
        self.evaluator = scan.code.evaluator
        is_test = self.evaluator.program.is_test
        self.units = dict.fromkeys(unit for path, unit in self.code.units.items() if not is_test(path))
        self.classes = [symbol for unit in self.units for symbol in unit.symbols if symbol.kind in CLASS_KINDS]
        self.tables: dict[Symbol, str] = {}

    def link(self) -> None:
        fields: dict[Symbol, Symbol] = {}
        if name_table := self.orm.table_of_field:
            fields = dict(self._holder_fields())
            for field, model in fields.items():
                self.tables.setdefault(model, name_table(self.flow, field, model))
        if table_of := self.orm.table_of:
            self.tables |= {cls.whole: name for cls in self.classes if (name := table_of(self.flow, cls))}
        if not self.tables:
            return
        for model, name in self.tables.items():
            self.findings.edge(model, self.findings.shared("table", name), "references", Site.of(model))
        repositories = {cls: held for cls in self.classes if (held := self._held(Instance(cls.whole)))}
        for repository, model in repositories.items():
            methods = (one for one in repository.unit.symbols if one.parent is repository and one.kind == "method")
            for declared in (repository, *methods) if repository.kind == "interface" else ():
                self._use(Site.of(declared), model)
        self._link_names(fields if self.orm.holders else {model: model for model in self.tables})
        for site in self.code.outside_calls(self.orm.methods.split()):
            if site.unit in self.units and not self.flow.own_callees(Term.at(site)):
                self._link_call(site)

    def _holder_fields(self) -> Iterator[tuple[Symbol, Symbol]]:
        """Each field whose type is a holder, with the model that it holds."""
        for member in (symbol for unit in self.units for symbol in unit.symbols if symbol.kind in VARIABLE_KINDS):
            if model := self._first_argument(self.evaluator.value(member.unit, member.definition.type)):
                yield member, model

    def _link_names(self, models: dict[Symbol, Symbol]) -> None:
        """Links each mention of a definition that stands for a model: its class, or a field that holds it."""
        names = {symbol.definition.name for symbol in models}
        for site in (*self.code.named(names, Role.READ), *self.code.named(names)):
            term = Term.at(site)
            found = self.flow.definition(term.callee() if term.is_call else term) if site.unit in self.units else None
            if found in models:
                self._use(site, models[found])

    def _link_call(self, site: Site) -> None:
        """Links a call that reaches the database to the models that it is made on or is given."""
        call = Term.at(site)
        receiver = call.receiver()
        on = self.flow.value(receiver) if receiver else None
        model = self._held(on)
        if model and type(on) is Instance and on.cls.kind == "interface" and not on.cls.unit.is_stub:
            self.findings.edge(site.enclosing, on.cls, "depends_on", site)  # the interface inherits the method
            return
        models = [model, *self._models(on)]
        if any(name.startswith(tuple(self.orm.packages.split())) for name in self.flow.callee_names(call)):
            for one in (call, *self.flow.origins(receiver)):  # the origins, for `getRepository(User).find()`
                if type(written := one.expression) is ex.Call:
                    given = self.evaluator.values(one.unit, (*written.arguments, *written.type_arguments))
                    models += [found for value in given for found in self._models(value)]
        elif model is None:
            return
        for found in filter(None, models):
            self._use(site, found)

    def _models(self, value: Value) -> Iterator[Symbol]:
        """The models of a value that is an instance, a class, or a library's wrapper of one such as a list."""
        if type(value) is Instance and value.cls.unit.is_stub and len(value.arguments) == 1:
            value = value.arguments[0]
        for one in alternatives(value.instance if type(value) is ClassOf else value):
            if isinstance(one, Instance | This) and one.cls in self.tables:
                yield one.cls

    def _held(self, value: Value) -> Symbol | None:
        """The model of a holder, or of a type that inherits from one."""
        if not self.orm.holders:
            return None
        ancestors = self.evaluator.ancestry.ancestors(value.cls) if isinstance(value, Instance | This) else ()
        return next((model for one in (value, *ancestors) if (model := self._first_argument(one)) in self.tables), None)

    def _first_argument(self, value: Value) -> Symbol | None:
        """The repository's class that a holder has as its first type argument."""
        if not isinstance(value, External | Instance) or (type(value) is Instance and not value.cls.unit.is_stub):
            return None
        first = value.arguments[0] if value.arguments else None
        if type(first) is not Instance or first.cls.unit.is_stub:
            return None
        return first.cls if re.fullmatch(self.orm.holders, outside_name(value)) else None

    def _use(self, site: Site, model: Symbol) -> None:
        self.findings.edge(site.enclosing, self.findings.shared("table", self.tables[model]), "depends_on", site)
