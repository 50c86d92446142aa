"""Finds the parts of a rule that match nothing. Such a rule would pass whatever the code did."""

from collections.abc import Iterator, Mapping

from pipeline.rules.definitions import Rule
from pipeline.rules.dependencies import Findings
from pipeline.rules.selectors import Selector

_REMEDIES = {
    "path": "write a path from the repository's root, or start it with **/ (a dotted name needs package: or library:)",
    "package": "write the start of a `qualified_name` in the view `nodes`, or use library: for a library",
    "team": "write an owner as CODEOWNERS has it",
    "repo": "name a repository that `codelake status` shows",
}


def mismatches(rule: Rule, by_repo: Mapping[str, Findings]) -> Iterator[str]:
    """Each is an error, with its remedy."""
    applied = {repo: own for repo, own in by_repo.items() if rule.applies_to(repo)}
    for selector in rule.selectors:
        searched = applied if selector.kind == "path" or selector in rule.sources else by_repo
        if selector.kind != "library" and not any(selector.text in own.matched for own in searched.values()):
            yield _unmatched(selector, searched)
    users = {selector.text for selector in rule.users}
    for repo in rule.repos:
        if users.isdisjoint(applied[repo].matched):
            yield f"it matches no file of {repo}: take that out of `repos`"
    if rule.no_cycles:
        if len({member for own in applied.values() for member in own.members}) < 2:
            yield "a cycle needs two members, and it has one: list more, or end the selector with a `*`"
    elif len(paths := {selector.text for selector in rule.selectors}) > 1:
        are_paths = all(selector.kind == "path" for selector in rule.selectors)
        if are_paths and all(len(paths.intersection(own.matched)) < 2 for own in applied.values()):
            yield "no repository has two of its folders: write one in another repository as repo:NAME/FOLDER"


def _unmatched(selector: Selector, searched: Mapping[str, Findings]) -> str:
    if any(selector.text in own.matched_tests for own in searched.values()):
        return f"{selector.text!r} matches only tests: set tests = true"
    where = f" of {next(iter(searched))}" if len(searched) == 1 else ""
    return f"{selector.text!r} matches no indexed file{where}: {_REMEDIES[selector.kind]}"


def idle_parts(rule: Rule, by_repo: Mapping[str, Findings]) -> Iterator[str]:
    """Each is a note. A library that nobody uses is what its rule asks for, and an idle exception hides nothing."""
    for selector in rule.forbid:
        if selector.kind == "library" and not any(selector.text in own.matched for own in by_repo.values()):
            yield f"no indexed code uses {selector.text!r}, so its spelling is not checked: it must be as in an import"
    for exemption in rule.exemptions:
        if not any(exemption.text in own.used_exemptions for own in by_repo.values()):
            yield f"the exception {exemption.text!r} excuses nothing: remove it"
