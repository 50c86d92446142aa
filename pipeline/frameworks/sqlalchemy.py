"""SQLAlchemy's Core and ORM, with Flask-SQLAlchemy and SQLModel: tables, statements, sessions and hooks."""

import re
from collections.abc import Iterator

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.classes import (
    class_setting,
    declared_member,
    lineage,
    lineage_members,
    production_symbols,
)
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Declaration, Framework, Scan
from pipeline.frameworks.machinery.names import snake_case
from pipeline.frameworks.machinery.orm.api import Orm
from pipeline.frameworks.machinery.orm.calls import link_tracked_changes, selection_of
from pipeline.frameworks.machinery.orm.held import Form, Held, Open
from pipeline.frameworks.machinery.orm.mapping import Mapping
from pipeline.frameworks.machinery.table_access import READ, WRITE
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_PACKAGES = ("sqlalchemy", "flask_sqlalchemy", "sqlmodel")
_FLASK_MODEL = re.compile(r"flask_sqlalchemy\..*\.Model")
_QUERY_TYPE = re.compile(r"\b(WriteOnly|Dynamic)Mapped\b")
_SESSION = re.compile(r"(?i).*(session|sess|db|database|conn|connection)|s|tx")
_SELECTS = ("select", "query", "exists", "select_from")
_JOINS = "join outerjoin join_from joinedload selectinload subqueryload contains_eager"
_GETS = ("get", "get_one", "get_or_404")
_STARTS = {"query": Form.QUERY, "select": Form.ROWS, "aliased": Form.CLASS} | dict.fromkeys(_GETS, Form.ROW)
_RUNS = ("execute", "exec", "scalars", "scalar", "stream_scalars", "first_or_404", "one_or_404", "paginate")
_STATEMENTS = ("insert", "update", "delete")
_SAVES = "add add_all merge delete bulk_save_objects bulk_insert_mappings bulk_update_mappings"


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    if not cls.definition.bases and not cls.definition.decorators:
        return None
    if name := class_setting(flow, cls, "__tablename__"):
        return name
    if given := declared_member(cls, "__table__"):
        return next((name for value in values_of(given) for name in _core_names(flow, value)), None)
    if declared_member(cls, "__abstract__"):
        return None
    bases = [outside_name(base) for base in flow.evaluator.ancestry.bases_outside(cls)]
    is_sqlmodel = any(re.fullmatch(r"sqlmodel\.(main\.)?SQLModel", base) for base in bases)
    if is_sqlmodel:
        return cls.definition.name.lower() if re.search(r"\btable\s*=\s*True", cls.definition.signature) else None
    for parent in lineage(flow.code, cls)[1:]:
        if inherited := class_setting(flow, parent, "__tablename__"):  # single-table inheritance
            return inherited
        if (computed := declared_member(parent, "__tablename__")) and computed.kind not in ("field", "variable"):
            is_lowered = any(value.called_name() == "lower" and _is_class_name(value) for value in values_of(computed))
            return cls.definition.name.lower() if is_lowered else None
    return snake_case(cls.definition.name) if any(map(_FLASK_MODEL.fullmatch, bases)) else None


def _is_class_name(call: Term) -> bool:
    receiver = call.receiver()
    return receiver is not None and ex.name_of(receiver.expression) == "__name__"


def _is_ours(flow: Dataflow, call: Term) -> bool:
    """Whether a call reaches the library, or is made on something of no known type that is named like a session."""
    names, receiver = flow.callee_names(call), call.receiver()
    if any(name.startswith(_PACKAGES) for name in names):
        return True
    if receiver is None or any(name.startswith(("builtins", "flask.", "requests", "aiohttp")) for name in names):
        return False
    written = receiver.expression
    if type(written) is ex.Parameter:
        return bool(_SESSION.fullmatch(receiver.spelled_name()))
    while (inner := receiver.receiver()) and receiver.called_name().startswith("__"):  # as in `with Session() as s`
        receiver = inner
    if type(written) is ex.Through:
        return _is_ours(flow, receiver.part(written.value)) or "session" in receiver.called_name().lower()
    return bool(_SESSION.fullmatch(ex.name_of(written) or receiver.called_name()))


def _core_names(flow: Dataflow, value: Term) -> list[str]:
    made = (one for one in flow.origins(value) if one.called_name() in ("Table", "table") and _is_ours(flow, one))
    return [name for call in made for name in flow.constants(call.argument(0, "name"))]


