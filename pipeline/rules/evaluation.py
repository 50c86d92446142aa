"""Evaluates rules on a set of builds. A repository is read only if this machine has not cached its findings."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from pipeline.build.layers.cross_repo import link_version, names_of
from pipeline.build.layers.cross_repo_names import Match, matches_by_repository
from pipeline.errors import InputError, LimitError, UsageError
from pipeline.identity import code_version, key
from pipeline.lake.cache import ReadersCache
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build
from pipeline.lake.records import Build, Ref
from pipeline.lake.refs import read_ref
from pipeline.lake.schema.rules import RULES
from pipeline.rules.code import Code
from pipeline.rules.cycles import on_cycles
from pipeline.rules.definitions import Rule, Tables, parse_rule
from pipeline.rules.dependencies import Findings, findings
from pipeline.rules.mismatches import idle_parts, mismatches
from pipeline.rules.outcomes import MAX_VIOLATIONS, Outcome
from pipeline.rules.queries import run_query


def evaluate(lake: Lake, tables: Tables, refs: Sequence[Ref], most: int | None = MAX_VIOLATIONS) -> list[Outcome]:
    """One outcome for each rule, in their order, with at most `most` violations in each repository."""
    outcomes, rules = {}, []
    for name, table in tables.items():
        try:
            rule = parse_rule(name, table)
            seen = _builds_of(lake, rule, refs)
            if rule.sql:
                outcomes[name] = run_query(lake, rule, seen)
            else:
                rules.append(rule)
        except (UsageError, InputError, LimitError) as error:
            outcomes[name] = Outcome(name, error=str(error))
    by_rule: dict[str, dict[str, Findings]] = {rule.name: {} for rule in rules}
    for rule, repo, found in _all_findings(lake, rules, refs) if rules else ():
        by_rule[rule.name][repo] = found
    outcomes |= {rule.name: _outcome(rule, by_rule[rule.name], most) for rule in rules}
    return [outcomes[name] for name in tables]


def _builds_of(lake: Lake, rule: Rule, refs: Sequence[Ref]) -> list[Ref]:
    if missing := sorted(set(rule.repos) - {ref.repo for ref in refs}):
        if read_ref(lake, missing[0]):
            raise UsageError(f"`repos` names {missing[0]!r}, which has no build at that moment: choose a later one")
        raise UsageError(f"`repos` names {missing[0]!r}, which has no build: index it, or correct the name")
    if not refs:
        raise UsageError("no build is current: run `codelake index PATH`")
    return [ref for ref in refs if rule.applies_to(ref.repo)]


def _all_findings(lake: Lake, rules: list[Rule], refs: Sequence[Ref]) -> Iterator[tuple[Rule, str, Findings]]:
    """Repository by repository, so that one is in memory at a time."""
    builds, known = {ref.repo: ref.build for ref in refs}, ReadersCache(lake, RULES)
    imported: dict[str, list[Match]] = matches_by_repository(names_of(lake, builds)) if len(builds) > 1 else {}
    manifest = cache(lambda repo: read_build(lake, repo, builds[repo]))
    for repo in sorted(builds):
        own = imported.get(repo, [])
        members = {name: builds[name] for name in sorted({repo}.union(*(match.providers for match in own)))}
        code = Code(lake, repo, members, own)
        for rule in rules:
            if rule.applies_to(repo) or any(one.kind != "path" for one in rule.selectors):
                entry = key(version(), repr(rule), repo, *map("=".join, members.items()))
                if (found := known.get(entry, Findings)) is None:
                    if problem := _lack(rule, repo, manifest(repo)):
                        found = Findings(error=problem) if rule.applies_to(repo) else Findings()
                    else:
                        known.put(entry, found := findings(rule, code))
                yield rule, repo, found


def _lack(rule: Rule, repo: str, build: Build | None) -> str | None:
    """Why a build cannot show the violations that its code may have."""
    if build is None:
        return f"the build of {repo} lacks tables: index it again"
    kept = build.profile.get("edge_types", "")
    if kept and rule.applies_to(repo) and (missing := set(rule.edge_types) - set(kept.split(","))):
        return f"{repo} was built without `{min(missing)}` edges: index it with all, or set the rule's `edge_types`"
    return None


def _outcome(rule: Rule, by_repo: dict[str, Findings], most: int | None) -> Outcome:
    error = next((own.error for own in by_repo.values() if own.error), None) or next(mismatches(rule, by_repo), None)
    violations = {repo: list(own.violations) for repo, own in by_repo.items()}
    for violation in on_cycles([step for own in by_repo.values() for step in own.steps]):
        violations[violation.repo or ""].append(violation)
    capped = [repo for repo, own in violations.items() if most is not None and len(own) > most]
    kept = [violation for own in violations.values() for violation in own[:most]]
    return Outcome(rule.name, kept, error, capped, [] if error else list(idle_parts(rule, by_repo)))


@cache
def version() -> str:
    return key(link_version(), code_version(Path(__file__).parent.glob("*.py")))
