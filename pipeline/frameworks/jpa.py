"""The entities of JPA, as Hibernate and Spring Data use them. `raw_sql.py` reads JPQL by the names found here."""

import math
import re

from extractors.facts import VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.annotations import annotated_name, annotations_named
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.classes import declared_members, lineage, lineage_members, production_classes
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Declaration, Framework
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance

_PACKAGES = "javax.persistence jakarta.persistence org.springframework.data org.hibernate"
_MANAGERS = (*_PACKAGES.split(), "EntityManager.", "Session.")
_PERSISTENCE = r"((javax|jakarta)\.persistence\.)?"  # the package is unknown after a wildcard import
_DERIVED = {
    READ: re.compile(r"(find|read|get|query|search|stream|count|exists)([A-Z]\w*)?"),
    WRITE: re.compile(r"(delete|remove|save|insert)([A-Z]\w*)?"),
}
_MANAGER_WRITES = "persist merge remove save saveOrUpdate update delete createCriteriaUpdate createCriteriaDelete"
_MANAGER_READS = "find get load getReference refresh from createCriteria"


def _physical(flow: Dataflow, name: str) -> str:
    """Spring Boot's naming strategy turns every name into snake case, and Hibernate's own leaves it."""
    if not flow.code.mentions("org.springframework.boot"):
        return name
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z0-9])", "_", name).lower()


def _entity_name(flow: Dataflow, cls: Symbol) -> str:
    return annotated_name(flow, cls, _PACKAGES, "Entity") or cls.definition.name


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    entities = [
        one for one in lineage(flow.code, cls) if any(annotations_named(flow, one, _PACKAGES, "Entity", "Table"))
    ]
    if cls not in entities:
        return None
    given = (
        mark.argument(None, "strategy") for mark in annotations_named(flow, entities[-1], _PACKAGES, "Inheritance")
    )
    has_own = any(getattr(term.expression, "name", "") in ("JOINED", "TABLE_PER_CLASS") for term in given if term)
    cls = cls if has_own else entities[-1]
    return _physical(flow, annotated_name(flow, cls, _PACKAGES, "Table") or _entity_name(flow, cls))


def _define(mapping: Mapping) -> None:
    flow, entities = mapping.flow, mapping.scan.shared(KnownTables).entities
    for cls in production_classes(mapping.scan):
        if cls.definition.decorators and (table := _table(flow, cls)):
            mapping.add(cls, table)
    for cls in mapping.classes():
        for field in lineage_members(flow.code, cls, *VARIABLE_KINDS):
            target = mapping.held(Term(field.unit, field.definition.type))
            if target and target.model in mapping.tables:
                through = annotated_name(flow, field, _PACKAGES, "JoinTable") or ""
                for mark in annotations_named(flow, field, _PACKAGES, "ManyToMany"):
                    if not through and not mark.argument(None, "mappedBy"):
                        through = f"{mapping.tables[cls]}_{field.definition.name}"
                mapping.relations[cls][field.definition.name] = target._replace(through=_physical(flow, through))
    for cls in mapping.classes():
        paths = [(_entity_name(flow, cls), Held(cls, Form.ROW))]
        for path, held in paths:  # the list grows meanwhile
            entities[path] = [mapping.table_of(held), held.through]
            if path.count(":") < 2 and isinstance(held.model, Symbol):
                paths += [(f"{path}:{name}", target) for name, target in mapping.relations[held.model].items()]


