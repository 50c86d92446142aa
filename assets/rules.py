"""The asset that evaluates the rules of codelake.toml, with one check for each rule, and the sensor that starts it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from assets.batches import failing_without_retry
from assets.names import BUILD_DAY, Names
from assets.remedies import for_the_ui
from pipeline.identity import key
from pipeline.lake.catalog import Catalog
from pipeline.lake.config import Config
from pipeline.lake.lake import Lake
from pipeline.lake.rules_sql import inputs_of, reason_of, rule_tables
from pipeline.lake.schema.rules import RULES
from pipeline.rules.layer import publish_outcomes
from pipeline.rules.outcomes import Outcome
from pipeline.stages import STAGES

_SITES_SHOWN = 50
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


def rule_definitions(lake: Lake, config: Config, names: Names) -> dg.Definitions:
    """There are none for a lake without rules."""
    if not (tables := rule_tables(config.rules)):
        return dg.Definitions()
    asset, checks = names.key(RULES), _check_names(tables)

    @dg.asset(
        key=asset,
        deps=[names.key(STAGES[-1])],
        description="The violations of the rules in codelake.toml, on each repository's current build.",
        group_name=names.name(RULES),
        check_specs=[
            dg.AssetCheckSpec(check, asset=asset, description=reason_of(tables[rule])) for rule, check in checks.items()
        ],
    )
    def evaluate() -> Iterator[Any]:
        with failing_without_retry():
            outcomes = publish_outcomes(lake)
        yield dg.MaterializeResult(check_results=[_result(check, outcomes.get(rule)) for rule, check in checks.items()])

    job = dg.define_asset_job(names.name("check_rules"), dg.AssetSelection.assets(asset))

    @dg.sensor(
        name=names.name("recheck"),
        job=job,
        description="Starts `rules` when the rules or the current builds have changed, and no build is under way.",
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def recheck(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        catalog = Catalog.of(lake)
        state = key(*(name + inputs_of(table, catalog.refs, catalog.layers) for name, table in tables.items()))
        if state == context.cursor or not catalog.refs:
            return dg.SkipReason("There is nothing new to check.")
        for name in (names.name(BUILD_DAY), job.name):
            if context.instance.get_run_ids(dg.RunsFilter(job_name=name, statuses=_UNFINISHED), limit=1):
                return dg.SkipReason(f"A run of {name} is under way.")
        context.update_cursor(state)
        return dg.RunRequest()

    return dg.Definitions(assets=[evaluate], jobs=[job], sensors=[recheck])


def _check_names(rules: Iterable[str]) -> dict[str, str]:
    """Dagster takes only letters, digits and `_`."""
    checks: dict[str, str] = {}
    for rule in rules:
        check = re.sub(r"\W", "_", rule, flags=re.ASCII) or "_"
        while check in checks.values():
            check += "_"
        checks[rule] = check
    return checks


def _result(check: str, outcome: Outcome | None) -> dg.AssetCheckResult:
    """A violation is a warning. A rule that has no result is an error."""
    if outcome is None or outcome.error:
        problem = for_the_ui(outcome.problem) if outcome else "The rule is no longer in codelake.toml."
        return dg.AssetCheckResult(check_name=check, passed=False, description=problem, metadata={"error": problem})
    count = len(outcome.violations)
    total = f"{'Over ' * bool(outcome.capped)}{count:,} violation{'s' * (count != 1)}"
    return dg.AssetCheckResult(
        check_name=check,
        passed=not count,
        severity=dg.AssetCheckSeverity.WARN,
        description=f"{total}: see the view `violations`." if count else "No violations.",
        metadata={"violations": count, **dict(_details(outcome))},
    )


def _details(outcome: Outcome) -> Iterator[tuple[str, str]]:
    sites: dict[str, str] = {}
    for one in outcome.violations[:_SITES_SHOWN]:
        sites.setdefault("/".join(filter(None, (one.repo, one.site))) or "the lake", one.message)
    yield from sites.items()
    if outcome.notes:
        yield "notes", "; ".join(outcome.notes)
