"""Android's Room: its entities, and the methods of a DAO that write them. `raw_sql.py` reads the SQL of `@Query`."""

from extractors.facts import VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.annotations import annotations_named, mark_at, marked
from pipeline.frameworks.machinery.classes import declared_members, production_classes
from pipeline.frameworks.machinery.conventions import Registered
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.frameworks.machinery.types import declared_type, own_classes, parameter_types
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Value

_PACKAGES = "androidx.room android.arch.persistence.room"


def _define(mapping: Mapping) -> None:
    flow = mapping.flow
    for cls in production_classes(mapping.scan):
        for mark in annotations_named(flow, cls, _PACKAGES, "Entity"):
            mapping.add(cls, next(iter(flow.constants(mark.argument(None, "tableName"))), cls.definition.name))


def _use(mapping: Mapping, method: Symbol, types: list[Value], access: str) -> None:
    for cls in own_classes(*types):
        if cls in mapping.tables:
            mapping.use(Site.of(method), Held(cls, Form.ROW), access)


def _find(mapping: Mapping) -> None:
    scan, flow = mapping.scan, mapping.flow
    for site in marked(scan, "Insert Update Delete Upsert"):
        mark = mark_at(site)
        named = [flow.value(entity)] if mark and (entity := mark.argument(None, "entity")) else []
        _use(mapping, site.enclosing, named or parameter_types(scan.code, site.enclosing), WRITE)
    for site in marked(scan, "Query"):  # each `@Relation` of its result is loaded by a further query
        for result in own_classes(declared_type(scan.code, site.enclosing)):
            for member in declared_members(result, *VARIABLE_KINDS):
                for mark in annotations_named(flow, member, _PACKAGES, "Relation"):
                    entity, junction = (
                        mark.argument(None, "entity"),
                        flow.select(mark, "associateBy.value associateBy.0"),
                    )
                    held = flow.value(entity) if entity else declared_type(scan.code, member)
                    _use(mapping, site.enclosing, [held, *map(flow.value, junction)], READ)


FRAMEWORK = Framework(
    packages=_PACKAGES,
    declarations=[Orm(define=_define, find=_find), Registered(r"androidx\.room\.TypeConverter", "serializer")],
)