def _find(mapping: Mapping) -> None:
    _link_repositories(mapping)
    _link_named_queries(mapping)
    flow, findings = mapping.flow, mapping.scan.findings
    for site, call in mapping.calls(sorted(mapping.reads | mapping.writes)):
        receiver = receiver_of(call)
        on = flow.value(receiver) if receiver else None
        if type(on) is Instance and on.cls.kind == "interface" and not on.cls.unit.is_stub and mapping.typed(on):
            findings.edge(site.enclosing, on.cls, "depends_on", site)  # the interface inherits the method
    for site, call in mapping.calls(f"{_MANAGER_READS} {_MANAGER_WRITES}".split()):
        on_repository = (held := mapping.held(receiver_of(call))) and held.form is Form.QUERY
        if not on_repository and any(name.startswith(_MANAGERS) for name in flow.callee_names(call)):
            access = WRITE if call.called_name() in _MANAGER_WRITES.split() else READ
            mapping.use(site, mapping.held(call.argument(0)), access)
    for cls in production_classes(mapping.scan):
        for mark in annotations_named(flow, cls, _PACKAGES, "EntityListeners"):
            for item in flow.items(mark.argument(0, "value")):
                value = flow.value(item)
                for listener in value.arguments if type(value) is Instance else ():
                    if type(listener) is Instance and not listener.cls.unit.is_stub:
                        findings.runs(cls, listener.cls, Site.of(cls))


def _link_repositories(mapping: Mapping) -> None:
    """A repository's method with no query of its own gets one from its name."""
    for cls in (cls for cls in production_classes(mapping.scan) if cls.kind == "interface"):
        held = mapping.typed(Instance(cls.whole))
        for method in declared_members(cls) if held and held.form is Form.QUERY else ():
            marks = {mark.called_name(): mark for mark in decorators_of(method)}
            if method.kind != "method" or method.definition.signature.startswith("default "):
                continue
            accesses = [access for access, named in _DERIVED.items() if named.fullmatch(method.definition.name)]
            if query := marks.get("Query") or marks.get("NativeQuery"):
                is_generic = any("#entityName" in text for text in mapping.flow.constants(query.argument(0, "value")))
                accesses = [WRITE if "Modifying" in marks else READ] * is_generic
            mapping.use(Site.of(method), held, *accesses)
            graph = marks.get("EntityGraph")
            for path in mapping.flow.listed_constants(graph and graph.argument(None, "attributePaths")):
                mapping.use_path(Site.of(method), held, path.split("."))


def _link_named_queries(mapping: Mapping) -> None:
    if not (calls := list(mapping.calls(["createNamedQuery", "getNamedQuery"]))):
        return
    from extractors.infra.sql_uses import accesses_in  # it imports sqlglot, which is slow to load

    flow, known = mapping.flow, mapping.scan.shared(KnownTables)
    marks = [mark for cls in mapping.classes() for mark in decorators_of(cls)]
    marks += [item for mark in marks for item in flow.items(mark.argument(0, "value"))]
    queries = {name: mark for mark in marks for name in flow.constants(mark.argument(None, "name"))}
    for site, call in calls:
        named = [queries[name].argument(None, "query") for name in flow.constants(call.argument(0)) if name in queries]
        for uses in accesses_in(flow.listed_constants(*named), math.inf):
            for name, access, _ in uses:
                record_access(mapping.scan, site, known.named(name), access)


MODELS = Orm(
    define=_define,
    reads="findById findAll findAllById findOne findBy existsById exists count getById getOne getReferenceById",
    writes="""save saveAll saveAndFlush saveAllAndFlush insert delete deleteById deleteAll deleteAllById deleteInBatch
        deleteAllInBatch deleteAllByIdInBatch""",
    gives_row="save saveAndFlush getById getOne getReferenceById findById findOne findAll findAllById saveAll",
    holders=r"org\.springframework\.data\..*(Repository|Executor)|(Jpa|(List)?(Crud|PagingAndSorting))Repository",
    find=_find,
)
HOOKS: list[Declaration] = [
    Registered(rf"{_PERSISTENCE}((Pre|Post)(Persist|Update|Remove)|PostLoad)"),
    CalledMembers(rf"{_PERSISTENCE}AttributeConverter", "convertTo(DatabaseColumn|EntityAttribute)", loads_class=True),
]

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS, *HOOKS])
