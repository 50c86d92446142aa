"""Records each source's last failure. Its last success needs no record, since that is its `current` ref.

A failure is *mended* once its day or a later one has been published as `current` after it, or its day has been built
again. The record stays, so the last error can still be looked up. `sql/views/sources.sql` applies the same rule.
"""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from pipeline.display import printable
from pipeline.errors import InputError, LeaseLostError
from pipeline.lake import layout
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake, decode_json, encode_json
from pipeline.lake.records import Ref
from pipeline.lake.refs import read_ref
from pipeline.logs import describe_failure, masked

log = logging.getLogger(__name__)

MAX_CAUSE = 500  # characters


class Failure(Struct, frozen=True):
    failed_at: str  # in UTC
    day: str  # that was to be built
    cause: str
    is_rebuilt: bool = False  # by a run that did not move `current`

    def is_mended(self, current: Ref | None) -> bool:
        if self.is_rebuilt or current is None or current.day < self.day:
            return self.is_rebuilt
        # `published_at` is in whole seconds, which cannot order a failure and a quick retry. `planned_at` can.
        times = map(datetime.fromisoformat, filter(None, (current.published_at, current.planned_at)))
        return max(times) > datetime.fromisoformat(self.failed_at)


def one_line(error: Exception | str) -> str:
    """An error as it may be stored and sent: its first line, without secrets or control characters."""
    text = masked(error if isinstance(error, str) else describe_failure(error))
    line = printable(text.strip().partition("\n")[0]).encode(errors="replace").decode()
    return line if len(line) <= MAX_CAUSE else f"{line[: MAX_CAUSE - 3]}..."


def record_failure(lake: Lake, repo: str, day: date, error: Exception | str) -> None:
    """Record that a day of a source could not be built. It never raises, since the store may be what failed.

    Nothing is recorded for a repository that is not a source, or for an old day: one more than a day before `current`,
    or before a failure that is not mended yet. A lost lease is not recorded either, since the next writer builds it.
    """
    with _only_logging(repo):
        if isinstance(error, LeaseLostError) or repo not in read_config(lake).sources:
            return
        current = known = None
        with suppress(InputError):  # a damaged ref may be the very cause, and a damaged record is replaced
            current = read_ref(lake, repo)
            known = lake.read_json(layout.failure_key(repo), Failure)
        is_old = current and current.day > str(day + timedelta(1))
        if not is_old and not (known and known.day > str(day) and not known.is_mended(current)):
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            lake.write_json(layout.failure_key(repo), Failure(now, str(day), one_line(error)))


def record_rebuilt(lake: Lake, repo: str, days: Collection[str]) -> None:
    """Mend the failure of one of these days, which were published without moving `current`. It never raises."""
    with _only_logging(repo):
        known = lake.read_json(key := layout.failure_key(repo), Failure)
        if known and known.day in days and not known.is_rebuilt:
            lake.store.put_if(key, encode_json(replace(known, is_rebuilt=True)), encode_json(known))


@contextmanager
def _only_logging(repo: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("the outcome of %s was not recorded: %s", repo, error)


def read_failures(lake: Lake) -> dict[str, Failure]:
    """The last failure of each repository that has had one, mended or not."""
    failures = {}
    for key, content in lake.store.get_matching(layout.failure_key("*")).items():
        repo = key.split("/")[1]
        try:
            failure = decode_json(content, Failure, key)
            datetime.fromisoformat(failure.failed_at)
            failures[repo] = failure
        except (InputError, ValueError) as error:  # it must not hide the others, and the next failure replaces it
            log.warning("the last failure of %s cannot be read: %s", repo, error)
    return failures
