"""Lists what an operator should look at, for the alert and for `codelake status --check`."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.health import Health
from pipeline.source_sync.failures import read_sync_failures


class Problem(NamedTuple):
    name: str  # of a source or a sync
    problem: str
    team: str | None
    reason: str


def problems_of(health: Health) -> list[Problem]:
    """A source that failed is not also listed as stale."""
    config, failed = health.config, health.failed()
    stale = {repo: reason for repo, reason in health.stale().items() if repo not in failed}
    shrunk = {repo: why for repo, why in health.shrunk().items() if why not in (failed.get(repo), stale.get(repo))}
    syncs = read_sync_failures(health.lake) if config.syncs else {}
    return [
        *(Problem(name, "not synced", None, cause) for name, cause in syncs.items() if name in config.syncs),
        *(
            Problem(repo, kind, config.sources[repo].team, reason)
            for kind, reasons in (("failed", failed), ("stale", stale), ("shrank", shrunk))
            for repo, reason in reasons.items()
        ),
    ]


def summary(problems: Iterable[Problem]) -> str:
    """Like `2 failed, 1 stale`."""
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(each.problem for each in problems).items())
