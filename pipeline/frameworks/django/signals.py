"""Django's signals. Those of a model are sent by the library's own code, whenever one of its rows is written."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import declared_members
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.python_signals import Connection, connections
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance, This, Value, alternatives

_MODEL = r"django\.(db\.models\.(base\.)?Model|contrib\.auth\..*User)"
_MODEL_SIGNAL = re.compile(r"django\.db\.models\.signals\.(?:pre_|post_)?(save|delete|init|m2m_changed)")
_CREATORS = "create get_or_create update_or_create create_user create_superuser"
# The methods of a row, manager or query set that send each signal.
_METHODS = {"save": f"save {_CREATORS}", "delete": "delete", "m2m_changed": "add remove set clear", "init": _CREATORS}


def link_signals(scan: Scan) -> None:
    receivers: dict[str, list[Connection]] = defaultdict(list)
    for one in scan.shared(connections):
        signal = _MODEL_SIGNAL.fullmatch(one.signal) if isinstance(one.signal, str) else None
        if signal and not scan.code.is_test(one.site):
            receivers[signal[1]].append(one)
            scan.findings.handed_over(one.site.enclosing, one.receiver)
    for event, connected in receivers.items():
        names = [f"{start}{name}" for name in _METHODS[event].split() for start in ("", "a")]
        calls = [(site, _rows_of(scan, site)) for site in scan.code.named(names)]
        for one in connected:
            for site in _senders(scan, one, event, calls):
                scan.findings.link(site, one.receiver, "runs")


def _senders(scan: Scan, one: Connection, event: str, calls: list[tuple[Site, list[Symbol]]]) -> Iterator[Site]:
    """The code that may send a signal for the receiver's models."""
    models = _models(scan, one)
    named = [site for model in models for role in (Role.READ, Role.CALL) for site in scan.code.callers(model, role)]
    near, wanted = {site.unit for site in named}, set(models)
    every = set(subclasses_of(scan, _MODEL))
    for site, classes in calls:
        rows = [cls for cls in classes if cls in every] if event != "m2m_changed" else []
        cascades = event == "delete" and any(_refers_to(scan, model, row) for model in models for row in rows)
        if cascades or (wanted.intersection(rows) if rows else site.unit in near):  # an untyped row may be the model's
            yield site
    # A form, serializer, view or factory saves the model that its class names.
    yield from (site for site in named if site.enclosing.kind == "field" and site.enclosing.parent not in every)
    yield from (site for site in named if event == "init")
    for name in scan.flow.external_names(one.sender) if one.sender else ():
        if name.startswith("django.contrib."):  # a library's model
            methods = "|".join(_METHODS[event].split())
            yield from scan.code.matching(rf"{re.escape(name)}(\..*)?\.a?({methods})")


def _rows_of(scan: Scan, site: Site) -> list[Symbol]:
    """The classes of the row, manager or query set that a method is called on, with their ancestors."""
    receiver = Term.at(site).receiver()
    values = [row for value in alternatives(scan.flow.value(receiver) if receiver else None) for row in _rows(value)]
    ancestors = (up for value in values for up in scan.code.evaluator.ancestry.ancestors(value))
    return [up.cls for up in ancestors if type(up) is Instance]


def _rows(value: Value) -> list[Symbol]:
    if type(value) is Instance and value.cls.unit.is_stub and value.arguments:
        value = value.arguments[0]
    return [value.cls] if isinstance(value, Instance | This) else []


def _refers_to(scan: Scan, model: Symbol, other: Symbol) -> bool:
    """Whether one of a model's fields is a relation to another model."""
    return any(_rows(scan.code.evaluator.held(field)) == [other] for field in declared_members(model, "field"))


def _models(scan: Scan, connection: Connection) -> list[Symbol]:
    """The repository's models whose signal the receiver gets. Without a sender, it gets those of all."""
    sender, models = connection.sender, subclasses_of(scan, _MODEL)
    if sender is None:
        return [model for model in models if not scan.code.evaluator.program.is_test(model.unit.path)]
    relation = sender.owner_of("through")  # the table between two models
    if relation and (field := scan.flow.definition(relation)) and field.parent:
        return [field.parent]
    if any(name.endswith(("AUTH_USER_MODEL", "get_user_model()")) for name in scan.flow.external_names(sender)):
        return subclasses_of(scan, r"django\.contrib\.auth\..*User")
    names = {name.rpartition(".")[2].lower() for name in scan.flow.constants(sender)}
    return scan.flow.functions(sender) or [model for model in models if model.definition.name.lower() in names]
