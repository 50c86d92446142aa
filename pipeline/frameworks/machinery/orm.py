"""Follows an ORM's values to their models, and records the calls that read or write the models' tables.

In `for post in Post.objects.filter(draft=True): post.save()`, `Mapping.held` says that `Post` is a model's class, that
`Post.objects` and the result of `filter` are queries of it, and that `post` is one of its rows. So `filter` reads the
table, and `save` writes it. Types decide where they are known, and otherwise the chain of calls does.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from msgspec import Struct

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.models import declared_members, lineage
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import nearest_node
from pipeline.resolve.values import ClassOf, External, Instance, Super, This, TypeVariable, Value, alternatives

Model = Symbol | str  # a class or variable of the repository, or the name of a table that has none


class Open(NamedTuple):
    """A model that only a function's caller knows: by the argument at this position, or else by the receiver."""

    position: int | None = None


class Form(Enum):
    CLASS = "the model's class"
    QUERY = "a query, manager or repository"
    ROW = "an instance"
    ROWS = "a list of instances, or another wrapper"


class Held(NamedTuple):
    """What a value has to do with a model."""

    model: Model | Open
    form: Form
    through: str = ""  # the join table, if the value is a many-to-many relation


class Orm(Struct, frozen=True, kw_only=True):
    """Declares an ORM. Lists of methods are strings with spaces between the names."""

    define: "Callable[[Mapping], None]"  # adds the models and their relations
    reads: str = ""  # methods of a query
    writes: str = ""  # likewise; a method may be in both
    row_reads: str = ""  # methods of an instance
    row_writes: str = ""
    gives_row: str = ""  # methods of a query that return an instance
    links: str = ""  # methods of a many-to-many relation that write only the join table
    holders: str = ""  # a pattern for generic types that are a query of their first argument
    class_is_query: bool = False  # as in `Post.where(...)`
    # What the library's own forms hold, such as `getRepository(User)`. It is asked first.
    special: "Callable[[Mapping, Term], Held | None] | None" = None
    # The paths of relations that a query's call names, such as `["author", "team"]`.
    joins: "Callable[[Mapping, Term], Iterable[list[str]]] | None" = None
    find: "Callable[[Mapping], None] | None" = None  # finds further uses

    def apply(self, scan: Scan) -> None:
        mapping = Mapping(scan, self)
        self.define(mapping)
        if mapping.tables:
            mapping.link_calls()
            if self.find:
                self.find(mapping)
            mapping.settle()


def receiver_of(call: Term) -> Term | None:
    """Like `Term.receiver`, but also the implicit `self` of a bare call."""
    callee = call.callee().expression
    if type(callee) is ex.First:
        callee = call.unit.expressions[callee.alternatives[0]]
    return call.part(callee.owner) if type(callee) is ex.Member else None


def chain_of(call: Term) -> Iterator[Term]:
    """A call and the calls that it is chained to, outermost first."""
    link: Term | None = call
    while link and link.is_call:
        yield link
        link = receiver_of(link)


