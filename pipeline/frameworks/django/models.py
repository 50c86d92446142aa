"""Django's models: their tables and relations, and the querysets, forms and views that read and write them."""

import re
from collections import defaultdict

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.classes import (
    class_setting,
    declared_member,
    lineage,
    lineage_members,
)
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.held import Form, Held, Model
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Instance, Super, This

_MODEL = r"django\.((contrib\.gis\.)?db\.models\.(base\.)?Model|contrib\.auth\..*\.Abstract(Base)?User)"
_MODEL += r"|(model_utils|django_extensions|mptt|polymorphic)\..*Model"
_ABSTRACT_USER = re.compile(r"django\.contrib\.auth\..*\.Abstract(Base)?User")
_USER = "django.contrib.auth.models.User"
_BUILT_IN = {
    _USER: "auth_user",
    "django.contrib.auth.models.Group": "auth_group",
    "django.contrib.auth.models.Permission": "auth_permission",
    "django.contrib.admin.models.LogEntry": "django_admin_log",
    "django.contrib.contenttypes.models.ContentType": "django_content_type",
    "django.contrib.sessions.models.Session": "django_session",
    "django.contrib.sites.models.Site": "django_site",
    "rest_framework.authtoken.models.Token": "authtoken_token",
}
_CURRENT_USER = "AUTH_USER_MODEL"  # the name under which the user model is kept among the relations of `_USER`
_SELF = "self"  # the name under which a manager's class keeps its one model among its relations
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField", "TreeForeignKey", "ParentalKey")
_SHORTCUTS = ("get_object_or_404", "get_list_or_404", "aget_object_or_404", "aget_list_or_404")
_SAVERS = r"django\.(forms\.(models\.)?ModelForm|contrib\.auth\.forms\.\w+)|rest_framework\..*ModelSerializer"
_VIEWS = r"(django\.views|rest_framework)\..*(View|ViewSet|Mixin)"
_WRITING_VIEW = re.compile(r".*\.(\w*(Create|Update|Delete|Destroy)\w*|ModelViewSet)")


def _option(flow: Dataflow, cls: Symbol, name: str) -> str | None:
    meta = declared_member(cls, "Meta")
    return class_setting(flow, meta, name) if meta else None


def _is_set(flow: Dataflow, cls: Symbol, name: str) -> bool:
    return _option(flow, cls, name) not in (None, "False")


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    if _is_set(flow, cls, "abstract"):
        return None
    if _is_set(flow, cls, "proxy"):
        return next(filter(None, (_table(flow, base) for base in lineage(flow.code, cls)[1:2])), None)
    folder = re.sub(r"(^|/)models(/.*|\.py)$|/?[^/]*$", "", cls.unit.path, count=1)
    app = _option(flow, cls, "app_label") or _label(flow, folder) or folder.rpartition("/")[2]
    return _option(flow, cls, "db_table") or f"{app}_{cls.definition.name}".lower().lstrip("_")


def _label(flow: Dataflow, folder: str) -> str | None:
    """The label that an application's configuration gives it."""
    apps = flow.code.units.get(f"{folder}/apps.py")
    labels = (class_setting(flow, one, "label") for one in (apps.symbols if apps else ()) if one.kind == "class")
    return next(filter(None, labels), None)


def _define(mapping: Mapping) -> None:
    flow, is_test = mapping.flow, mapping.code.evaluator.program.is_test
    for cls in subclasses_of(mapping.scan, _MODEL):
        if not is_test(cls.unit.path) and (table := _table(flow, cls)):
            mapping.add(cls, table)
    if mapping.code.mentions("django.contrib", "django.db"):
        mapping.tables.update(_BUILT_IN.items())
    bases = flow.evaluator.ancestry.bases_outside
    users = [cls for cls in mapping.classes() if any(_ABSTRACT_USER.fullmatch(outside_name(b)) for b in bases(cls))]
    if len({mapping.tables[user] for user in users}) < 2:
        mapping.relations[_USER][_CURRENT_USER] = Held(users[0] if users else _USER, Form.CLASS)
    managers: dict[Symbol, set[Symbol]] = defaultdict(set)
    for cls in mapping.classes():
        for field in lineage_members(flow.code, cls):
            for value in values_of(field) if field.kind in VARIABLE_KINDS else ():
                if value.called_name() in _RELATIONS:
                    _relate(mapping, cls, field.definition.name, value)
                elif value.is_call:
                    _add_manager(mapping, cls, field.definition.name, value, managers)
    for manager, models in managers.items():
        if len(models) == 1:
            mapping.relations[manager][_SELF] = Held(models.pop(), Form.QUERY)


