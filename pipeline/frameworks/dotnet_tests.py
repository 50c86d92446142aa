"""xUnit, NUnit and MSTest: what runs around a class's tests, and what supplies their arguments."""

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import marked
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, members_named
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance

SET_UP = Registered(
    r"(.*\.)?((OneTime)?(SetUp|TearDown)|SetUpFixture|(Test|Class|Assembly)(Initialize|Cleanup))(Attribute)?",
    "test_setup",
)
LIFETIME = CalledMembers(r"(.*\.)?IAsyncLifetime", "InitializeAsync|DisposeAsync", "test_setup")


def _find(scan: Scan) -> None:
    findings = scan.findings
    for site in marked(scan, "MemberData TestCaseSource DynamicData"):
        names = filter(str.isidentifier, scan.flow.constants(Term.at(site).argument(0)))
        for name in names:
            for source in members_named(scan, site.enclosing.parent or site.enclosing, name):
                findings.entry_point(source, "test_setup")
                findings.runs(site.enclosing, source, site)
    collections: dict[str, list[Symbol]] = {}
    for site in marked(scan, "CollectionDefinition"):
        collections |= dict.fromkeys(scan.flow.constants(Term.at(site).argument(0)), _fixtures(scan, site.enclosing))
    for site in marked(scan, "Collection"):
        for name in scan.flow.constants(Term.at(site).argument(0)):
            for fixture in collections.get(name, ()):
                findings.runs(site.enclosing, fixture, site)
    for site in scan.code.named(["IClassFixture"], Role.BASE):
        for fixture in _fixtures(scan, site.enclosing):
            findings.runs(site.enclosing, fixture, site)


def _fixtures(scan: Scan, cls: Symbol) -> list[Symbol]:
    bases = scan.code.evaluator.ancestry.bases_outside(cls.whole)
    given = (one for base in bases if outside_name(base).endswith("Fixture") for one in base.arguments)
    return [one.cls for one in given if type(one) is Instance and not one.cls.unit.is_stub]


FRAMEWORK = Framework(declarations=[SET_UP, LIFETIME], find=_find)
