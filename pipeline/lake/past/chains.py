"""Lays out the chain of a new pack, and works out where the rows of each position come from."""

from collections.abc import Callable, Mapping
from itertools import count, pairwise
from typing import NamedTuple

from pipeline.lake.history import SIDE, Chain, days_among, part_at, position_of
from pipeline.lake.past.intervals import OPEN, Move
from pipeline.lake.records import Ref


def new_chain(old: Chain, refs: Mapping[str, Ref], scope: str, is_at_hand: Callable[[str], bool]) -> Chain:
    """A position for each day on which the part changes, and then one for each other part that a ref needs.

    A part that is not at hand gets none, and stays whole.
    """
    chain: Chain = {}
    latest = ""
    for day, ref in days_among(refs).items():
        part = ref.part(scope)
        if part != latest and (not part or is_at_hand(part)):
            chain[position_of(day)] = latest = part
    in_order = sorted(refs.values(), key=lambda ref: (ref.published_at, ref.planned_at))
    needed = dict.fromkeys(part for ref in in_order for own, part in sorted(ref.parts) if own == scope)
    on_timeline = set(chain.values())
    others = [part for part in needed if part not in on_timeline and is_at_hand(part)]
    places = {part: at for at, part in old.items() if at >= SIDE}
    unused = count(max(places.values(), default=SIDE - 1) + 1)
    return dict(sorted((chain | {places.get(part) or next(unused): part for part in others}).items()))


class Moves(NamedTuple):
    """Together they fill a new chain."""

    kept: list[Move]  # of the old pack's rows, at the positions that have the same part as before
    copied: list[Move]  # of the old pack's rows, to other positions
    added: list[Move]  # of the added parts' rows


def moves_into(new: Chain, old: Chain, added: Mapping[str, int]) -> Moves:
    found = Moves([], [], [])
    positions, places = list(old), {part: at for at, part in old.items()}
    for start, end in pairwise([*new, OPEN]):
        if not (part := new[start]):
            continue
        if part_at(old, positions, start) == part:
            moves, source = found.kept, start
        else:
            moves, source = (found.added, added[part]) if part in added else (found.copied, places[part])
        if moves and moves[-1].targets[-1] == start and moves[-1].sources[-1] < source:
            moves[-1].sources.append(source)
            moves[-1].targets.append(end)
        else:
            moves.append(Move([source], [start, end]))
    return found


def agree_on(old: Chain, new: Chain, start: int, end: int) -> bool:
    """Whether rows that lie within two positions keep their intervals, and touch no row that is new."""

    def around(chain: Chain) -> list[tuple[int, str]]:
        before = [(at, part) for at, part in chain.items() if at < start]
        return [*before[-1:], *((at, part) for at, part in chain.items() if start <= at <= end)]

    return around(old) == around(new)
