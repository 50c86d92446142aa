"""Entity Framework's models, which are the classes that a context has a `DbSet` of or configures."""

import re
from bisect import bisect_left
from collections import defaultdict

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, receiving_call, values_of
from pipeline.frameworks.machinery.annotations import annotated_name
from pipeline.frameworks.machinery.chains import chain_of, receiver_of
from pipeline.frameworks.machinery.classes import lineage, lineage_members, production_symbols
from pipeline.frameworks.machinery.conventions import CalledMembers, subclasses_of
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.names import snake_case
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.calls import link_tracked_changes
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.frameworks.machinery.types import declared_type
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Instance, This, Value

_PACKAGES = "Microsoft.EntityFrameworkCore System.Data.Entity"
_NAMESPACE = r"((Microsoft\.EntityFrameworkCore|System\.Data\.Entity|Microsoft\.AspNetCore\.Identity)\.(\w+\.)*)?"
_SET = rf"{_NAMESPACE}I?DbSet"
_CONTEXT = rf"{_NAMESPACE}(Identity|ApiAuthorization)?DbContext"
_CONFIGURATION = rf"{_NAMESPACE}(I?EntityTypeConfiguration|EntityTypeBuilder)"
_WRITES = "Add AddAsync AddRange AddRangeAsync AddOrUpdate Update UpdateRange Remove RemoveRange"
_REPOSITORY = r"(Ardalis\.Specification\.(\w+\.)?)?I?(Read)?RepositoryBase"
_REPOSITORY_READS = "GetById GetBySpec FirstOrDefault SingleOrDefault List Count Any"
_REPOSITORY_WRITES = "Add AddRange Update UpdateRange Delete DeleteRange"
_BULK_WRITES = "ExecuteDelete ExecuteDeleteAsync ExecuteUpdate ExecuteUpdateAsync"


def _argument(value: Value, pattern: str) -> Symbol | None:
    """The repository's class that a matching generic type has as its first argument."""
    if isinstance(value, External | Instance) and value.arguments and re.fullmatch(pattern, outside_name(value)):
        first = value.arguments[0]
        return first.cls if type(first) is Instance and not first.cls.unit.is_stub else None
    return None


def _type_argument(mapping: Mapping, call: Term) -> Value:
    written = call.expression
    given = written.type_arguments if type(written) is ex.Call else ()
    return mapping.flow.value(call.part(given[0])) if given else None


def _configured(mapping: Mapping, builder: Term | None) -> Symbol | None:
    """The class that a builder configures: one from `Entity<T>()`, its callback's, or a configuration's."""
    if builder is None:
        return None
    if builder.called_name() == "Entity":
        given = _type_argument(mapping, builder)
        return given.cls if type(given) is Instance and not given.cls.unit.is_stub else None
    if builder.is_call:
        return None if builder.called_name().startswith("Owns") else _configured(mapping, receiver_of(builder))
    value, written = mapping.flow.value(builder), builder.expression
    types = mapping.flow.evaluator.ancestry.ancestors(value.cls) if type(value) is This else [value]
    if found := next(filter(None, (_argument(one, _CONFIGURATION) for one in types)), None):
        return found
    call = receiving_call(builder.unit.symbols[written.function]) if type(written) is ex.Parameter else None
    return _configured(mapping, call) if call and call.called_name() == "Entity" else None


def _sets(mapping: Mapping) -> dict[Symbol, Symbol]:
    fields = (one for one in mapping.scan.shared(production_symbols) if one.kind in VARIABLE_KINDS and one.parent)
    typed = ((one, _argument(declared_type(mapping.code, one), _SET)) for one in fields)
    return {field: model for field, model in typed if model}


def _define(mapping: Mapping) -> None:
    flow, names = mapping.flow, dict[Symbol, str]()
    for field, model in _sets(mapping).items():
        if field.kind == "property" or field.definition.name[0].isupper():
            names.setdefault(model, field.definition.name)
    for _, call in mapping.calls(["Entity"]):
        if entity := _configured(mapping, call):
            names.setdefault(entity, entity.definition.name)
    for cls in subclasses_of(mapping.scan, _CONFIGURATION):
        for entity in filter(None, (_argument(one, _CONFIGURATION) for one in flow.evaluator.ancestry.ancestors(cls))):
            names.setdefault(entity, entity.definition.name)
    if any(mapping.calls(["UseSnakeCaseNamingConvention"])):
        names = {model: snake_case(name) for model, name in names.items()}
    given = {model: annotated_name(flow, model, f"{_PACKAGES} System.ComponentModel", "Table") for model in names}
    for _, call in mapping.calls(["ToTable", "ToView"]):
        if entity := _configured(mapping, receiver_of(call)):
            given |= dict(zip([entity], flow.constants(call.argument(0, "name")), strict=False))
    for model in names | given:  # a hierarchy shares its root's table, unless a class names its own
        line = [one for one in lineage(flow.code, model) if one in names or one in given] or [model]
        if table := next(filter(None, map(given.get, line)), names.get(line[-1])):
            mapping.add(model, table)
    for cls in mapping.classes():
        for field in lineage_members(flow.code, cls, *VARIABLE_KINDS):
            target = mapping.typed(declared_type(flow.code, field))
            if target and target.model in mapping.tables:
                mapping.relations[cls][field.definition.name] = target


