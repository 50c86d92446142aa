"""Django's signals. Those of a model are sent by the library's own code, whenever one of its rows is written."""

import re

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.signals import Connection, connections
from pipeline.resolve.program import Symbol

_MODEL_SIGNAL = re.compile(r"django\.db\.models\.signals\.((pre|post)_(save|delete|init)|m2m_changed)")
_MODEL = r"django\.(db\.models\.(base\.)?Model|contrib\.auth\..*User)"
_WRITES = r"(\..*)?\.a?(save|delete|create\w*|(get|update)_or_create)|"


def link_signals(scan: Scan) -> None:
    for one in scan.shared(connections):
        if isinstance(one.signal, str) and _MODEL_SIGNAL.fullmatch(one.signal) and not scan.code.is_test(one.site):
            for model in _senders(scan, one):
                scan.findings.runs(model, one.receiver, one.site)
            for name in scan.flow.external_names(one.sender) if one.sender else ():  # a library's model
                for site in scan.code.matching(f"{re.escape(name)}({_WRITES})") if name.startswith("django.c") else ():
                    scan.findings.link(site, one.receiver, "runs")


def _senders(scan: Scan, connection: Connection) -> list[Symbol]:
    """The repository's models that send the signal to this receiver. Without a sender, all do."""
    sender: Term | None = connection.sender
    models = subclasses_of(scan, _MODEL)
    if sender is None:
        return [model for model in models if not scan.code.evaluator.program.is_test(model.unit.path)]
    relation = sender.owner_of("through")  # the table between two models
    if relation and (field := scan.flow.definition(relation)) and field.parent:
        return [field.parent]
    names = {name.rpartition(".")[2].lower() for name in scan.flow.constants(sender)}
    if any(name.endswith(("AUTH_USER_MODEL", "get_user_model()")) for name in scan.flow.external_names(sender)):
        return subclasses_of(scan, r"django\.contrib\.auth\..*User")
    return scan.flow.functions(sender) or [model for model in models if model.definition.name.lower() in names]
