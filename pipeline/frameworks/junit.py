"""JUnit and TestNG: what runs around a class's tests, what supplies their arguments, and REST Assured's requests."""

from collections import defaultdict

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import mark_at, marked
from pipeline.frameworks.machinery.built_requests import VERBS, BuiltRequests
from pipeline.frameworks.machinery.classes import all_classes
from pipeline.frameworks.machinery.conventions import Registered, members_named
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol

SET_UP = Registered(
    r"(org\.(junit|testng)\.(\w+\.)*)?((Before|After)(Each|All|Class|Method|Suite|Test)?|Parameters)"
    r"|org\.springframework\.test\.context\.DynamicPropertySource|kotlin\.test\.(Before|After)Test",
    "test_setup",
)
REST_ASSURED = BuiltRequests(origin=r"io\.restassured\.", ends=VERBS, urls=VERBS, bases="basePath")


def _link_sources(scan: Scan) -> None:
    """`@MethodSource("name")` names a method of the test's class or of one around it. The default is its namesake."""
    for site in marked(scan, "MethodSource FieldSource"):
        test = site.enclosing
        given = scan.flow.select(mark_at(site) or Term.at(site), "value 0")
        for name in scan.flow.listed_constants(*given) or [test.definition.name]:
            owner, _, member = name.partition("(")[0].rpartition("#")
            for cls in _classes(scan, test, owner) if member.isidentifier() else ():
                for source in members_named(scan, cls, member):
                    if source is not test:
                        scan.findings.entry_point(source, "test_setup")
                        scan.findings.runs(test, source, site)


def _classes(scan: Scan, test: Symbol, qualified: str) -> list[Symbol]:
    if qualified:
        named = scan.shared(_by_qualified_name).get(qualified.replace("$", "."), [])
        return [cls for cls in named if scan.code.evaluator.program.layout.sees(test.unit.path, cls.unit.path)]
    found, outer = [], test.parent
    while outer and outer.kind == "class":
        found.append(outer)
        outer = outer.parent
    return found


def _by_qualified_name(scan: Scan) -> dict[str, list[Symbol]]:
    """Several build modules may each have a class of one name."""
    found = defaultdict(list)
    for cls in scan.shared(all_classes):
        found[f"{cls.definition.namespace}.{cls.definition.symbol}"].append(cls)
    return found


FRAMEWORK = Framework(
    packages="org.junit org.testng io.restassured kotlin.test", declarations=[SET_UP, REST_ASSURED], find=_link_sources
)
