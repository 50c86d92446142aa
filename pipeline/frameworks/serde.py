"""The methods of serde's traits. The functions that its attributes name are read with the other Rust attributes."""

import re

from pipeline.frameworks.machinery.conventions import run_members
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.values import External

_TRAIT = re.compile(r"serde\.(\w+\.)?(Serialize|Deserialize(Seed)?|Visitor)")


def _find(scan: Scan) -> None:
    evaluator = scan.code.evaluator
    for impl in (one for one in evaluator.program.impls if not one.unit.is_stub and one.whole is not one):
        traits = evaluator.values(impl.unit, impl.definition.bases)
        if any(type(trait) is External and _TRAIT.fullmatch(trait.name) for trait in traits):
            run_members(scan, impl.whole, r"(de)?serialize|expecting|visit_\w+", "serializer")


FRAMEWORK = Framework(packages="serde", find=_find)
