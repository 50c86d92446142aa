"""Exposed, in which a table is an object and a query starts with it: `Users.selectAll()`."""

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import production_classes
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance, This

_JOINS = ("join", "innerJoin", "leftJoin", "rightJoin", "fullJoin", "crossJoin")
_READS = "select selectAll all find findById count"
_WRITES = """insert insertAndGetId insertIgnore insertIgnoreAndGetId insertReturning batchInsert batchUpsert
    batchReplace upsert replace update updateReturning deleteWhere deleteIgnoreWhere deleteReturning deleteAll new"""


def _base_argument(scan: Scan, cls: Symbol) -> Term | None:
    """The first argument of the base class's constructor, as in `Table("users")`."""
    calls = (Term.at(site) for site in scan.code.sites(cls.unit) if site.enclosing is cls)
    made = (call for call in calls if type(call.callee().expression) is ex.ClassOf)
    return next((call.argument(0, "name", "table") for call in made), None)


def _class_of(scan: Scan, term: Term | None) -> Symbol | None:
    """The object that a name stands for. An entity's class stands for its companion."""
    value = scan.flow.value(term) if term else None
    if isinstance(value, Instance | This):
        return value.cls
    companions = [one for cls in scan.flow.functions(term) for one in scan.code.evaluator.receivers.companions(cls)]
    return next((one.cls for one in companions if type(one) is Instance), None)


def _tables(scan: Scan) -> dict[Symbol | None, str]:
    """The table of each `object Users : Table()`, and of each entity's `companion object : EntityClass(Users)`."""
    tables: dict[Symbol | None, str] = {}
    bases_of, entities = scan.code.evaluator.ancestry.bases_outside, []
    for cls in (cls for cls in production_classes(scan) if cls.kind == "object"):
        bases = [outside_name(base) for base in bases_of(cls)]
        if any(name.endswith("Table") for name in bases):
            given = scan.flow.constants(_base_argument(scan, cls))
            tables[cls] = name = given[0] if given else cls.definition.name.removesuffix("Table").lower()
            scan.shared(KnownTables).names.add(name.lower())
            scan.findings.edge(cls, scan.findings.shared("table", name), "references", Site.of(cls))
        elif any(name.endswith("EntityClass") for name in bases):
            entities.append(cls)
    return tables | {cls: tables.get(_class_of(scan, _base_argument(scan, cls)), "") for cls in entities}


def _sources(call: Term) -> list[Term | None]:
    """What a query is made on, and what is joined to that."""
    links = [call, *call.chain()]
    return [links[-1].receiver(), *(link.argument(0) for link in links if link.called_name() in _JOINS)]


def _find(scan: Scan) -> None:
    tables = _tables(scan)
    for access, names in ((READ, _READS), (WRITE, _WRITES)) if tables else ():
        for site in scan.code.outside_calls(names.split()):
            used = (tables.get(_class_of(scan, source), "") for source in _sources(Term.at(site)))
            record_access(scan, site, dict.fromkeys(used), access)


FRAMEWORK = Framework(packages="org.jetbrains.exposed.", find=_find)
