"""Active Record's models: their tables and associations, and the calls that read and write them."""

from collections import defaultdict

import inflection

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.classes import declared_member, lineage
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE, record_access
from pipeline.resolve.program import Symbol

_ASSOCIATIONS = ("belongs_to", "has_one", "has_many", "has_and_belongs_to_many")
_JOINS = "joins left_joins left_outer_joins includes preload eager_load"
_FINDS = "find find_by find_by! find_sole_by sole first first! second last last! take take! find_or_initialize_by"
_UPSERTS = "find_or_create_by find_or_create_by! create_or_find_by create_or_find_by! first_or_create first_or_create!"


def _define(mapping: Mapping) -> None:
    flow, is_test = mapping.flow, mapping.code.evaluator.program.is_test
    declared: dict[Symbol, list[Term]] = defaultdict(list)
    for site in mapping.code.named(["table_name", "abstract_class", "primary_abstract_class", *_ASSOCIATIONS]):
        declared[site.enclosing.whole].append(Term.at(site))

    def is_abstract(cls: Symbol) -> bool:
        is_marked = any("abstract_class" in call.called_name() for call in declared[cls])
        return is_marked or cls.definition.name == "ApplicationRecord"

    def table_of(line: list[Symbol]) -> str:
        given = (call.argument(0) for cls in line for call in declared[cls] if call.called_name() == "table_name=")
        return next((name for term in given for name in flow.constants(term)), "") or _default_name(mapping, line[-1])

    models = subclasses_of(mapping.scan, r"ActiveRecord(\.|::)Base|ApplicationRecord")
    concrete = dict.fromkeys(cls for cls in models if cls.kind == "class" and not is_abstract(cls))
    for cls in (cls for cls in concrete if not is_test(cls.unit.path)):
        mapping.add(cls, table_of([one for one in lineage(flow.code, cls) if one in concrete]))
    for cls in mapping.classes():
        for call in (call for owner in reversed(lineage(flow.code, cls)) for call in declared[owner]):
            if call.called_name() in _ASSOCIATIONS:
                _associate(mapping, cls, call)


def _default_name(mapping: Mapping, cls: Symbol) -> str:
    outer = cls.parent and cls.parent.whole
    prefix = declared_member(outer, "table_name_prefix") if outer else None
    given = mapping.flow.listed_constants(*values_of(prefix)) if prefix else []
    if outer in mapping.tables and outer:
        given = [f"{inflection.singularize(mapping.tables[outer])}_"]
    return "".join(given[:1]) + inflection.tableize(cls.definition.name.rpartition("::")[2])


def _associate(mapping: Mapping, cls: Symbol, call: Term) -> None:
    def option(key: str) -> str:
        return next(iter(mapping.flow.constants(call.argument(None, key))), "")

    is_many = call.called_name().endswith("many")
    for name in mapping.flow.constants(call.argument(0))[:1]:
        source = option("source") or name
        between = mapping.relations[cls].get(option("through"))
        default = inflection.camelize(inflection.singularize(source) if is_many else source)
        onward = mapping.relation(between, source) or mapping.relation(between, inflection.singularize(source))
        target = onward.model if onward else mapping.named((option("class_name") or default).rpartition("::")[2], cls)
        if isinstance(target, Symbol):
            through = mapping.table_of(between) if between else ""
            if call.called_name() == "has_and_belongs_to_many":
                through = option("join_table") or "_".join(sorted([mapping.tables[cls], mapping.tables[target]]))
            mapping.relations[cls][name] = Held(target, Form.QUERY if is_many else Form.ROW, through)


def _joins(mapping: Mapping, call: Term) -> list[list[str]]:
    if call.called_name() not in _JOINS.split():
        return []
    named = mapping.flow.listed_constants
    nested = [[key, inner] for key, value in call.keyword_arguments() for inner in named(value) or [""]]
    return [[name] for name in named(*call.arguments())] + nested


def _find(mapping: Mapping) -> None:
    """Links the calls that the resolver led to a member of the model: scopes, associations and their builders."""
    scopes = {
        name
        for site in mapping.code.named(["scope"])
        if site.enclosing.whole in mapping.tables
        for name in mapping.flow.constants(Term.at(site).argument(0))
    }
    associations = {name for related in mapping.relations.values() for name in related}
    makers = {f"create_{name}{mark}": name for name in associations for mark in ("", "!")}
    for site in mapping.code.named(sorted(scopes | associations | makers.keys())):
        call = Term.at(site)
        name, on = call.called_name(), mapping.held(receiver_of(call))
        if on is None or site.enclosing.kind not in (*FUNCTION_KINDS, "file"):
            continue
        if name in scopes and mapping.is_query(on):
            mapping.use(site, on, READ)
        elif on.form is Form.ROW and name in makers:
            mapping.use(site, mapping.relation(on, makers[name]), WRITE)
        elif on.form is Form.ROW and (related := mapping.relation(on, name)):
            assigned = name.endswith("=") or not _is_only_written(mapping, call)
            record_access(mapping.scan, site, [mapping.table_of(related), related.through] * assigned, READ)


def _is_only_written(mapping: Mapping, call: Term) -> bool:
    """Whether an association is only named to be written, as in `user.posts.create`."""
    after = call.unit.expressions[call.id + 1 : call.id + 2]
    names = [one.name for one in after if type(one) is ex.Member and one.owner == call.id]
    return any(name in mapping.writes or name in ("build", "new", "<<") for name in names)


MODELS = Orm(
    define=_define,
    reads=f"""{_FINDS} {_UPSERTS} {_JOINS} all where not or order reorder limit offset group having distinct select
        unscoped merge lock pluck pick ids count sum average minimum maximum exists? any? none? many? empty? find_each
        find_in_batches in_batches find_by_sql""",
    writes=f"""{_UPSERTS} create create! insert insert! insert_all insert_all! upsert upsert_all update update!
        update_all update_counters increment_counter decrement_counter touch_all delete_all delete_by destroy_all
        destroy_by delete destroy""",
    row_reads="reload lock!",
    row_writes="""save save! update update! update_attribute update_attributes update_attributes! update_column
        update_columns destroy destroy! delete touch increment! decrement! toggle!""",
    gives_row=f"{_FINDS} {_UPSERTS} new build create create!",
    links="<< push",
    holders=r"ActiveRecord(\.|::)Relation",
    class_is_query=True,
    joins=_joins,
    find=_find,
)

FRAMEWORK = Framework(declarations=[MODELS])
