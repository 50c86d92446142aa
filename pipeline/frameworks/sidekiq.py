"""Ruby's background work: Sidekiq, Active Job, Resque and Action Mailer. Queueing a job gives a `calls` edge to it."""

from extractors.facts import Flag
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import members_named, subclasses_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.types import own_classes
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf

_JOBS = r"Sidekiq\.(Worker|Job|IterableJob)|ActiveJob\.Base|SuckerPunch\.Job"
_SENDERS = (
    "perform_async",
    "perform_in",
    "perform_at",
    "perform_bulk",
    "perform_inline",
    "perform_sync",
    "perform_later",
    "perform_now",
)
_OPTIONS = ("set", "with")  # these return something that stands for the class


def _class_of(scan: Scan, receiver: Term | None) -> Symbol | None:
    """The class in `Job`, `Job.set(wait: 5)` or `Mailer.with(user: user)`."""
    found = []
    for origin in scan.flow.origins(receiver):
        named = origin.receiver() if origin.method_name() in _OPTIONS else origin
        found += own_classes(value) if named and type(value := scan.flow.value(named)) is ClassOf else []
    return found[0] if len(set(found)) == 1 else None


def _link_jobs(scan: Scan) -> None:
    performers = {cls: list(members_named(scan, cls, "perform"))[:1] for cls in subclasses_of(scan, _JOBS)}
    for cls, methods in performers.items():
        for one in (cls, *methods) if methods else ():
            scan.findings.entry_point(one, "task")
    for site in scan.code.outside_calls(_SENDERS):
        if job := _class_of(scan, Term.at(site).receiver()):
            for method in performers.get(job, ()):
                scan.findings.link(site, method, "calls")
    for site in scan.code.matching(r"Resque\.enqueue(_in|_at|_to)?"):
        for cls in filter(None, (_class_of(scan, given) for given in Term.at(site).arguments()[:2])):
            for method in members_named(scan, cls, "perform"):
                scan.findings.link(site, method, "calls")


def _link_mailers(scan: Scan) -> None:
    """A mailer's action is an instance method that is called on the class."""
    actions: dict[tuple[Symbol, str], Symbol] = {
        (cls, method.definition.name): method
        for cls in subclasses_of(scan, r"ActionMailer\.Base|Devise\.Mailer")
        for method in members_named(scan, cls, r"\w+!?")
        if method.kind == "method" and not method.definition.flags & Flag.STATIC
    }
    for site in scan.code.outside_calls({name for _, name in actions}):
        call = Term.at(site)
        if (cls := _class_of(scan, call.receiver())) and (action := actions.get((cls, call.method_name()))):
            scan.findings.link(site, action, "calls")


def _find(scan: Scan) -> None:
    _link_jobs(scan)
    _link_mailers(scan)


FRAMEWORK = Framework(packages="Sidekiq ActiveJob ActionMailer Resque SuckerPunch Devise", find=_find)
