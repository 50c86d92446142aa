"""Finds what code means to the frameworks and libraries that it uses: routes, tables, topics, pages and more.

Each module or package here holds all that is known of one framework, and `registry.py` lists them. `machinery/`
interprets what they declare, and `pipeline/dataflow` follows values for them. To add one, read
docs/adding-a-framework.md.
"""

import logging
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from extractors.facts import Facts
from pipeline.dataflow.code import Code
from pipeline.frameworks import registry
from pipeline.frameworks.machinery.findings import Findings, Records
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.columns import Columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.rows import Rows

logger = logging.getLogger(__name__)

_ROOT = Path(__file__).parents[2]
_REASON_LENGTH = 300


def apply_frameworks(evaluator: Evaluator, rows: Rows, columns: Columns, outlines: Mapping[str, Facts]) -> Records:
    """Searches one language's resolved program with every framework of that language."""
    started = time.process_time()
    evaluator.memo.stop_tracing()
    code = Code(evaluator, rows, columns, outlines)
    records = _run(code, registry.for_language(code.language)).records(rows)
    logger.debug("frameworks for %s took %.2f CPU seconds", code.language, time.process_time() - started)
    return records


def _run(code: Code, frameworks: Mapping[str, Framework]) -> Findings:
    """Runs those of the frameworks that the program uses. One that raises loses only the rest of its own findings."""
    used = {name: framework for name, framework in frameworks.items() if framework.is_used(code)}
    logger.debug("frameworks for %s: %s", code.language, ", ".join(used))
    scan, deferred = Scan(code, list(used.values())), []
    for name, framework in used.items():
        if framework.prepare:
            with _quarantined(scan, name):
                framework.prepare(scan)
    for name, framework in used.items():
        with _quarantined(scan, name):
            for declaration in framework.declarations:
                declaration.apply(scan)
            if framework.find:
                framework.find(scan)
        deferred += [(name, hook) for hook in scan.deferred]
        scan.deferred.clear()
    for name, hook in deferred:  # the list grows meanwhile
        with _quarantined(scan, name):
            hook(scan)
        deferred += [(name, hook) for hook in scan.deferred]
        scan.deferred.clear()
    for name in scan.routes.frameworks():
        with _quarantined(scan, name):
            scan.routes.report(name, code, scan.findings)
    with _quarantined(scan, "pages"):
        scan.pages.report(scan.findings)
    return scan.findings


@contextmanager
def _quarantined(scan: Scan, name: str) -> Iterator[None]:
    """Turns an exception into a row of `quarantine`, since one piece of odd code must not cost the whole graph."""
    scan.findings.framework = name
    try:
        yield
    except Exception as error:
        logger.debug("framework %s failed on the %s code", name, scan.code.language, exc_info=True)
        frame = traceback.extract_tb(error.__traceback__)[-1]
        file = Path(frame.filename)
        place = f"{file.relative_to(_ROOT).as_posix() if file.is_relative_to(_ROOT) else file.name}:{frame.lineno}"
        reason = f"{type(error).__name__} at {place}, on {scan.code.language} code: {error}"
        scan.findings.row("quarantine", table_name=name, reason=reason[:_REASON_LENGTH], row="{}")