def _add_manager(mapping: Mapping, cls: Symbol, name: str, call: Term, managers: dict[Symbol, set[Symbol]]) -> None:
    """Reads `Manager()`, `Own()`, `OwnQuerySet.as_manager()` or `Manager.from_queryset(OwnQuerySet)()`."""
    flow, callee = mapping.flow, call.callee()
    named = (callee, call.receiver(), callee.receiver(), *callee.arguments())
    bases = flow.evaluator.ancestry.bases_outside
    classes = [one for term in named for one in flow.functions(term) if one.kind == "class"]
    own = [one for one in classes if any(re.search("(Manager|QuerySet)$", outside_name(b)) for b in bases(one))]
    if own or re.search(r"(?i)manager$|^from_queryset$", call.called_name() or callee.called_name()):
        mapping.relations[cls][name] = Held(cls, Form.QUERY)
    for manager in own:
        managers[manager].add(cls)


def _model(mapping: Mapping, cls: Symbol, given: Term | None) -> Model | None:
    """The model that an argument names, as a class or in a string."""
    if (held := mapping.held(given)) and isinstance(held.model, Symbol | str):
        return held.model
    for text in mapping.flow.constants(given):
        built_in = (name for name in _BUILT_IN if name.replace(".models", "").endswith(f".{text}"))
        return cls if text == "self" else mapping.named(text.rpartition(".")[2], cls) or next(built_in, None)
    return None


def _relate(mapping: Mapping, cls: Symbol, name: str, field: Term) -> None:
    def option(key: str) -> str:
        return next(iter(mapping.flow.constants(field.argument(None, key))), "")

    if not (target := _model(mapping, cls, field.argument(0, "to"))):
        return
    kind, own, through = field.called_name(), cls.definition.name.lower(), ""
    if kind == "ManyToManyField":
        between = _model(mapping, cls, field.argument(None, "through"))
        default = option("db_table") or f"{mapping.tables[cls]}_{name}"
        through = mapping.table_of(Held(between, Form.CLASS)) if between else default
    mapping.relations[cls][name] = Held(target, Form.QUERY if through else Form.ROW, through)
    back = Held(cls, Form.ROW if kind == "OneToOneField" else Form.QUERY, through)
    named = option("related_name").replace("%(class)s", own)
    for accessor in [named] if named else [own, f"{own}_set"]:  # lookups use the first, and instances the second
        mapping.relations[target].setdefault(accessor, back)


def _special(mapping: Mapping, term: Term) -> Held | None:
    expression, name = term.expression, term.called_name()
    if isinstance(expression, ex.This | ex.Super):
        return mapping.relations.get(term.unit.symbols[expression.cls], {}).get(_SELF)
    if name == "get_user_model" or ex.name_of(expression) == _CURRENT_USER:
        return mapping.relations[_USER].get(_CURRENT_USER)
    if name in _SHORTCUTS and (given := mapping.held(term.argument(0, "klass"))):
        return Held(given.model, Form.ROW if "object" in name else Form.ROWS)
    if type(expression) is ex.Call and (made := mapping.held(term.callee())) and made.form is Form.CLASS:
        return Held(made.model, Form.ROW)
    if name == "save" and (saved := _saved_by(mapping, term)):
        return saved
    if isinstance(expression, ex.Member | ex.Name):
        value = mapping.flow.value(term)
        if type(value) is External and value.name in _BUILT_IN and not value.is_instance:
            return Held(value.name, Form.CLASS)
    if type(expression) is not ex.Member:
        return None
    owner = mapping.held(term.part(expression.owner))
    if expression.name == "user" and not owner and term.part(expression.owner).spelled_name() == "request":
        user = mapping.relations[_USER].get(_CURRENT_USER)
        return user and Held(user.model, Form.ROW)
    if owner and expression.name == "through" and owner.through:
        return Held(owner.through, Form.CLASS)
    if owner and owner.form is Form.CLASS:
        is_manager = expression.name in ("objects", "_default_manager", "_base_manager")
        return Held(owner.model, Form.QUERY) if is_manager else mapping.relation(owner, expression.name)
    return None


