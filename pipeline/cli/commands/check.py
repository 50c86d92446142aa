"""`codelake check`."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, FormatOption, LakeOption, OnlyRepoOption, connect
from pipeline.cli.output import note, show
from pipeline.cli.rules_file import RulesOption, read_rules
from pipeline.cli.staleness import check_concerned_builds
from pipeline.display import printable
from pipeline.errors import DeniedError, UsageError

if TYPE_CHECKING:
    from pipeline.lake.connection import Connection
    from pipeline.rules.definitions import Tables
    from pipeline.rules.outcomes import Outcome, Violation


def check(
    names: Annotated[
        list[str] | None, Argument(metavar="[RULE]...", help="The rules to check; by default all.")
    ] = None,
    rules: RulesOption = None,
    repo: OnlyRepoOption = None,
    limit: Annotated[int, Option(min=1, help="The most lines for each rule; JSON and CSV have all.")] = 100,
    style: FormatOption = Format.TABLE,
    at: AtOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Check the architecture against the rules in codelake.toml. It exits with 1 on a violation, and 2 on an error."""
    from pipeline.lake.config import config_address
    from pipeline.lake.rules_sql import named_repos
    from pipeline.rules.definitions import HOW_TO_ADD, lake_rules
    from pipeline.rules.evaluation import evaluate
    from pipeline.rules.unseen import unseen

    connection = connect(lake, at)
    opened, refs = connection.lake, connection.catalog.refs
    tables = read_rules(rules) or lake_rules(opened)
    repos = [ref.repo for ref in refs if repo in (None, ref.repo)]
    if not repos:
        known = f"choose from {', '.join(ref.repo for ref in refs)}" if refs else "run `codelake index PATH`"
        raise UsageError(f"{f'{repo!r} has no build here' if repo else 'no build is current'}: {known}")
    if unknown := [name for name in names or () if tables and name not in tables]:
        raise UsageError(f"there is no rule {unknown[0]!r}: choose from {', '.join(tables)}")
    stored = {} if rules else _stored(connection)
    if not tables:
        raise UsageError(f"{config_address(opened)} has no rules: {HOW_TO_ADD}")
    chosen = {
        name: tables[name] for name in names or tables if not repo or repo in (named_repos(tables[name]) or repos)
    }
    if not chosen:
        raise UsageError(f"no rule applies to {repo}: add it to a rule's `repos`")
    rest = {name: table for name, table in chosen.items() if not stored.get(name)}
    found = stored | {outcome.rule: outcome for outcome in evaluate(opened, rest, refs)}
    outcomes = [outcome for name in chosen if (outcome := found[name])]
    violations = [one for each in outcomes if not each.error for one in each.violations if one.repo in (None, *repos)]
    if style is Format.TABLE:
        _print_lines(violations, chosen, limit, has_several_repos=len(repos) > 1)
    else:
        _print_rows(violations, chosen, style)
    check_concerned_builds()
    applied = {name for table in chosen.values() for name in named_repos(table) or repos}
    _conclude(outcomes, violations, repos, [] if violations else unseen(connection, applied.intersection(repos)))


def _stored(connection: "Connection") -> "dict[str, Outcome | None]":
    """Evaluate and store all of the lake's rules, if the builds are the current ones and the lake is writable."""
    from pipeline.rules.layer import publish_outcomes

    if connection.catalog.is_current and os.access(connection.lake.root, os.W_OK):
        with suppress(DeniedError):
            return publish_outcomes(connection.lake)
    return {}


def _print_lines(violations: "list[Violation]", tables: "Tables", limit: int, *, has_several_repos: bool) -> None:
    from pipeline.lake.rules_sql import reason_of

    for name, table in tables.items():
        own = [one for one in violations if one.rule == name]
        for one in own[:limit]:
            site = "/".join(filter(None, (one.repo if has_several_repos else None, one.site)))
            print(printable(f"{site}: " * bool(site) + f"[{name}] {one.message}"))
        if len(own) > limit:
            print(f"  and {len(own) - limit:,} more: raise --limit, or use --format json")
        if own and (reason := reason_of(table)):
            print(printable(f"  reason: {reason}"))


def _print_rows(violations: "list[Violation]", tables: "Tables", style: Format) -> None:
    from msgspec.structs import astuple

    from pipeline.lake.rules_sql import reason_of
    from pipeline.rules.outcomes import Violation

    rows = [(*astuple(one), reason_of(tables[one.rule])) for one in violations]
    show(((*Violation.__struct_fields__, "reason"), rows), style)


def _conclude(outcomes: "list[Outcome]", violations: "list[Violation]", repos: list[str], unseen: list[str]) -> None:
    from pipeline.rules.outcomes import MAX_VIOLATIONS

    errors = [outcome for outcome in outcomes if outcome.error]
    capped = [outcome for outcome in outcomes if not outcome.error and set(outcome.capped).intersection(repos)]
    for outcome in outcomes:
        for text in outcome.notes:
            note(f"note: rule {outcome.rule}: {text}")
    for outcome in capped:
        note(f"note: rule {outcome.rule} has more violations than the {MAX_VIOLATIONS:,} that are kept")
    broken = len({one.rule for one in violations} | {outcome.rule for outcome in capped})
    if broken:
        note(f"{len(violations):,} violation{'s' * (len(violations) != 1)}; rules broken: {broken} of {len(outcomes)}")
    elif not errors:
        note(f"no violations of {len(outcomes):,} rule{'s' * (len(outcomes) != 1)}")
        for text in unseen:
            note(f"note: {text}")
    for outcome in errors:
        note(f"codelake: {outcome.problem}")
    if errors or broken:
        raise Exit(UsageError.exit_code if errors else 1)
