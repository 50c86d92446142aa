"""Eloquent's models and the query builder: their tables and relations, and the calls that read and write them."""

import re

import inflection

from extractors import expressions as ex
from extractors.facts import Flag, Role
from extractors.languages.php.laravel import TO_MANY, TO_ONE
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import chain_of
from pipeline.frameworks.machinery.classes import lineage_members
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.php import classes_of, entries, method_named, setting
from pipeline.frameworks.machinery.table_access import READ, record_access
from pipeline.frameworks.machinery.types import is_test_code
from pipeline.resolve.program import Symbol

MODEL = r"Illuminate\.(Database\.Eloquent\.(Model|Relations\.(Morph)?Pivot)|Foundation\.Auth\.User)|Eloquent"
_TABLE = r"(Illuminate\.Support\.Facades\.)?DB\.(connection\.)?table|Illuminate\.Database\..*\.table"
_RETURNS_RELATION = re.compile(r": [\w\\]*?(?:Has(One|Many)|BelongsTo|Morph(To|One|Many))\w*$")
_EAGER = """with withCount withSum withExists load loadMissing loadCount has whereHas orWhereHas doesntHave
    whereDoesntHave withWhereHas whereRelation"""
_JOINS = "join leftJoin rightJoin crossJoin"
_FINDS = "find findOrFail findOrNew first firstOrFail firstWhere firstOrNew sole"
_UPSERTS = "firstOrCreate updateOrCreate createOrFirst"
_READS = f"""{_FINDS} {_UPSERTS} {_EAGER} {_JOINS} all get findMany query newQuery where orWhere whereIn whereNotIn
    whereNull whereNotNull whereRaw whereKey whereBetween whereDate select selectRaw distinct orderBy orderByDesc latest
    oldest groupBy limit take skip offset when withTrashed onlyTrashed inRandomOrder count sum avg min max exists
    doesntExist pluck value paginate simplePaginate cursorPaginate chunk chunkById cursor lazy"""
_WRITES = f"""{_UPSERTS} create forceCreate createMany insert insertGetId insertOrIgnore upsert update updateOrInsert
    increment decrement delete forceDelete destroy restore truncate save saveMany"""


def _define(mapping: Mapping) -> None:
    scan = mapping.scan
    for cls in subclasses_of(scan, MODEL):
        if cls.definition.name and not cls.definition.flags & Flag.ABSTRACT and not is_test_code(scan.code, cls):
            named = scan.flow.listed_constants(*setting(scan, cls, "$table"))
            mapping.add(cls, named[0] if named else inflection.tableize(cls.definition.name))
    for site in scan.code.matching(_TABLE):
        for name in _table_names(scan, Term.at(site)):
            mapping.add(name, name)
    for cls in mapping.classes():
        for method in reversed(lineage_members(scan.code, cls, "method")):
            for call in (link for value in values_of(method) for link in chain_of(value)):
                if call.method_name() in TO_ONE or call.method_name() in TO_MANY:
                    _relate(mapping, cls, method.definition.name, call)


def _table_names(scan: Scan, call: Term) -> list[str]:
    """The table in a call's first argument, without an alias."""
    return [name.split()[0] for name in scan.flow.constants(call.argument(0)) if name.strip()][:1]


def _relate(mapping: Mapping, cls: Symbol, name: str, call: Term) -> None:
    for target in classes_of(mapping.scan, call.argument(0, "related"))[:1]:
        through = ""
        if call.method_name() == "belongsToMany":
            given = call.argument(1, "table")
            pivots = [mapping.tables.get(pivot, "") for pivot in classes_of(mapping.scan, given)]
            default = "_".join(sorted(inflection.underscore(one.definition.name) for one in (cls, target)))
            through = next(iter(pivots or mapping.flow.constants(given)), default)
        mapping.relations[cls][name] = Held(target, Form.QUERY, through)


def _special(mapping: Mapping, term: Term) -> Held | None:
    if term.method_name() == "table" and mapping.flow.calls(term, _TABLE):
        return next((Held(name, Form.QUERY) for name in _table_names(mapping.scan, term)), None)
    return None