def _named_model(mapping: Mapping, cls: Symbol | None, *names: str) -> tuple[Symbol, Held] | None:
    """The first of a class's attributes with these names that holds a model, and that model."""
    for field in filter(None, (declared_member(cls, name) for name in names)) if cls else ():
        for held in filter(None, map(mapping.held, values_of(field))):
            return field, Held(held.model, Form.ROW)
    return None


def _saved_by(mapping: Mapping, call: Term) -> Held | None:
    """The model that `save` writes, if it is called on a model form or a model serializer."""
    receiver = receiver_of(call)
    value = mapping.flow.value(receiver) if receiver else None
    value = value.receiver if type(value) is Super else value
    if not isinstance(value, Instance | This):
        return None
    if not any(
        re.fullmatch(_SAVERS, outside_name(b)) for b in mapping.flow.evaluator.ancestry.bases_outside(value.cls)
    ):
        return None
    metas = (declared_member(cls, "Meta") for cls in lineage(mapping.code, value.cls))
    return next((found[1] for meta in metas if (found := _named_model(mapping, meta, "model"))), None)


def _joins(mapping: Mapping, call: Term) -> list[list[str]]:
    if call.called_name() in ("select_related", "prefetch_related"):
        return [text.split("__") for text in mapping.flow.listed_constants(*call.arguments())]
    if call.called_name() not in ("filter", "exclude", "get"):
        return []
    conditions = (call, *(given for given in call.arguments() if given.called_name() == "Q"))
    paths = (
        re.sub(r"(__(id|pk))?(__(in|isnull|exact))?$", "", key) for c in conditions for key, _ in c.keyword_arguments()
    )
    return [path.split("__")[:-1] for path in paths]


def _find(mapping: Mapping) -> None:
    for site, call in mapping.calls(_SHORTCUTS):
        mapping.use(site, mapping.held_or_open(call.argument(0, "klass")), READ)
    for site, call in mapping.calls(["save"]):
        if not call.argument(None, "commit"):
            mapping.use(site, _saved_by(mapping, call), WRITE)
    for view in subclasses_of(mapping.scan, _VIEWS):
        if found := _named_model(mapping, view, "queryset", "model"):
            bases = mapping.flow.evaluator.ancestry.bases_outside(view)
            writes = any(_WRITING_VIEW.fullmatch(outside_name(base)) for base in bases)
            mapping.use(Site.of(found[0]), found[1], READ, *[WRITE] * writes)


def _with_async(names: str) -> str:
    return " ".join(f"{name} a{name}" for name in names.split())


MODELS = Orm(
    define=_define,
    reads="""all filter exclude annotate alias order_by reverse distinct values values_list dates datetimes union
        intersection difference select_related prefetch_related extra defer only using select_for_update raw
        get_queryset get_by_natural_key """
    + _with_async("get first last latest earliest count exists contains aggregate in_bulk iterator")
    + " "
    + _with_async("get_or_create update_or_create"),
    writes=_with_async("""create bulk_create bulk_update update delete get_or_create update_or_create create_user
        create_superuser"""),
    row_reads=_with_async("refresh_from_db"),
    row_writes=_with_async("save delete"),
    gives_row=_with_async("get first last latest earliest create create_user create_superuser"),
    links=_with_async("add remove set clear"),
    holders=r"django\.db\.models\.(.*\.)?\w*(QuerySet|Manager)",
    special=_special,
    joins=_joins,
    find=_find,
)
