"""Inserts builds into their repository's timeline, and works out the edge events to and from their neighbours.

The timeline is the builds of all days in order, and a day may have several. Each two neighbouring builds have a layer
part of events. Only the day before and the day after are compared, however old the lake is.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise

from msgspec.structs import replace

from pipeline.errors import InputError
from pipeline.lake.records import Ref
from pipeline.lake.schema.history import EVENTS, events_part
from pipeline.lake.table import BUILD

Compare = Callable[[str, str], None]  # sees to it that the events between two builds get stored


def with_steps(ref: Ref, same: Ref | None, is_stored: Callable[[str], bool]) -> Ref:
    """A day's new ref, which remembers what was published for the `same` day before."""
    steps = same.steps if same else []
    # The same files, now committed, or the same commit, built again: neither is a change in the code.
    if steps and (steps[-1].commit == ref.commit if steps[-1].commit else steps[-1].build == ref.build):
        steps.pop()
    is_new = same is None or same.build != ref.build
    # A build that gc has removed cannot be compared with the new one.
    while is_new and steps and not is_stored(steps[-1].build):
        steps.pop()
    return replace(ref, earlier=steps)


def with_events(days: Mapping[str, Ref], new: Mapping[str, Ref], compare: Compare, notes: list[str]) -> dict[str, Ref]:
    """The refs of the new days, and of each day that follows one, with the events that lead to them."""
    changed: dict[str, Ref] = {}
    before = None
    for day, ref in sorted({**days, **new}.items()):
        if day in new or (before and before.day in new):
            changed[day] = _with_events(before, ref, compare, notes)
        before = ref
    return {day: ref for day, ref in changed.items() if day in new or ref != days[day]}


def _with_events(before: Ref | None, ref: Ref, compare: Compare, notes: list[str]) -> Ref:
    builds = [step.build for step in ref.steps]
    pairs = dict.fromkeys(pairwise([before.build, *builds] if before else builds))
    parts = []
    for old, new in [pair for pair in pairs if pair[0] != pair[1]]:
        try:
            compare(old, new)
            parts.append(events_part(old, new))
        except InputError as error:  # damage to an old build must not stop new ones
            notes.append(f"the edge events of {ref.day} have a gap: {error}")
    # Keep a day's first build from gc: a backfill may add an earlier day, which must be compared with it.
    return replace(ref, layers=ref.layers | {EVENTS: parts} | ({BUILD: builds[:1]} if ref.earlier else {}))