def _define(mapping: Mapping) -> None:
    flow = mapping.flow
    for symbol in mapping.scan.shared(production_symbols):
        if symbol.kind == "class" and (table := _table(flow, symbol)):
            mapping.add(symbol, table)
        elif symbol.kind in VARIABLE_KINDS and symbol.definition.name != "__table__":
            for value in (value for value in values_of(symbol) if value.called_name() in ("Table", "table")):
                for table in _core_names(flow, value)[:1]:
                    mapping.add(symbol, table)
    for cls in mapping.classes():
        for field in lineage_members(flow.code, cls):
            for value in values_of(field):
                if value.called_name().lower() == "relationship":
                    _relate(mapping, cls, field, value)


def _relate(mapping: Mapping, cls: Symbol, field: Symbol, call: Term) -> None:
    flow, given = mapping.flow, call.argument(0, "argument")
    declared = mapping.typed(flow.value(Term(field.unit, field.definition.type)))
    words = flow.constants(given) + re.findall(r"\w+", field.definition.signature.partition("=")[0])[1:]
    named = next(filter(None, (mapping.named(word, cls) for word in words)), None)
    held = mapping.held(given) or declared
    if not (target := held.model if held else named):
        return
    secondary = call.argument(None, "secondary", "link_model")
    between = mapping.held(secondary)
    through = mapping.table_of(between) if between else next(iter(flow.constants(secondary)), "")
    is_many = through or re.search(r"(?i)\b(list|set)\[", field.definition.signature)
    loading = flow.constants(call.argument(None, "lazy"))
    is_query = _QUERY_TYPE.search(field.definition.signature) or loading in (["dynamic"], ["write_only"])
    form = Form.QUERY if is_query else Form.ROWS if is_many else Form.ROW
    mapping.relations[cls][field.definition.name] = Held(target, form, through)


def _first_model(mapping: Mapping, call: Term) -> Held | None:
    return next((held for held in _named(mapping, call.arguments()[:1])), None)


def _named(mapping: Mapping, terms: list[Term], depth: int = 3) -> Iterator[Held]:
    """The models that a statement's arguments name, also by a column or inside a function: `count(User.id)`."""
    for term in terms:
        expression, held = term.expression, mapping.held_or_open(term)
        if held and held.form is Form.CLASS:
            yield held
        elif type(expression) is ex.Member and depth:
            owner = mapping.held(term.part(expression.owner))
            related = mapping.relation(owner, expression.name) if owner and owner.form is Form.CLASS else None
            yield from [related] if related else _named(mapping, [term.part(expression.owner)], depth - 1)
        elif term.is_call and depth:
            yield from _named(mapping, [*term.arguments(), *filter(None, [term.receiver()])], depth - 1)
        elif held and isinstance(held.model, Open) and depth == 3:
            yield held


def _special(mapping: Mapping, term: Term) -> Held | None:
    flow, expression, name = mapping.flow, term.expression, term.called_name()
    own = flow.definition(term) if isinstance(expression, ex.Name | ex.Member) else None
    if own and own.kind in VARIABLE_KINDS and own in mapping.tables:
        return Held(own, Form.CLASS)
    if type(expression) is ex.Member and expression.name in ("query", "__table__"):
        owner = mapping.held_or_open(term.part(expression.owner))
        if owner and (owner.form is Form.CLASS or type(term.part(expression.owner).expression) is ex.ClassOf):
            return Held(owner.model, Form.QUERY if expression.name == "query" else Form.CLASS)
    if name in ("model_validate", "from_orm") and (owner := mapping.held(term.receiver())):
        return Held(owner.model, Form.ROW)
    is_start = name in _STARTS and not flow.own_callees(term) and _is_ours(flow, term)
    if is_start and (held := _first_model(mapping, term)):
        return Held(held.model, _STARTS[name])
    if name in _RUNS and term.arguments() and (held := mapping.held(term.argument(0))):
        return Held(held.model, Form.ROW if name in ("scalar", "first_or_404", "one_or_404") else Form.ROWS)
    if name and (on := mapping.held(term.receiver())) and on.form is Form.ROWS and not name.startswith("__"):
        if re.fullmatch(r"first|one|one_or_none|scalar(_one.*)?", name):
            return Held(on.model, Form.ROW)
        return on if name in mapping.reads or name in ("scalars", "unique", "fetchall") else None
    return None


