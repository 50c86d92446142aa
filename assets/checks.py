"""The asset checks on a draft. A blocking check that fails ends the run before anything is published."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import dagster as dg

from assets.metadata import file_statuses, row_count
from assets.names import Names
from assets.remedies import source_settings
from pipeline.build.draft import Draft
from pipeline.build.validation import CHECKED, MAX_QUARANTINED_SHARE, validate
from pipeline.health import MAX_DROP, has_dropped
from pipeline.lake.records import Ref
from pipeline.lake.refs import days_around

Verdict = tuple[bool, Mapping[str, int | str]]  # passed, and the counts that say why


@dataclass(frozen=True)
class Check:
    stage: str
    judge: Callable[[Draft, Ref | None], Verdict]  # also takes an earlier day that may not be published yet
    description: str
    if_stopped: str = ""  # the cause and the remedy, for a check that stops the run

    @property
    def blocking(self) -> bool:
        return bool(self.if_stopped)

    @property
    def name(self) -> str:
        return self.judge.__name__

    def spec(self, names: Names) -> dg.AssetCheckSpec:
        asset = names.key(self.stage)
        return dg.AssetCheckSpec(self.name, asset=asset, description=self.description, blocking=self.blocking)

    def stop_message(self, repo: str) -> str:
        return f"stopped by {self.name}, since {self.if_stopped.format(settings=source_settings(repo))}"

    def result(self, draft: Draft) -> dg.AssetCheckResult:
        passed, counts = self.judge(draft, None)
        return dg.AssetCheckResult(
            check_name=self.name,
            passed=passed,
            metadata=counts,
            description=f"For {draft.job.repo} on {draft.job.day}.",
            severity=severity(blocking=self.blocking),
        )


def severity(*, blocking: bool) -> dg.AssetCheckSeverity:
    return dg.AssetCheckSeverity.ERROR if blocking else dg.AssetCheckSeverity.WARN


def no_file_failed(draft: Draft, _: Ref | None) -> Verdict:
    failed = file_statuses(draft)["failed"]
    return not failed, {"failed": failed}


def has_nodes(draft: Draft, _: Ref | None) -> Verdict:
    nodes = row_count(draft, "nodes")
    return nodes > 0, {"nodes": nodes, "files": row_count(draft, "files")}


def rows_are_valid(draft: Draft, _: Ref | None) -> Verdict:
    reasons = {}
    if build := draft.stored_build():
        valid, invalid = sum(build.rows[name] for name in CHECKED), build.rows["quarantine"]
    else:
        kept, quarantine = validate(draft.tables)
        valid, invalid = sum(frame.height for frame in kept.values()), quarantine.height
        broken = quarantine.group_by("table_name", "reason", maintain_order=True).len()
        reasons = {f"{table}: {reason}": count for table, reason, count in broken.rows()}
    return invalid <= MAX_QUARANTINED_SHARE * valid, {"valid": valid, "invalid": invalid, **reasons}


def no_sudden_drop(draft: Draft, unpublished: Ref | None) -> Verdict:
    now = {table: row_count(draft, table) for table in ("nodes", "edges")}
    published = days_around(draft.lake, draft.job.repo, draft.job.day)[0]
    earlier = max(filter(None, (unpublished, published)), key=lambda ref: ref.day, default=None)
    if earlier is None:
        return True, now
    before = {"nodes": earlier.node_count, "edges": earlier.edge_count}
    held = not has_dropped(earlier, now["nodes"], now["edges"])
    return held, {**now, "compared with": earlier.day, **{f"{table} then": count for table, count in before.items()}}


CHECKS = (
    Check("extraction", no_file_failed, "No file has the status `failed` in the view `files`."),
    Check(
        "postprocessing",
        has_nodes,
        "At least one file could be indexed.",
        if_stopped="no file could be indexed: check `branch`, `subfolder` and `exclude` {settings}",
    ),
    Check(
        "postprocessing",
        rows_are_valid,
        f"There are at most {MAX_QUARANTINED_SHARE:.0%} as many invalid rows as valid ones.",
        if_stopped="too many rows are invalid: report this as a bug, and meanwhile `exclude` the files {settings}",
    ),
    # This one only warns: code does get deleted, and blocking would then fail every later night too.
    Check(
        "postprocessing",
        no_sudden_drop,
        f"Neither nodes nor edges fell by more than {MAX_DROP:.0%} since the nearest earlier day that is built.",
    ),
)
