"""Inserts a build into its repository's timeline, and stores the edge events to and from its neighbours.

The timeline is the builds of all days in order, and a day may have several. Each two neighbouring builds have a layer
part of events. Only the day before and the day after are read, however old the lake is.
"""

from itertools import pairwise

from msgspec.structs import replace

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.layers import Tables, ensure_part
from pipeline.lake.refs import Ref, Step, days_around, read_build
from pipeline.lake.schema.history import EVENTS
from pipeline.lake.store import Lake
from pipeline.lake.table import BUILD


def place(lake: Lake, ref: Ref, notes: list[str]) -> list[Ref]:
    """Return the day refs to write. In this order, they name every part that the timeline needs even after a crash."""
    before, same, after = days_around(lake, ref.repo, ref.day)
    placed = _with_events(lake, before, replace(ref, earlier=_earlier_steps(lake, same, ref)), notes)
    if after is None or (updated_next := _with_events(lake, placed, after, notes)) == after:
        return [placed]
    either = [*after.layers.get(EVENTS, ()), *updated_next.layers[EVENTS]]
    return [replace(updated_next, layers=updated_next.layers | {EVENTS: either}), placed, updated_next]


def _earlier_steps(lake: Lake, same: Ref | None, ref: Ref) -> list[Step]:
    steps = same.steps if same else []
    # The same files, now committed, or the same commit, built again: neither is a change in the code.
    if steps and (steps[-1].commit == ref.commit if steps[-1].commit else steps[-1].build == ref.build):
        steps.pop()
    is_new = same is None or same.build != ref.build
    # A build that gc has removed cannot be compared with the new one.
    while is_new and steps and not read_build(lake, ref.repo, steps[-1].build):
        steps.pop()
    return steps


def _with_events(lake: Lake, before: Ref | None, ref: Ref, notes: list[str]) -> Ref:
    builds = [step.build for step in ref.steps]
    pairs = dict.fromkeys(pairwise([before.build, *builds] if before else builds))
    parts = []
    for old, new in pairs:
        try:
            parts += [_events_layer(lake, ref.repo, old, new)] if old != new else []
        except InputError as error:  # damage to an old build must not stop new ones
            notes.append(f"the edge events of {ref.day} have a gap: {error}")
    # Keep a day's first build from gc: a backfill may add an earlier day, which must be compared with it.
    return replace(ref, layers=ref.layers | {EVENTS: parts} | ({BUILD: builds[:1]} if ref.earlier else {}))


def _events_layer(lake: Lake, repo: str, before: str, after: str) -> str:
    def compute() -> Tables:
        from pipeline.build.layers.events import event_tables  # imports Polars, which an unchanged run never needs

        return event_tables(lake, repo, before, after)

    part = key(EVENTS, before, after)
    ensure_part(lake, EVENTS, repo, part, compute)
    return part
