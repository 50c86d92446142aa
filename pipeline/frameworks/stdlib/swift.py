"""Swift's standard library, Foundation, and what Apple's frameworks call in an application."""

import re

from extractors.facts import CLASS_KINDS, Flag
from pipeline.dataflow.code import Site
from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, Lookups, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import External, Instance

RULES = Rules(
    functions={Effect.SAME: "Swift.String"},
    methods={Effect.LOWER: "lowercased", Effect.UPPER: "uppercased"},
    settings=r"ProcessInfo\.processInfo\.environment|getenv\b",
)

_REQUIREMENTS = {
    r"SwiftUI\.(View|ViewModifier|Shape|ButtonStyle)|App|Scene|Commands|ToolbarContent|\w+Style": "body|makeBody|path",
    r"(UI|NS)View(Controller)?Representable": r"(make|update|dismantle)(UI|NS)View\w*|makeCoordinator|sizeThatFits",
    r"Swift\.(Codable|Decodable|Encodable)": "CodingKeys|encode",
    r"Swift\.(Hashable|Identifiable|CustomStringConvertible)": "hash|id|description",
    r"Foundation\.LocalizedError": "errorDescription|failureReason|recoverySuggestion",
    r"Swift\.\w*(Sequence|Collection|IteratorProtocol)": r"make\w*Iterator|next|index|startIndex|endIndex",
}
# Cocoa names a delegate's methods after the sender, or after what has happened to it.
_DELEGATE_METHODS = (
    r"(application|scene|window|parser|urlSession|userNotificationCenter|numberOf\w+|\w+(View|Field|Bar|Controller|Manager))"
    r"|\w+(Did|Will|Should)[A-Z]\w*"
)
_OVERRIDE = re.compile(r"\boverride\s")


def _find_overrides(scan: Scan) -> None:
    """A library calls an `override` of what no class of the repository declares, such as `viewDidLoad`."""
    for unit in scan.code.units.values():
        for member in unit.symbols:
            owner = member.parent and member.parent.whole
            if owner and owner.kind in CLASS_KINDS and is_node(owner) and _overrides_library(scan, owner, member):
                scan.findings.entry_point(member, "test_setup" if member.definition.flags & Flag.TEST else "hook")
                scan.findings.runs(owner, member, Site.of(member if member.unit is owner.unit else owner))


def _overrides_library(scan: Scan, owner: Symbol, member: Symbol) -> bool:
    if member.kind not in ("method", "property") or not _OVERRIDE.search(member.definition.signature):
        return False
    above = scan.code.evaluator.ancestry.ancestors(owner)[1:]
    own = (one.cls for one in above if type(one) is Instance and one.cls.kind == "class" and is_node(one.cls))
    inherited = any(member.definition.name in (part.names or ()) for cls in own for part in (cls, *cls.parts))
    return not inherited and any(isinstance(one, External) or one.cls.unit.is_stub for one in above)


FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups(r"(Foundation\.)?ProcessInfo(\.processInfo)?\.environment", reads_env()),
        Library("getenv setenv", [reads_env("getenv"), sets_env("setenv")], is_passed_around=False),
        Library("Environment.get", [reads_env("get")], is_passed_around=False),  # Vapor
        Lookups(r"(Foundation\.)?Process\.(executableURL|launchPath)", runs_process(""), runs_process("")),
        Library("Process.", [runs_process("Process.run launchedProcess", "0 launchPath")], is_passed_around=False),
        Registered("main|UIApplicationMain|NSApplicationMain", members="main"),
        Registered("IBAction|IBSegueAction"),
        Registered("propertyWrapper|resultBuilder", members=r"wrappedValue|projectedValue|build[A-Z]\w*"),
        *(CalledMembers(bases, members) for bases, members in _REQUIREMENTS.items()),
        CalledMembers(r"\w+(Delegate\w*|DataSource)", _DELEGATE_METHODS),
        CalledMembers(r"(Async)?ParsableCommand", "run|validate|configuration"),
        CalledMembers("PreviewProvider", "previews", loads_class=True),
    ],
    find=_find_overrides,
)
