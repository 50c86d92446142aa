"""Doctrine's entities and repositories, and the calls that read and write their tables."""

import re

import inflection

from extractors import expressions as ex
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.annotations import annotated_name, annotations_named
from pipeline.frameworks.machinery.classes import lineage_members, production_classes
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, subclasses_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.calls import link_tracked_changes
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.php import class_named, classes_of, method_named
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables
from pipeline.frameworks.machinery.types import declared_type, own_classes
from pipeline.resolve.program import Symbol

_MAPPING = "Doctrine.ORM.Mapping."
_REPOSITORY = r"Doctrine\..*\.(Service)?EntityRepository"
_EVENTS = r"(pre|post|on)(Persist|Update|Remove|Load|Flush|Clear)"
_JOINS = "join leftJoin innerJoin"
_FINDER = re.compile(r"(find(One)?|count)By[A-Z]\w*")


def _entities(scan: Scan) -> dict[Symbol, Term]:
    """Each entity with the attribute that marks it."""
    classes = scan.shared(production_classes)
    return {cls: mark for cls in classes for mark in annotations_named(scan.flow, cls, _MAPPING, "Entity")}


def _named_classes(scan: Scan, given: Term | None, near: Symbol) -> list[Symbol]:
    """An annotation may leave out the namespace, and older code writes `ShopBundle:Cart`."""
    names = (text.rpartition(":")[2] for text in scan.flow.constants(given))
    by_ending = (class_named(scan, name, near.unit.path, is_whole=False) for name in names)
    return classes_of(scan, given) or list(filter(None, by_ending))


def _repositories(scan: Scan) -> dict[Symbol, Symbol]:
    """The entity of each repository class: the entity names the class, or the class's constructor names the entity."""
    found = {
        repository: entity
        for entity, mark in scan.shared(_entities).items()
        for repository in _named_classes(scan, mark.argument(0, "repositoryClass"), entity)
    }
    repositories = set(subclasses_of(scan, _REPOSITORY))
    for site in scan.code.outside_calls(["__construct"]):
        if site.enclosing.parent in repositories and site.enclosing.parent:
            for entity in classes_of(scan, Term.at(site).argument(1)):
                found[site.enclosing.parent] = entity
    return found


def _define(mapping: Mapping) -> None:
    """Symfony names a table in snake case, and Doctrine alone exactly as its class."""
    scan, in_symfony = mapping.scan, mapping.code.mentions("Symfony.Bundle.", "Doctrine.Bundle.")
    for cls in scan.shared(_entities):
        name = cls.definition.name
        table = annotated_name(scan.flow, cls, _MAPPING, "Table") or (
            inflection.underscore(name) if in_symfony else name
        )
        mapping.add(cls, table)
        scan.shared(KnownTables).entities[name] = [table]
    for cls in mapping.classes():
        for field in lineage_members(scan.code, cls, "field"):
            for mark in decorators_of(field):
                if scan.flow.calls(mark, r"Doctrine\.ORM\.Mapping\.(One|Many)To(One|Many)"):
                    _relate(mapping, cls, field, mark)


def _relate(mapping: Mapping, cls: Symbol, field: Symbol, mark: Term) -> None:
    named = _named_classes(mapping.scan, mark.argument(0, "targetEntity"), cls)
    for target in (named or own_classes(declared_type(mapping.code, field)))[:1]:
        through = annotated_name(mapping.flow, field, _MAPPING, "JoinTable") or ""
        mapping.relations[cls][field.definition.name.removeprefix("$")] = Held(target, Form.ROWS, through)


def _special(mapping: Mapping, term: Term) -> Held | None:
    scan = mapping.scan
    if term.method_name() in ("getRepository", "from"):
        entities = _named_classes(scan, term.argument(0), term.unit.symbols[0])
    else:
        repositories = scan.shared(_repositories)
        entities = [repositories[cls] for cls in own_classes(scan.flow.value(term))[:1] if cls in repositories]
    return Held(entities[0], Form.QUERY) if len(entities) == 1 and entities[0] in mapping.tables else None


def _joins(mapping: Mapping, call: Term) -> list[list[str]]:
    """`join('p.author', 'a')` is taken to start at the query's own entity."""
    joined = mapping.flow.constants(call.argument(0)) if call.method_name() in _JOINS.split() else []
    return [path.split(".")[1:] for path in joined]


def _find(mapping: Mapping) -> None:
    scan = mapping.scan
    for site, call in mapping.calls(["persist", "remove"]):
        held = mapping.held(call.argument(0))
        is_on_manager = not any("Collection" in name for name in scan.flow.callee_names(call))
        mapping.use(site, held if held and held.form is Form.ROW and is_on_manager else None, WRITE)
    for site, call in mapping.calls(["find", "from", "update", "delete"]):
        for entity in filter(mapping.tables.__contains__, scan.flow.functions(call.argument(0))):
            mapping.use(site, Held(entity, Form.QUERY), READ if call.method_name() in ("find", "from") else WRITE)
    for site, call in mapping.calls(filter(_FINDER.fullmatch, scan.code.spellings(("",)))):
        mapping.use(site, mapping.held(call.receiver()), READ)
    link_tracked_changes(mapping, [site for site, _ in mapping.calls(["flush"])])
    _link_own_methods(mapping)


def _link_own_methods(mapping: Mapping) -> None:
    """`getRepository(Post::class)->findLatest()` calls the entity's repository, also one that it does not name."""
    scan = mapping.scan
    by_entity = {entity: repository for repository, entity in scan.shared(_repositories).items()}
    names = {one.definition.name for cls in by_entity.values() for one in lineage_members(scan.code, cls, "method")}
    for site in scan.code.outside_calls(sorted(names - {"__construct"})):
        call = Term.at(site)
        origins = scan.flow.origins(call.receiver())
        made = (
            one.part(one.expression.alternatives[-1]) if type(one.expression) is ex.First else one for one in origins
        )
        for origin in (one for one in made if one.method_name() == "getRepository"):
            for entity in _named_classes(scan, origin.argument(0), site.enclosing):
                if method := method_named(scan, by_entity.get(entity), call.method_name()):
                    scan.findings.link(site, method, "calls")


ENTITIES = Orm(
    define=_define,
    reads=f"""{_JOINS} find findOneBy findBy findAll count matching createQueryBuilder select addSelect where andWhere
        orWhere orderBy addOrderBy groupBy setParameter setParameters setMaxResults setFirstResult set""",
    writes="update delete",
    gives_row="find findOneBy",
    holders=_REPOSITORY,
    special=_special,
    joins=_joins,
    find=_find,
)

FRAMEWORK = Framework(
    packages="Doctrine.",
    declarations=[
        ENTITIES,
        CalledMembers(
            r"Doctrine\..*\.AbstractMigration", "(pre|post)?([uU]p|[dD]own)|getDescription", "migration", True
        ),
        CalledMembers(
            r"Doctrine\..*\.(Abstract)?Fixture(Interface)?", "load|get(Dependencies|Order|Groups)", "script", True
        ),
        CalledMembers(r"Doctrine\..*\.EventSubscriber(Interface)?", f"getSubscribedEvents|{_EVENTS}", loads_class=True),
        Registered(r"Doctrine\.ORM\.Mapping\.(Pre|Post)(Persist|Update|Remove|Load|Flush)"),
        Registered(r"Doctrine\..*\.As(Doctrine|Entity)Listener", members=f"{_EVENTS}|__invoke"),
    ],
)
