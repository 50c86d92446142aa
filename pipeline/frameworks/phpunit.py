"""PHPUnit's set-up methods and data providers."""

from collections.abc import Sequence

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.php import classes_of, method_named
from pipeline.resolve.program import Symbol

_ATTRIBUTES = r"PHPUnit\.Framework\.Attributes\."


def _link_providers(scan: Scan) -> None:
    """The walker has linked those that a docblock names."""
    for site in scan.code.matching(rf"{_ATTRIBUTES}(DataProvider|Depends)\w*", Role.DECORATOR):
        mark = Term.at(site)
        owners: Sequence[Symbol | None]
        owners = classes_of(scan, mark.argument(0)) if mark.arguments()[1:] else [site.enclosing.parent]
        for owner in owners:
            if method := method_named(scan, owner, *scan.flow.constants(mark.argument(-1))):
                scan.findings.runs(site.enclosing, method, site)


FRAMEWORK = Framework(
    declarations=[
        CalledMembers(r".*TestCase", "(?i:setUp|tearDown)\\w*|assert(Pre|Post)Conditions|createApplication"),
        Registered(rf"{_ATTRIBUTES}(Before|After)(Class)?"),
    ],
    find=_link_providers,
)