class Mapping:
    """One ORM's models in one program."""

    def __init__(self, scan: Scan, orm: Orm) -> None:
        self.scan, self.flow, self.code, self.orm = scan, scan.flow, scan.code, orm
        self.tables: dict[Model, str] = {}
        self.relations: dict[Model, dict[str, Held]] = defaultdict(dict)
        self.reads, self.writes = frozenset(orm.reads.split()), frozenset(orm.writes.split())
        self._gives_row = frozenset(orm.gives_row.split())
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._held: dict[Term, Held | None] = {}
        self._writers: set[Symbol] = set()
        self._depth = 0
        self._open: dict[tuple[Site, Open, str], None] = {}

    # Models

    def add(self, model: Model, table: str) -> None:
        self.tables[model] = table
        self.scan.shared(KnownTables).names.add(table.lower())
        if type(model) is Symbol:
            self._by_name[model.definition.name].append(model)
            self.scan.findings.edge(model, self.scan.findings.shared("table", table), "references", Site.of(model))

    def classes(self) -> list[Symbol]:
        return [model for model in self.tables if type(model) is Symbol and model.kind not in VARIABLE_KINDS]

    def named(self, name: str, near: Symbol) -> Symbol | None:
        """The model that a string names: the only one of that name, or else the only one in the folder of `near`."""
        found = list(dict.fromkeys(self._by_name.get(name, ())))
        if len(found) > 1:
            found = [one for one in found if one.unit.path.rpartition("/")[0] == near.unit.path.rpartition("/")[0]]
        return found[0] if len(found) == 1 else None

    def relation(self, held: Held | None, name: str) -> Held | None:
        return self.relations.get(held.model, {}).get(name) if held and not isinstance(held.model, Open) else None

    # Values

    def held(self, term: Term | None) -> Held | None:
        if term is None or not term.id or self._depth > 2 * BUDGET.nesting:
            return None
        if term not in self._held:
            self._held[term] = None  # ends cycles
            self._depth += 1
            try:
                self._held[term] = self._follow(term)
            finally:
                self._depth -= 1
        return self._held[term]

    def typed(self, value: Value) -> Held | None:
        """What a value holds according to its type alone."""
        return next(filter(None, map(self._typed, alternatives(value))), None)

    def _typed(self, value: Value) -> Held | None:
        if type(value) is ClassOf:
            found = self.typed(value.instance)
            return found._replace(form=Form.CLASS) if found and found.form is Form.ROW else None
        if type(value) is Super:
            return self.typed(value.receiver)
        if type(value) is TypeVariable:
            return Held(Open(), Form.ROW)
        if isinstance(value, Instance | This) and value.cls in self.tables:
            return Held(value.cls, Form.ROW)
        if type(value) is External and value.name in self.tables:
            return Held(value.name, Form.ROW)
        if isinstance(value, Instance | This) and not value.cls.unit.is_stub:
            return self._inherited(value)
        if isinstance(value, External | Instance) and value.arguments and (inner := self.typed(value.arguments[0])):
            if self.orm.holders and re.fullmatch(self.orm.holders, outside_name(value)):
                return Held(inner.model, Form.QUERY)
            return Held(inner.model, Form.ROWS) if len(value.arguments) == 1 and inner.form is not Form.QUERY else None
        return None

    def _inherited(self, value: Instance | This) -> Held | None:
        """What a class of the repository holds by inheriting from a holder."""
        evaluator = self.code.evaluator
        for base in evaluator.ancestry.ancestors(value.cls) if self.orm.holders and value.cls.definition.bases else ():
            if base.arguments and re.fullmatch(self.orm.holders, outside_name(base)):
                first = base.arguments[0]
                if type(value) is Instance:
                    first = evaluator.generics.substitute(first, evaluator.generics.arguments_of(value), None)
                if type(first) is TypeVariable:
                    return Held(Open(), Form.QUERY)
                if type(first) is Instance and first.cls in self.tables:
                    return Held(first.cls, Form.QUERY)
        return None

    def _follow(self, term: Term) -> Held | None:
        if self.orm.special and (found := self.orm.special(self, term)):
            return found
        expression = term.expression
        if type(expression) is ex.Member and self.relations:
            owner = self.held(term.part(expression.owner))
            if owner and owner.form is Form.ROW and (found := self.relation(owner, expression.name)):
                return found
        if type(expression) is ex.Call and (found := self._of_call(term, expression)):
            return found
        value = self.flow.value(term)
        if found := self.typed(value):
            return found
        inner: Iterable[int] = ()
        match expression:
            case ex.Index():
                found = self.held(term.part(expression.owner))
                return Held(found.model, Form.ROW) if found and found.form in (Form.QUERY, Form.ROWS) else None
            case ex.Sequence() | ex.Tuple():
                found = next(filter(None, map(self.held, term.parts(expression.items[:8]))), None)
                return Held(found.model, Form.ROWS) if found else None
            case ex.Through() | ex.Spread() | ex.Only() | ex.Without():
                inner = [expression.value]
            case ex.Union() | ex.First():
                inner = expression.alternatives
            case _ if type(value) is Instance and type(expression) is not ex.Instance:
                return None  # its type is known, and is no model
        return next(filter(None, map(self.held, term.parts(inner) or self.flow.origins(term))), None)

    def _of_call(self, call: Term, written: ex.Call) -> Held | None:
        name, on = call.called_name(), self.held(receiver_of(call))
        if on is None:
            return None
        if not written.line:  # a loop's implied calls
            return Held(on.model, Form.ROW if "next" in name.lower() else Form.ROWS) if on.form != Form.ROW else None
        if on.form is Form.ROW:
            return self.relation(on, name)
        if not self.is_query(on):
            return None
        if name in self._gives_row:
            return Held(on.model, Form.ROW)
        return on._replace(form=Form.QUERY) if name in self.reads and not self.flow.own_callees(call) else None

    def is_query(self, held: Held) -> bool:
        return held.form is Form.QUERY or (held.form is Form.CLASS and self.orm.class_is_query)

    def held_or_open(self, term: Term | None) -> Held | None:
        """Like `held`, but a parameter, `self` or a field of `self` that has no type is left to the callers."""
        found = self.held(term)
        if term is None or (found and not isinstance(found.model, Open)):
            return found
        match expression := term.expression:
            case ex.Parameter() if found or self.flow.value(term) is None:
                return Held(Open(expression.position), found.form if found else Form.ROW)
            case ex.This() | ex.ClassOf() if not found:
                return Held(Open(), Form.ROW)
            case ex.Member() if not found and type(term.part(expression.owner).expression) in (ex.This, ex.ClassOf):
                return Held(Open(), Form.CLASS) if type(self.flow.value(term)) in (ClassOf, type(None)) else None
        return found

    # Uses

    def use(self, site: Site, held: Held | None, *accesses: str) -> None:
        if held and WRITE in accesses:
            self._writers.add(site.enclosing)
        if held and isinstance(held.model, Open):
            self._open.update(dict.fromkeys((site, held.model, access) for access in accesses))
        elif held:
            record_access(self.scan, site, [self.table_of(held)], *accesses)

    def table_of(self, held: Held) -> str:
        model = held.model
        return "" if isinstance(model, Open) else self.tables.get(model, model if isinstance(model, str) else "")

    def use_path(self, site: Site, start: Held | None, path: Iterable[str]) -> None:
        """Records a read of each table on a path of relations."""
        for name in path:
            if not (start := self.relation(start, name)):
                break
            record_access(self.scan, site, [self.table_of(start), start.through], READ)

    def calls(self, names: Iterable[str]) -> Iterator[tuple[Site, Term]]:
        """The calls with these names, outside tests, that reach no function of the repository."""
        for site in self.code.outside_calls(names):
            call = Term.at(site)
            if not self.code.is_test(site) and not any(c.kind in FUNCTION_KINDS for c in self.flow.own_callees(call)):
                yield site, call

    def selection_of(self, call: Term) -> Iterator[Term]:
        """The calls that build the query on which a call is made. The chain ends at a row that was loaded."""
        for link in list(chain_of(call))[1:]:
            if (held := self.held(link)) and held.form is Form.ROW:
                break
            yield link

    def link_calls(self) -> None:
        """Records the calls of the declared methods. A query that only selects the rows for a write is no read."""
        orm = self.orm
        row_reads, row_writes, links = (set(one.split()) for one in (orm.row_reads, orm.row_writes, orm.links))
        reading: dict[Term, tuple[Site, Held]] = {}
        feeding: set[Term] = set()
        for site, call in self.calls(sorted(self.reads | self.writes | row_reads | row_writes | links)):
            name, receiver = call.called_name(), receiver_of(call)
            is_parameter = receiver is not None and type(receiver.expression) is ex.Parameter
            on = self.held_or_open(receiver) if name in row_writes and is_parameter else self.held(receiver)
            if on is None:
                continue
            if on.form is Form.ROW:
                self.use(site, on, *[READ] * (name in row_reads), *[WRITE] * (name in row_writes))
            elif name in links and on.through:
                record_access(self.scan, site, [on.through], WRITE)
                self._writers.add(site.enclosing)
            elif not self.is_query(on):
                continue
            elif name in self.writes or name in links:
                self.use(site, on, *[READ] * (name in self.reads), WRITE)
                record_access(self.scan, site, [on.through], WRITE)
                feeding.update(self.selection_of(call))
            elif name in self.reads:
                reading[call] = site, on
            for path in orm.joins(self, call) if orm.joins and self.is_query(on) else ():
                self.use_path(site, on, path)
        self._link_overrides(row_writes)
        for call, (site, on) in reading.items():
            earlier = reading.get(receiver_of(call) or call)
            is_first = earlier is None or earlier[1].model != on.model or receiver_of(call) in feeding
            if call not in feeding and is_first:
                self.use(site, on, READ)
                record_access(self.scan, site, [on.through], READ)

    def _link_overrides(self, row_writes: set[str]) -> None:
        """A model's own `save`, or a manager's own `create`, is taken to call the library's."""
        for site in self.code.named(sorted(row_writes | self.writes)):
            call = Term.at(site)
            own = [] if self.code.is_test(site) else self.flow.own_callees(call)
            if any(one.parent and one.parent.kind != "interface" for one in own):
                on = self.held(receiver_of(call))
                if on and call.called_name() in {Form.ROW: row_writes, Form.QUERY: self.writes}.get(on.form, ()):
                    self.use(site, on, WRITE)

    def link_tracked_changes(self, commits: Iterable[Site]) -> None:
        """A function that commits with no write of its own has changed the one model that it handles."""
        by_unit: dict[Unit, dict[Symbol, Site]] = defaultdict(dict)
        for site in commits:
            if site.enclosing not in self._writers and site.enclosing.kind in FUNCTION_KINDS:
                by_unit[site.unit].setdefault(site.enclosing, site)
        for unit, functions in by_unit.items():
            handled: dict[Symbol, set[Model | Open]] = defaultdict(set)
            for site in (*self.code.sites(unit, Role.READ), *self.code.sites(unit)):
                term = Term.at(site)
                member = (term.callee() if term.is_call else term).expression
                if site.enclosing in functions and type(member) is ex.Member:
                    held = self.held(term.part(member.owner))
                    handled[site.enclosing] |= {held.model} if held and held.form is Form.ROW else set()
            for function, models in handled.items():
                if len(models) == 1:
                    self.use(functions[function], Held(models.pop(), Form.ROW), WRITE)

    # Generic code

    def settle(self) -> None:
        """Finds the models of generic code, such as a base repository's, from its callers.

        A use counts for each caller that fixes the model. If all pass the same model as an argument, it stays in place.
        """
        found: dict[tuple[Symbol, Open], list[tuple[Site, Held, bool]]] = {}
        for site, unknown, access in self._open:
            key = nearest_node(site.enclosing), unknown
            if key not in found:
                found[key] = list(self._fixing_calls(*key))
            is_fixed = len({held.model for _, held, _ in found[key]}) == 1 and unknown.position is not None
            for at, held, is_argument in found[key]:
                self.use(site if is_fixed and is_argument else at, held, access)

    def _fixing_calls(self, start: Symbol, unknown: Open) -> Iterator[tuple[Site, Held, bool]]:
        pending, seen = [(start, unknown)], {(start, unknown)}
        for function, (position,) in pending:  # the list grows meanwhile
            for site in self._callers(function):
                call = Term.at(site)
                given = [] if position is None else self.flow.callers.arguments(call, function, position)
                passed = self.held_or_open(given[0]) if given else None
                if passed and not isinstance(passed.model, Open):
                    yield site, passed, True
                    continue
                held = self._bound(call) or passed
                if held and not isinstance(held.model, Open):
                    yield site, held, False
                elif held and (key := (nearest_node(site.enclosing), Open(*held.model))) not in seen:  # type: ignore[misc]
                    seen.add(key)
                    pending.append(key)

    def _callers(self, function: Symbol) -> list[Site]:
        """The calls of a function, and of the methods that it overrides."""
        if function.kind not in FUNCTION_KINDS:
            return []
        owners = lineage(self.flow, function.parent) if function.parent and function.kind == "method" else []
        same = [m for cls in owners[1:] for m in declared_members(cls) if m.definition.name == function.definition.name]
        return [site for one in (function, *same) for site in self.code.callers(one) if not self.code.is_test(site)]

    def _bound(self, call: Term) -> Held | None:
        """The model that a call's type arguments or receiver fix. It is open if the receiver belongs to `self`."""
        written, receiver = call.expression, receiver_of(call)
        for given in call.parts(written.type_arguments) if type(written) is ex.Call else ():
            if found := self.typed(self.flow.value(given)):
                return found
        if receiver is None:
            return None
        made = [given for origin in self.flow.origins(receiver) for given in origin.arguments()]
        if found := next(filter(None, map(self._model_of_owner, (receiver, *made))), None):
            return found
        owner = receiver.expression
        root = receiver.part(owner.owner).expression if type(owner) is ex.Member else owner
        return Held(Open(), Form.ROW) if type(root) in (ex.This, ex.Super, ex.ClassOf) else None

    def _model_of_owner(self, term: Term) -> Held | None:
        """The model that an object is, has as a type argument, or names in a class attribute such as `model = User`."""
        value = self.flow.value(term)
        value = value.instance if type(value) is ClassOf else value.receiver if type(value) is Super else value
        candidates = [self.held(term)]
        for one in alternatives(value):
            if isinstance(one, Instance | This) and not one.cls.unit.is_stub:
                bases = self.code.evaluator.ancestry.ancestors(one.cls)
                types = [given for base in (one, *bases) if not isinstance(base, This) for given in base.arguments]
                candidates += map(self.typed, types)
                fields = [m for cls in lineage(self.flow, one.cls) for m in declared_members(cls)]
                named = (self.held(v) for field in fields if field.kind in VARIABLE_KINDS for v in values_of(field))
                candidates += [held for held in named if held and held.form is Form.CLASS]
        return next((held for held in candidates if held and not isinstance(held.model, Open)), None)