def _link_statements(mapping: Mapping) -> None:
    flow, uses = mapping.flow, []
    writing: set[Term] = set()
    for site, call in mapping.calls([*_STATEMENTS, *_SAVES.split()]):
        name, on = call.called_name(), mapping.held(call.receiver())
        writing.update(selection_of(mapping, call))
        if on and on.form is Form.CLASS:  # `table.insert()`
            uses.append((site, on, WRITE))
        elif not (on and on.form is Form.QUERY) and call.arguments() and _is_ours(flow, call):
            held = mapping.held_or_open(call.argument(0))
            if held and (name != "update" or held.form is Form.CLASS):
                uses.append((site, held, WRITE))
    for site, call in mapping.calls([*_SELECTS, *_JOINS.split(), *_GETS, "refresh"]):
        name, on = call.called_name(), mapping.held(receiver_of(call))
        if name == "select" and on and on.form is Form.CLASS:  # `table.select()`
            uses.append((site, on, READ))
        elif name == "refresh":
            uses += [(site, held, READ) for held in [mapping.held(call.argument(0))] if held and _is_ours(flow, call)]
        elif call not in writing and ((on and name in _JOINS.split()) or _is_ours(flow, call)):
            for held in _named(mapping, call.arguments()[: None if name in _SELECTS else 1]):
                if held.form is Form.CLASS or name not in _GETS:
                    uses += [(site, held, READ)] + [(site, Held(held.through, Form.CLASS), READ)] * bool(held.through)
    for site, held, access in uses:
        mapping.use(site, held, access)
    link_tracked_changes(mapping, (site for site, call in mapping.calls(["commit"]) if _is_ours(flow, call)))
    _link_columns(mapping, {(site.enclosing, held.model) for site, held, _ in uses})


def _link_columns(mapping: Mapping, used: set[tuple[Symbol, object]]) -> None:
    """A function that names a column, as in a condition, reads its table, unless it has a statement on that table."""
    used |= {
        (site.enclosing, on.model)
        for site, call in mapping.calls(sorted(mapping.reads | mapping.writes))
        if (on := mapping.held(call.receiver())) and on.form is Form.QUERY
    }
    columns = {
        field.definition.name
        for cls in mapping.classes()
        for field in lineage_members(mapping.code, cls)
        if field.kind in VARIABLE_KINDS and field.definition.name.islower() and field.definition.name[0] != "_"
    }
    for site in mapping.code.named(sorted(columns - {"query", "metadata"} | {"c"}), Role.READ):
        member = site.expression
        if type(member) is ex.Member and site.enclosing.kind in ("function", "method"):
            owner = Term(site.unit, member.owner)
            held = mapping.held(owner) if type(owner.expression) in (ex.Name, ex.Member, ex.Call) else None
            if held and held.form is Form.CLASS and (site.enclosing, held.model) not in used:
                used.add((site.enclosing, held.model))
                mapping.use(site, None if isinstance(held.model, Open) else held, READ)


def _link_listeners(scan: Scan) -> None:
    """The class that a listener is registered for runs it."""
    flow, pattern = scan.flow, r"sqlalchemy\.event\.(api\.)?"
    found: list[tuple[Site, Term, Symbol]] = []
    for site in scan.code.matching(f"{pattern}listen"):
        found += [(site, Term.at(site), one) for one in flow.functions(Term.at(site).argument(2, "fn"))]
    for site in scan.code.matching(f"{pattern}listens_for", Role.DECORATOR):
        marks = (Term(site.unit, mark) for mark in site.enclosing.definition.decorators)
        found += [(site, mark, site.enclosing) for mark in marks if mark.called_name() == "listens_for"]
    for site, call, listener in found:
        scan.findings.entry_point(listener, "hook")
        target = call.argument(0, "target")
        if target and type(column := target.expression) is ex.Member and not flow.functions(target):
            target = target.part(column.owner)
        for cls in flow.functions(target):
            scan.findings.runs(cls, listener, site)


MODELS = Orm(
    define=_define,
    reads="""all filter filter_by where order_by group_by having join outerjoin options limit offset distinct count
        first one one_or_none scalar get get_or_404 first_or_404 one_or_404 paginate exists with_entities
        with_for_update subquery select""",
    writes="update delete",
    links="append extend add add_all remove",
    gives_row="first one one_or_none scalar get get_or_404 first_or_404 one_or_404",
    holders=r"(flask_)?sqlalchemy\..*Query",
    special=_special,
    find=_link_statements,
)
HOOKS: list[Declaration] = [
    CalledMembers(
        r"sqlalchemy\..*(TypeDecorator|UserDefinedType)",
        r"process_\w+|load_dialect_impl|(bind|result|literal)_processor|(bind|column)_expression|get_col_spec"
        r"|coerce_compared_value|compare_values|copy|python_type|comparator_factory",
    ),
    Registered(r"(flask_)?sqlalchemy\..*\b(validates|reconstructor|declared_attr(\.\w+)?|compiles)"),
]

FRAMEWORK = Framework(packages=" ".join(_PACKAGES), declarations=[MODELS, *HOOKS], find=_link_listeners)
