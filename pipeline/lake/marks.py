"""Records since when each stored item has been unused, so that gc lets readers who still have it open finish.

An item is the id of a build or of a layer's part, or else a key. Losing a mark is safe: the wait only starts again.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec

from pipeline.lake import layout
from pipeline.lake.lake import Lake, encode_json

WHOLE_LAKE = "_lake"  # stands for a repository, for the time of the last gc of the shared files


class Marks(msgspec.Struct):
    collected_at: float = 0  # times are in seconds since 1970
    compacted_at: float = 0
    unused_since: dict[str, float] = {}


def marks_key(repo: str) -> str:
    return f"{layout.GC}/{repo}/marks.json"


def read_marks(lake: Lake, repo: str) -> Marks:
    return _decoded(lake.store.get(marks_key(repo)))


def _decoded(content: bytes | None) -> Marks:
    try:
        return msgspec.json.decode(content or b"", type=Marks)
    except (msgspec.DecodeError, UnicodeError):
        return Marks()


def change_marks(lake: Lake, repo: str, change: Callable[[Marks], None]) -> None:
    """Writers of layers do this without the repository's lock, so it starts over if the marks changed meanwhile."""
    while True:
        stored = lake.store.get(marks_key(repo))
        change(marks := _decoded(stored))
        if lake.store.put_if(marks_key(repo), encode_json(marks), stored, durable=False):
            return


def release(lake: Lake, items: Iterable[tuple[str, str]]) -> None:
    """Give each (repository, item) a full grace period from now. Call it just before readers stop being sent there."""
    by_repo, now = defaultdict[str, dict[str, float]](dict), time.time()
    for repo, item in items:
        by_repo[repo][item] = now
    for repo, times in by_repo.items():
        change_marks(lake, repo, lambda marks, times=times: marks.unused_since.update(times))  # type: ignore[misc]


def is_due(lake: Lake, repo: str, clock: str, every: float) -> bool:
    """Whether `every` seconds have passed on one of the clocks of `Marks`. If so it is restarted.

    The first call only starts the clock.
    """
    last = getattr(read_marks(lake, repo), clock)
    if abs(time.time() - last) < every:
        return False
    with suppress(OSError):  # a full disk must not stop gc
        change_marks(lake, repo, lambda marks: setattr(marks, clock, time.time()))
    return bool(last)
