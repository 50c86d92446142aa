"""What code means to the libraries that it uses: tables of patterns, matched against resolved calls.

Each overlay reads one language's `Code` and adds to its `Findings`.
"""

from collections.abc import Callable, Mapping

from extractors.facts import Facts
from pipeline.graph import Addition
from pipeline.overlays.code import Code
from pipeline.overlays.findings import Findings
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.tables import Resolution

OVERLAYS: tuple[Callable[[Code, Findings], None], ...] = ()


def apply_overlays(evaluator: Evaluator, resolution: Resolution, outlines: Mapping[str, Facts]) -> Addition:
    code, findings = Code(evaluator, resolution.rows, resolution.resolved, outlines), Findings()
    evaluator.memory.forget_provisional()
    for overlay in OVERLAYS:
        overlay(code, findings)
    return findings.addition(resolution.rows, resolution.definitions)
