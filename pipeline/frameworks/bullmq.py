"""BullMQ and Bull: adding a job to a queue runs the function that processes that queue."""

from collections import defaultdict

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.callbacks import run_by
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol

_QUEUE = r"(?:bullmq\.Queue|bull(?:\.Queue)?)"


def _find(scan: Scan) -> None:
    flow = scan.flow
    processors: dict[str, list[tuple[list[str], Symbol]]] = defaultdict(list)  # each with its jobs' names, if any
    for call in map(Term.at, scan.code.matching(r"bullmq\.Worker")):
        for queue in flow.constants(call.argument(0)):
            processors[queue] += [([], one) for one in run_by(scan, call.argument(1))]
    for call in map(Term.at, scan.code.matching(rf"{_QUEUE}\.process")):
        jobs = _job_names(flow, call)
        for queue in _queue_names(flow, call):
            processors[queue] += [(jobs, one) for one in run_by(scan, call.argument(-1))]
    for site in scan.code.matching(rf"{_QUEUE}\.(?:add|addBulk|upsertJobScheduler)"):
        added = _job_names(flow, Term.at(site))
        for jobs, processor in (one for queue in _queue_names(flow, Term.at(site)) for one in processors[queue]):
            if not jobs or not added or set(jobs) & set(added):
                scan.findings.runs(site.enclosing, processor, site)


def _queue_names(flow: Dataflow, call: Term) -> list[str]:
    made = (origin for origin in flow.origins(call.receiver()) if origin.is_call)
    return [name for queue in made for name in flow.constants(queue.argument(0))]


def _job_names(flow: Dataflow, call: Term) -> list[str]:
    """The first argument may instead be a concurrency, or `*` for every job."""
    return [name for name in flow.constants(call.argument(0)) if name != "*" and not name.isdigit()]


FRAMEWORK = Framework(packages="bull", find=_find)