def _special(mapping: Mapping, term: Term) -> Held | None:
    if term.called_name() == "Set" and not term.arguments() and (held := mapping.typed(_type_argument(mapping, term))):
        return Held(held.model, Form.QUERY)
    return None


def _root(call: Term) -> Term | None:
    """What a chain of calls starts from: a member such as `db.Posts`, or the call `Set<Post>()`."""
    links = list(chain_of(call))
    return next((link for link in links if link.called_name() == "Set"), None) or receiver_of(links[-1])


def _is_context(mapping: Mapping, call: Term) -> bool:
    receiver = receiver_of(call)
    value = mapping.flow.value(receiver) if receiver else None
    bases = mapping.flow.evaluator.ancestry.ancestors(value.cls) if isinstance(value, Instance | This) else [value]
    return any(isinstance(b, External | Instance) and re.fullmatch(_CONTEXT, outside_name(b)) for b in bases)


def _find(mapping: Mapping) -> None:
    """Each mention of a set reads its table, unless it is the one that a write is called on."""
    flow, mentions = mapping.flow, defaultdict[Term, list[Site]](list)
    fields = [one for one in mapping.scan.shared(production_symbols) if one.kind in VARIABLE_KINDS]
    sets = {one for one in fields if "DbSet" in one.definition.signature}
    names = sorted({field.definition.name for field in sets})
    for site in (*mapping.code.named(names, Role.READ), *mapping.code.named(["Set"])):
        held = mapping.held(Term.at(site))
        is_assigned = site.enclosing in sets or (site.enclosing.kind == "constructor" and _is_kept(site, sets, mapping))
        if held and held.form is Form.QUERY and not is_assigned:
            mentions[Term.at(site)].append(site)
    for sites in mentions.values():
        sites.sort(key=lambda site: (site.line, site.col))
    for site, call in mapping.calls(f"{_WRITES} {_BULK_WRITES} Attach Entry Find FindAsync".split()):
        name, root = call.called_name(), _root(call)
        on = mapping.held(root)
        is_direct = root == receiver_of(call) or name in _BULK_WRITES.split()
        if root and on and on.form is Form.QUERY and is_direct and not name.startswith("Find"):
            mapping.use(site, None if name == "Attach" else on, WRITE)
            earlier = bisect_left(mentions[root], (site.line, site.col), key=lambda one: (one.line, one.col))
            del mentions[root][max(0, earlier - 1) : earlier]
        elif name != "Attach" and _is_context(mapping, call):
            held = mapping.typed(_type_argument(mapping, call)) or mapping.held(call.argument(0))
            is_read = name.startswith("Find") or (name == "Entry" and not _sets_state(site))
            mapping.use(site, held, READ if is_read else WRITE)
    _link_repositories(mapping)
    link_tracked_changes(mapping, mapping.code.named(["SaveChanges", "SaveChangesAsync"]))
    for term, sites in mentions.items():
        for site in sites:
            mapping.use(site, mapping.held(term), READ)
    for site, call in mapping.calls(["Include", "ThenInclude"]):
        path: list[str] = []
        for link in chain_of(call):
            results = [value for function in flow.functions(link.argument(0)) for value in values_of(function)]
            path = [ex.name_of(value.expression) or "" for value in results] + path
            path = [name for text in flow.constants(link.argument(0)) for name in text.split(".")] + path
            if link.called_name() != "ThenInclude":
                break
        mapping.use_path(site, mapping.held(_root(call)), path)


def _is_kept(site: Site, sets: set[Symbol], mapping: Mapping) -> bool:
    """Whether a mention is one side of `_set = context.Set<T>()`."""
    term = Term.at(site)
    return mapping.flow.definition(term) in sets or term.called_name() == "Set"


def _sets_state(site: Site) -> bool:
    return any(type(one) is ex.Member and one.owner == site.id and one.name == "State" for one in site.unit.expressions)


def _link_repositories(mapping: Mapping) -> None:
    """Links the calls of the repositories that the library Ardalis.Specification builds on Entity Framework."""
    for names, access in ((_REPOSITORY_READS, READ), (_REPOSITORY_WRITES, WRITE)):
        for site, call in mapping.calls(f"{name}Async" for name in names.split()):
            receiver = receiver_of(call)
            on = mapping.flow.value(receiver) if receiver else None
            if type(on) is Instance and not on.cls.unit.is_stub and (held := mapping.typed(on)):
                mapping.use(site, held if held.form is Form.QUERY else None, access)


MODELS = Orm(define=_define, holders=f"{_SET}|{_REPOSITORY}", special=_special, find=_find)
HOOKS = [
    CalledMembers(_CONTEXT, "OnModelCreating|OnConfiguring|ConfigureConventions"),
    CalledMembers(rf"{_NAMESPACE}IEntityTypeConfiguration", "Configure", loads_class=True),
    CalledMembers(rf"{_NAMESPACE}IDesignTimeDbContextFactory", "CreateDbContext", loads_class=True),
    CalledMembers(
        rf"{_NAMESPACE}((Db)?Migration|ModelSnapshot)", "Up|Down|Build(Target)?Model", "migration", loads_class=True
    ),
]

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS, *HOOKS])
