"""TypeORM's entities, repositories, managers, query builders and listeners."""

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.machinery.annotations import annotated_name, annotations_named
from pipeline.frameworks.machinery.chains import chain_of
from pipeline.frameworks.machinery.classes import lineage, lineage_members, production_classes
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Declaration, Framework
from pipeline.frameworks.machinery.names import snake_case
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.resolve.program import Symbol

_PACKAGES = "typeorm @nestjs/typeorm"
_FINDS_ONE = "findOne findOneBy findOneOrFail findOneByOrFail findOneById preload"
_READS = f"""{_FINDS_ONE} find findBy findAndCount findAndCountBy findByIds count countBy exist exists existsBy sum
    average minimum maximum"""
_WRITES = "save insert update upsert delete remove softDelete softRemove recover restore increment decrement clear"
_JOINS = """leftJoin innerJoin leftJoinAndSelect innerJoinAndSelect leftJoinAndMapOne leftJoinAndMapMany
    innerJoinAndMapOne innerJoinAndMapMany"""
_BUILDS = f"""createQueryBuilder select addSelect where andWhere orWhere orderBy addOrderBy groupBy skip take limit
    offset setParameter setParameters getOne getOneOrFail getMany getManyAndCount getCount getRawOne getRawMany
    getExists {_JOINS}"""
_REPOSITORIES = ("getRepository", "getTreeRepository")


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    for annotation in ("Entity", "ViewEntity"):
        if any(annotations_named(flow, cls, _PACKAGES, annotation)):
            return annotated_name(flow, cls, _PACKAGES, annotation) or snake_case(cls.definition.name)
    if any(annotations_named(flow, cls, _PACKAGES, "ChildEntity")):
        return next(filter(None, (_table(flow, parent) for parent in lineage(flow.code, cls)[1:2])), None)
    return None


def _define(mapping: Mapping) -> None:
    flow = mapping.flow
    for cls in production_classes(mapping.scan):
        if table := _table(flow, cls):
            mapping.add(cls, table)
    for cls in mapping.classes():
        for field in lineage_members(flow.code, cls):
            marks = {mark.called_name(): mark for mark in decorators_of(field)}
            for kind in (kind for kind in marks if kind in ("OneToOne", "ManyToOne", "OneToMany", "ManyToMany")):
                results = (value for thunk in flow.functions(marks[kind].argument(0)) for value in values_of(thunk))
                given = (*results, Term(field.unit, field.definition.type))
                if target := next(filter(None, map(mapping.held, given)), None):
                    name, through = field.definition.name, ""
                    if "JoinTable" in marks:
                        default = snake_case(f"{mapping.tables[cls]}_{name}_{mapping.table_of(target)}")
                        through = annotated_name(flow, field, _PACKAGES, "JoinTable") or default
                    form = Form.ROWS if kind.endswith("Many") else Form.ROW
                    mapping.relations[cls][name] = Held(target.model, form, through)


def _special(mapping: Mapping, term: Term) -> Held | None:
    name = term.called_name()
    if name in (*_REPOSITORIES, "createQueryBuilder", *_FINDS_ONE.split(), "create"):
        given = mapping.held(term.argument(0))
        if given and given.form is Form.CLASS and not mapping.flow.own_callees(term):
            return Held(given.model, Form.QUERY if name in (*_REPOSITORIES, "createQueryBuilder") else Form.ROW)
    if name == "extend" and (on := mapping.held(term.receiver())) and on.form is Form.QUERY:
        return on
    return None


def _joins(mapping: Mapping, call: Term) -> list[list[str]]:
    flow = mapping.flow
    if call.called_name() in _JOINS.split():
        return [text.split(".")[1:] for text in flow.constants(call.argument(0))]
    paths = []
    for given in flow.field(call.argument(0), "relations"):
        literal = given.object_literal()
        paths += [[key] for key in literal.names or ()] if literal else []
        paths += [text.split(".") for text in flow.listed_constants(given)]
    return paths


def _link_managers(mapping: Mapping) -> None:
    """Links the calls that are given their entity, as `manager.save(user)` and `builder.from(User)` are."""
    for site, call in mapping.calls(f"{_READS} {_WRITES} {_JOINS} createQueryBuilder from into".split()):
        name, on = call.called_name(), mapping.held(call.receiver())
        if on and name not in ("from", "into", *_JOINS.split()):
            continue
        is_ours = any(one.startswith("typeorm") for one in mapping.flow.callee_names(call))
        given = mapping.held(call.argument(0))
        if not given and is_ours and name in ("from", "into", "update"):
            given = next((Held(text, Form.CLASS) for text in mapping.flow.constants(call.argument(0))), None)
        if given and (is_ours or (given.form is Form.CLASS and not mapping.flow.callee_names(call))):
            is_written = any(link.called_name() in _WRITES.split() for link in chain_of(call))
            mapping.use(site, given, WRITE if is_written else READ)


MODELS = Orm(
    define=_define,
    reads=f"{_READS} {_BUILDS}",
    writes=_WRITES,
    row_reads="reload",
    row_writes="save remove softRemove recover",
    gives_row=f"{_FINDS_ONE} getOne getOneOrFail create save",
    holders=r"typeorm\b.*(Repository|QueryBuilder)",
    class_is_query=True,
    special=_special,
    joins=_joins,
    find=_link_managers,
)
HOOKS: list[Declaration] = [
    Registered(r"typeorm\b.*\.((Before|After)(Insert|Update|Remove|SoftRemove|Recover)|AfterLoad)"),
    Registered(r"typeorm\b.*\.EventSubscriber", members=r"listenTo|(before|after)[A-Z]\w+"),
    CalledMembers(r"typeorm\b.*\.MigrationInterface", "up|down", "migration", loads_class=True),
    CalledMembers(r"typeorm\b.*\.ValueTransformer", "to|from"),
]

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS, *HOOKS])
