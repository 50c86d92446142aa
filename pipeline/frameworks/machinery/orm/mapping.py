"""Holds an ORM's models with their tables and relations, and records their uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.orm.held import Form, Held, Model, Open
from pipeline.frameworks.machinery.orm.values import Values
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access
from pipeline.resolve.program import Symbol

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.orm.api import Orm


class Mapping:
    """One ORM's models in one program."""

    def __init__(self, scan: Scan, orm: "Orm") -> None:
        self.scan, self.flow, self.code, self.orm = scan, scan.flow, scan.code, orm
        self.tables: dict[Model, str] = {}
        self.relations: dict[Model, dict[str, Held]] = defaultdict(dict)
        self.reads, self.writes = frozenset(orm.reads.split()), frozenset(orm.writes.split())
        self.writers: set[Symbol] = set()  # the definitions that write a table
        self.open_uses: dict[tuple[Site, Open, str], None] = {}  # each with its access; the callers know their models
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        values = Values(self)
        self.held, self.held_or_open, self.typed = values.held, values.held_or_open, values.typed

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

    def is_query(self, held: Held) -> bool:
        return held.form is Form.QUERY or (held.form is Form.CLASS and self.orm.class_is_query)

    # Uses

    def use(self, site: Site, held: Held | None, *accesses: str) -> None:
        if held and WRITE in accesses:
            self.writers.add(site.enclosing)
        if held and isinstance(held.model, Open):
            self.open_uses.update(dict.fromkeys((site, held.model, access) for access in accesses))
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
