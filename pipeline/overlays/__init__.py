"""What code means to the libraries that it uses: tables of patterns, matched against resolved calls.

Each overlay reads one language's `Code` and adds to its `Findings`.
"""

from collections.abc import Callable, Mapping

from extractors.facts import Facts
from pipeline.overlays.code import Code
from pipeline.overlays.environment import find_variables
from pipeline.overlays.findings import Findings, Records
from pipeline.overlays.flags import find_flags
from pipeline.overlays.frontends import find_frontends
from pipeline.overlays.mediators import find_mediated_calls
from pipeline.overlays.messaging import find_topics
from pipeline.overlays.models import find_models
from pipeline.overlays.processes import find_processes
from pipeline.overlays.routes import find_routes
from pipeline.overlays.rpc import find_rpcs
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.resolution import Resolved
from pipeline.resolve.rows import Rows

OVERLAYS: tuple[Callable[[Code, Findings], None], ...] = (
    find_variables,
    find_topics,
    find_processes,
    find_flags,
    find_rpcs,
    find_models,
    find_mediated_calls,
    find_frontends,
    find_routes,
)


def apply_overlays(evaluator: Evaluator, rows: Rows, resolved: Resolved, outlines: Mapping[str, Facts]) -> Records:
    code, findings = Code(evaluator, rows, resolved, outlines), Findings()
    evaluator.memory.forget_provisional()
    for overlay in OVERLAYS:
        try:
            overlay(code, findings)
        except Exception as error:  # odd code must not cost the whole graph, and the row shows the fault
            reason = f"overlay fault in {code.language}: {type(error).__name__}: {error}"[:300]
            findings.row("quarantine", table_name=overlay.__name__, reason=reason, row="{}")
    return findings.records(rows)
