"""Finds the Python definition that a setting or a package's metadata names as `module.name` or `module:name`."""

from extractors.expressions import Space
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Value, own_symbol


def definition_at(evaluator: Evaluator, importer: Unit, path: str) -> Symbol | None:
    module, _, names = path.partition(":") if ":" in path else path.rpartition(".")
    found: Value = evaluator.modules.imported(importer, module.strip()) if module.strip() else None
    for name in names.strip().split("."):
        found = evaluator.members.of(evaluator.read(found), name, Space.VALUE, importer) if found else None
    return own_symbol(found)
