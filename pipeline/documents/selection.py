"""The filters `--glob`, `--ext` and `--since`, which choose among documents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from pipeline.errors import UsageError

_AGE = re.compile(r"(\d+(?:\.\d+)?) ?([mhdw])", re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class Selection:
    globs: GitIgnoreSpec | None = None
    suffixes: tuple[str, ...] = ()
    since: datetime | None = None  # in UTC, without a zone, as `documents.modified_at` is

    @classmethod
    def of(cls, globs: Iterable[str] = (), extensions: Iterable[str] = (), since: str | None = None) -> "Selection":
        patterns = [pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in globs]
        if patterns and all(pattern.startswith("!") for pattern in patterns):
            patterns.insert(0, "*")
        try:
            spec = GitIgnoreSpec.from_lines(patterns) if patterns else None
        except (ValueError, re.error) as error:
            raise UsageError(f"a glob cannot be read ({error}): write it as in .gitignore, like 'adr/*.md'") from error
        names = (name.lstrip("*.").lower() for listed in extensions for name in listed.replace(",", " ").split())
        return cls(spec, tuple(f".{name}" for name in names), None if since is None else _parse_since(since.strip()))

    def admits(self, path: str, folder: str, modified_at: datetime | None) -> bool:
        return (
            (not self.suffixes or path.lower().endswith(self.suffixes))
            and (self.since is None or (modified_at is not None and modified_at >= self.since))
            and (self.globs is None or self.globs.match_file(PurePosixPath(path).relative_to(folder)))
        )


EVERYTHING = Selection()


def _parse_since(text: str) -> datetime:
    """A date or time without a zone is local."""
    try:
        if age := _AGE.fullmatch(text):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[age[2].lower()]: float(age[1])})
        else:
            moment = datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise UsageError(f"--since cannot read {text!r}: write it like 30m, 12h, 7d, 2w or 2024-01-31") from error
    return moment.replace(tzinfo=None)
