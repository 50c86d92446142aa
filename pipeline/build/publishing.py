"""Points refs at finished builds: those that are stored whole. `past_days` does it for the others."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from pipeline.build.draft import Draft
from pipeline.build.layers.timeline import with_events, with_steps
from pipeline.errors import InputError, UsageError
from pipeline.lake.history import History, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.layers import Tables, ensure_part
from pipeline.lake.marks import release
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import COMMITS, CURRENT, DAYS, Ref, planning_time
from pipeline.lake.refs import current_refs, read_ref, write_tip
from pipeline.lake.schema.history import EVENTS, events_part


def publish(draft: Draft, ref: Ref) -> bool:
    """Move the job's refs, and return whether the timeline has a new day. The caller holds the repository's lock."""
    lake, job, notes = draft.lake, draft.job, draft.state.notes
    history, refs = read_history(lake, job.repo), {}
    commit = f"{COMMITS}/{ref.commit}"
    if ref.commit and ref.node_count and not (job.for_review and commit in history.refs):
        refs[commit] = ref
    with draft.timed("events"):
        if "day" in job.refs and not is_superseded(ref, f"{DAYS}/{ref.day}", history.days.get(ref.day), notes):
            new = with_steps(ref, history.days.get(ref.day), lambda build: bool(read_build(lake, job.repo, build)))
            refs |= named_days(with_events(history.days, {ref.day: new}, partial(_store_events, history), notes))
    with draft.timed("publish"), lake.shared_lock():
        refuse_shared_url(lake, ref.repo, ref.url)
        tips = {name: _readable(lake, job.repo, name) for name in {job.head, *{CURRENT}.intersection(job.refs)}}
        if CURRENT in tips and (CURRENT not in job.refs or is_superseded(ref, CURRENT, tips[CURRENT], notes)):
            del tips[CURRENT]
        replaced = [*tips.values(), *(history.refs.get(name) for name in refs)]
        unused = {part for old in replaced if old for part in old.parts - ref.parts}
        # No ref may name a review's build, and yet the review is about to read it.
        release(lake, ((job.repo, part) for _, part in unused.union(ref.parts if job.for_review else ())))
        if refs:
            history.publish(refs)
        for name in tips:
            write_tip(lake, name, ref)
    return bool(history.days) and f"{DAYS}/{ref.day}" in refs.keys() - history.refs.keys()


def named_days(days: Mapping[str, Ref]) -> dict[str, Ref]:
    return {f"{DAYS}/{day}": ref for day, ref in days.items()}


def _readable(lake: Lake, repo: str, name: str) -> Ref | None:
    with suppress(InputError):  # a damaged ref is replaced
        return read_ref(lake, repo, name)
    return None


def _store_events(history: History, before: str, after: str) -> None:
    lake, repo = history.lake, history.repo

    def compute() -> Tables:
        from pipeline.build.layers.events import event_table  # imports Polars, which an unchanged run never needs

        scans = {build: partial(scan, lake, repo=repo, part=build) for build in (before, after)}
        return {"edge_events": event_table(repo, scans)}

    if (EVENTS, part := events_part(before, after)) not in history.packed:
        ensure_part(lake, EVENTS, repo, part, compute)


def is_superseded(ref: Ref, name: str, other: Ref | None, notes: list[str]) -> bool:
    """Whether another run has published something newer under this name since this run was planned.

    Dagster lets go of the repository's lock between the stages, and may resume a run days later.
    """
    if other is None or other.planned_at > planning_time():  # the clock was set back, so the times say nothing
        return False
    if other.day == ref.day:
        is_newer = other.planned_at > ref.planned_at and other.build != ref.build
    else:
        is_newer = other.day > ref.day and other.published_at[:19] >= ref.planned_at[:19]
    if is_newer:
        notes.append(f"the ref `{name}` stays, since a later run has published {other.day} under it")
    return is_newer


def refuse_shared_url(lake: Lake, repo: str, url: str) -> None:
    """Two repositories must not have one URL: it is part of every node hash, so their hashes would collide."""
    for other in current_refs(lake):
        if other.url == url and other.repo != repo:
            raise UsageError(f"{other.repo} already has the URL {url}: pass --repo {other.repo}, or another --url")
