"""Publishes past days. They are built in memory, and go straight into the compacted past, many at a time."""

from collections.abc import Sequence
from functools import partial

from pipeline.build.layers.events import event_table
from pipeline.build.layers.timeline import with_events, with_steps
from pipeline.build.publishing import is_superseded, named_days, refuse_shared_url
from pipeline.errors import InputError
from pipeline.lake.catalog import write_catalog
from pipeline.lake.frames import Scan
from pipeline.lake.history import History, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.parts import has_part
from pipeline.lake.past.batch import Batch
from pipeline.lake.past.compaction import compact
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import COMMITS, DAYS, Ref
from pipeline.lake.schema.history import EVENTS, events_part

_COMPACTION_SECONDS = 30  # for other builds that are still whole; gc takes in the rest


def publish_days(lake: Lake, batch: Batch, days: Sequence[tuple[Ref, list[str]]]) -> None:
    """Publish refs of one repository's days, all or none. Each comes with the list that its notes go to."""
    repo, last_notes = days[0][0].repo, days[-1][1]

    def is_stored(build: str) -> bool:
        return build in batch.builds or read_build(lake, repo, build) is not None

    with lake.repo_lock(repo):
        refuse_shared_url(lake, repo, days[0][0].url)
        history, commits, new = read_history(lake, repo), {}, {}
        for ref, notes in days:
            if not is_stored(ref.build):
                raise InputError(f"gc has removed the build that {repo} was to reuse for {ref.day}: run this again")
            commits[f"{COMMITS}/{ref.commit}"] = ref
            if not is_superseded(ref, f"{DAYS}/{ref.day}", history.days.get(ref.day), notes):
                new[ref.day] = with_steps(ref, history.days.get(ref.day), is_stored)
        placed = with_events(history.days, new, partial(_add_events, history, batch), last_notes)
        compacted = compact(history, history.refs | commits | named_days(placed), _COMPACTION_SECONDS, batch)
        last_notes += compacted.problems
        write_catalog(lake)


def _add_events(history: History, batch: Batch, before: str, after: str) -> None:
    lake, repo, part = history.lake, history.repo, events_part(before, after)

    def reader(build: str) -> Scan:
        return batch.scan(build) if build in batch.builds else partial(scan, lake, repo=repo, part=build)

    if not ((EVENTS, part) in history.packed or batch.has(EVENTS, part) or has_part(lake, EVENTS, repo, part)):
        batch.events[part] = event_table(repo, {build: reader(build) for build in (before, after)})
