"""The commands of Click and Typer, which Flask's command line is built on too."""

import re
from collections import defaultdict

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import CalledMembers
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol

_PACKAGE = re.compile(r"(rich_|async)?click\.|typer\.|(flask|quart)\.")


def _link_commands(scan: Scan) -> None:
    """A group runs its commands, and a test that invokes a command by its name calls it."""
    flow, named = scan.flow, defaultdict[str, list[Symbol]](list)
    sites = list(scan.code.named(["command", "group", "callback", "result_callback"], Role.DECORATOR))
    marked = {site.enclosing for site in sites}
    for site in sites:
        mark, command = Term.at(site), site.enclosing
        group = flow.definition(owner) if (owner := mark.owner()) else None
        if group in marked or any(map(_PACKAGE.match, flow.callee_names(mark))):
            scan.findings.entry_point(command, "command")
            for name in flow.constants(mark.argument(0, "name")) or [_default_name(command)]:
                named[name].append(command)
            if group:
                scan.findings.runs(group, command, site)
    for site in scan.code.outside_calls(["add_command", "add_typer"]) if named else ():
        receiver, given = Term.at(site).receiver(), Term.at(site).argument(0)
        if receiver and given and (group := flow.definition(receiver)) and (added := flow.definition(given)):
            scan.findings.runs(group, added, site)
    for site in scan.code.outside_calls(["invoke"], in_tests=True) if named else ():
        words = (word for text in flow.listed_constants(Term.at(site).argument(1, "args")) for word in text.split())
        for commands in (named[word] for word in words if len(named.get(word, ())) == 1):
            scan.findings.link(site, commands[0], "calls")


def _default_name(command: Symbol) -> str:
    return re.sub(r"-(command|cmd|group|grp)$", "", command.definition.name.lower().replace("_", "-"))


FRAMEWORK = Framework(
    packages="click rich_click asyncclick typer flask quart",
    declarations=[
        CalledMembers(
            r"(rich_)?click\..*|flask\.cli\..*", r"convert|invoke|main|\w+_commands?|(get|format|make|parse)_\w+"
        )
    ],
    find=_link_commands,
)
