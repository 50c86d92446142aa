"""The asset checks on a draft. A blocking check that fails ends the run before anything is published."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import dagster as dg

from assets.metadata import file_statuses, row_count
from pipeline.build.draft import Draft
from pipeline.build.validation import CHECKED, MAX_QUARANTINED_SHARE, validate
from pipeline.lake.records import Ref
from pipeline.lake.refs import days_around

Verdict = tuple[bool, Mapping[str, int | str]]  # passed, and the counts that say why

MAX_DROP = 0.3


@dataclass(frozen=True)
class Check:
    stage: str
    judge: Callable[[Draft, Ref | None], Verdict]  # also takes an earlier day that may not be published yet
    description: str
    blocking: bool = True

    @property
    def name(self) -> str:
        return self.judge.__name__

    def spec(self) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(self.name, asset=self.stage, description=self.description, blocking=self.blocking)

    def result(self, draft: Draft) -> dg.AssetCheckResult:
        passed, counts = self.judge(draft, None)
        return dg.AssetCheckResult(
            check_name=self.name,
            passed=passed,
            metadata=counts,
            description=f"For {draft.job.repo} on {draft.job.day}.",
            severity=severity(self.spec()),
        )


def severity(spec: dg.AssetCheckSpec) -> dg.AssetCheckSeverity:
    return dg.AssetCheckSeverity.ERROR if spec.blocking else dg.AssetCheckSeverity.WARN


def has_dropped(earlier: Ref, nodes: int, edges: int) -> bool:
    return nodes < (1 - MAX_DROP) * earlier.node_count or edges < (1 - MAX_DROP) * earlier.edge_count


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
    Check("extraction", no_file_failed, "No file has the status `failed` in the view `files`.", blocking=False),
    Check("postprocessing", has_nodes, "At least one file could be indexed."),
    Check(
        "postprocessing",
        rows_are_valid,
        f"There are at most {MAX_QUARANTINED_SHARE:.0%} as many invalid rows as valid ones.",
    ),
    Check(
        "postprocessing",
        no_sudden_drop,
        f"Neither nodes nor edges fell by more than {MAX_DROP:.0%} since the nearest earlier day that is built.",
        blocking=False,  # code does get deleted, and blocking would then fail every later night too
    ),
)