def _joins(mapping: Mapping, call: Term) -> list[list[str]]:
    """The relations in `with('author.team:id')` and `with(['tags' => ...])`."""
    if call.method_name() not in _EAGER.split():
        return []
    given = call.arguments()[: None if call.method_name().startswith(("with", "load")) else 1]
    keys = [key if key.id else value for term in given for key, value in entries(mapping.scan, term)]
    return [re.split("[: ]", path)[0].split(".") for path in mapping.flow.listed_constants(*given, *keys)]


def _find(mapping: Mapping) -> None:
    for site, call in mapping.calls(_JOINS.split()):
        if mapping.held(call.receiver()):
            record_access(mapping.scan, site, _table_names(mapping.scan, call), READ)
    _link_properties(mapping)
    _link_eager_loads(mapping)
    scopes = {one for cls in mapping.classes() for one in lineage_members(mapping.code, cls, "method")}
    for scope in sorted((one for one in scopes if re.match("scope[A-Z]", one.definition.name)), key=repr):
        for site in mapping.code.callers(scope):
            held = mapping.held(Term.at(site).receiver())
            mapping.use(site, held if held and held.form is Form.CLASS else None, READ)


def _link_properties(mapping: Mapping) -> None:
    """Reading `$post->author` calls the relation or the accessor of that name."""
    scan, names = mapping.scan, dict[str, str]()  # the method for each property
    for cls in mapping.classes():
        for method in (one.definition for one in lineage_members(scan.code, cls, "method")):
            accessor = re.fullmatch(r"get(\w+)Attribute", method.name)
            if accessor or method.signature.endswith(": Attribute"):
                name = accessor[1] if accessor else method.name
                names |= dict.fromkeys((f"${inflection.underscore(name)}", f"${_lower_first(name)}"), method.name)
            elif _RETURNS_RELATION.search(method.signature):
                names[f"${method.name}"] = method.name
        names |= {f"${name}": name for name in mapping.relations[cls]}
    for site in scan.code.named(names, Role.READ):
        if type(member := site.expression) is ex.Member and member.name in names:
            owner = Term.at(site).part(member.owner)
            held = mapping.held(owner)
            _link_method(mapping, site, owner, names[member.name])
            if held and held.form is Form.ROW and (related := mapping.relation(held, names[member.name])):
                record_access(scan, site, [mapping.table_of(related), related.through], READ)


def _link_eager_loads(mapping: Mapping) -> None:
    """`with('author')` names the relation's method. One further along a path is left unresolved."""
    relations = {name for related in mapping.relations.values() for name in related}
    for site in mapping.code.outside_calls(_EAGER.split()):
        for path in _joins(mapping, call := Term.at(site)):
            for step, name in enumerate(path):
                if name in relations:
                    _link_method(mapping, site, None if step else call.receiver(), name)


def _link_method(mapping: Mapping, site: Site, owner: Term | None, name: str) -> None:
    held = mapping.held(owner)
    classes = [held.model] if held and type(held.model) is Symbol else classes_of(mapping.scan, owner)
    methods = {method_named(mapping.scan, cls, name) for cls in classes}
    if len(methods) == 1 and (method := methods.pop()):
        mapping.scan.findings.link(site, method, "references")
    elif len(classes) != 1 or classes[0].kind != "class" or classes[0].definition.flags & Flag.ABSTRACT:
        mapping.scan.findings.unresolved(site, name, "references", "unknown_receiver")


def _lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


MODELS = Orm(
    define=_define,
    reads=_READS,
    writes=_WRITES,
    # A model passes a query's methods on to a new query, and `static::` is not told from `$this->`.
    row_reads=f"{_FINDS} {_UPSERTS} all where whereIn refresh fresh",
    row_writes=f"{_WRITES} saveOrFail saveQuietly updateQuietly deleteQuietly push touch",
    gives_row=f"{_FINDS} {_UPSERTS} create forceCreate make",
    links="attach detach sync syncWithoutDetaching toggle updateExistingPivot",
    holders=r"Illuminate\.Database\.Eloquent\.(Builder|Relations\.\w+)",
    class_is_query=True,
    special=_special,
    joins=_joins,
    find=_find,
)
