"""What code means to the libraries that it uses: tables of patterns, matched against resolved calls.

Each overlay reads one language's `Code` and adds to its `Findings`.
"""

from collections.abc import Callable, Mapping

from extractors.facts import Facts
from pipeline.frameworks.code import Code
from pipeline.frameworks.environment import find_variables
from pipeline.frameworks.findings import Findings, Records
from pipeline.frameworks.flags import find_flags
from pipeline.frameworks.frontends import find_frontends
from pipeline.frameworks.mediators import find_mediated_calls
from pipeline.frameworks.messaging import find_topics
from pipeline.frameworks.models import find_models
from pipeline.frameworks.processes import find_processes
from pipeline.frameworks.routes import find_routes
from pipeline.frameworks.rpc import find_rpcs
from pipeline.resolve.columns import Resolved
from pipeline.resolve.evaluator import Evaluator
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


def apply_frameworks(evaluator: Evaluator, rows: Rows, resolved: Resolved, outlines: Mapping[str, Facts]) -> Records:
    code, findings = Code(evaluator, rows, resolved, outlines), Findings()
    evaluator.memo.forget_provisional()
    for overlay in OVERLAYS:
        try:
            overlay(code, findings)
        except Exception as error:  # odd code must not cost the whole graph, and the row shows the fault
            reason = f"overlay fault in {code.language}: {type(error).__name__}: {error}"[:300]
            findings.row("quarantine", table_name=overlay.__name__, reason=reason, row="{}")
    return findings.records(rows)
