"""GORM, whose models are the structs that its calls are given."""

import inflection

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import chain_of
from pipeline.frameworks.machinery.classes import declared_members
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.names import snake_case
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.frameworks.machinery.types import declared_type
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance

_PACKAGES = ("gorm.io/gorm", "github.com/jinzhu/gorm")
_LOADS = ("First", "Last", "Take", "Find", "FindInBatches", "FirstOrInit", "FirstOrCreate")
_READS = (*_LOADS, "Count", "Pluck", "Scan", "Row", "Rows")
_SAVES = ("Create", "CreateInBatches", "Save", "Delete", "FirstOrCreate", "Updates")
_WRITES = (*_SAVES, "Update", "UpdateColumn", "UpdateColumns")
_HOOKS = (
    "TableName",
    "AfterFind",
    *(a + b for a in ("Before", "After") for b in ("Save", "Create", "Update", "Delete")),
)


def _is_ours(mapping: Mapping, call: Term) -> bool:
    return any(name.startswith(_PACKAGES) for name in mapping.flow.callee_names(call))


def _struct(mapping: Mapping, given: Term) -> Symbol | None:
    value = mapping.flow.value(given)
    while type(value) is Instance and value.cls.unit.is_stub and value.arguments:  # a slice
        value = value.arguments[0]
    return value.cls if type(value) is Instance and value.cls.kind == "struct" and not value.cls.unit.is_stub else None


def _source(call: Term) -> Term | None:
    """The call of a chain that chooses the table, if it is not the last one."""
    return next((link for link in chain_of(call) if link.called_name() in ("Table", "Model", "Raw")), None)


def _define(mapping: Mapping) -> None:
    for _, call in mapping.calls([*_LOADS, *_SAVES, "Model", "AutoMigrate", "Table"]):
        if not _is_ours(mapping, call) or _source(call) not in (None, call):
            continue
        mapping.tables |= {name: name for name in _names(mapping, call)}
        for given in call.arguments()[: None if call.called_name() == "AutoMigrate" else 1]:
            if (model := _struct(mapping, given)) and model not in mapping.tables:
                _add(mapping, model)
    for model in mapping.classes():
        for field in declared_members(model, "field"):
            if target := mapping.typed(declared_type(mapping.code, field)):
                mapping.relations[model][field.definition.name] = target


def _add(mapping: Mapping, model: Symbol) -> None:
    hooks = {name: hook for name in _HOOKS if (hook := mapping.flow.member(model, name))}
    given = mapping.flow.listed_constants(*values_of(hooks["TableName"])) if "TableName" in hooks else []
    mapping.add(model, given[0] if given else inflection.pluralize(snake_case(model.definition.name)))
    for hook in hooks.values():
        mapping.scan.findings.entry_point(hook, "hook")
        mapping.scan.findings.runs(model, hook, Site.of(hook))


def _names(mapping: Mapping, call: Term) -> list[str]:
    texts = mapping.flow.constants(call.argument(0)) if call.called_name() == "Table" else []
    return [text.split()[0].strip('`"') for text in texts if text.strip() and "(" not in text]


def _find(mapping: Mapping) -> None:
    for site, call in mapping.calls([*_READS, *_WRITES]):
        name, source = call.called_name(), _source(call) or call
        if not _is_ours(mapping, call) or any(link.called_name() == "Association" for link in chain_of(call)):
            continue
        named: list[Held | None] = [Held(table, Form.CLASS) for table in _names(mapping, source)]
        for held in named or [mapping.held_or_open(source.argument(0))] * (source.called_name() != "Raw"):
            mapping.use(site, held, *[READ] * (name in _READS), *[WRITE] * (name in _WRITES))
            for link in (link for link in chain_of(call) if link.called_name() in ("Preload", "Joins")):
                for path in mapping.flow.constants(link.argument(0)):
                    mapping.use_path(site, held, path.split("."))


FRAMEWORK = Framework(packages=" ".join(_PACKAGES), declarations=[Orm(define=_define, find=_find)])
