"""Words an alert as plain text, at the length that a service takes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.alerts.problems import Problem, summary
from pipeline.display import printable

_MAX_REASON, _MAX_NAMES = 250, 500
# Chat services find mentions and links even in plain text: `<!channel>`, `@everyone`, `[text](url)`.
_LOOK_ALIKES = str.maketrans(
    {"<": "\N{FULLWIDTH LESS-THAN SIGN}", ">": "\N{FULLWIDTH GREATER-THAN SIGN}", "@": "\N{FULLWIDTH COMMERCIAL AT}"}
)
_LINK = re.compile(r"\](?=\()")


class Message(NamedTuple):
    title: str
    bodies: Sequence[str]  # from the fullest to the shortest; a service gets the first that fits


def alert_message(problems: Sequence[Problem], night: str, lake: str) -> Message:
    lines = [
        f"{kind}: {name}{f' ({team})' if team else ''}: {reason[:_MAX_REASON]}{'...' * (len(reason) > _MAX_REASON)}"
        for name, kind, team, reason in problems
    ]
    hint = f"`codelake status --check` gives the causes. The lake is {lake}"
    bodies = [[*lines, f"The lake is {lake}"], *([*names, hint] for names in _names_only(problems))]
    counts = summary(problems)
    return Message(f"codelake, {night}: {counts}", [*("\n".join(map(_inert, body)) for body in bodies), counts])


def _names_only(problems: Sequence[Problem]) -> Iterator[list[str]]:
    """A line for each kind of problem, with fewer names each time."""
    by_kind: dict[str, list[str]] = {}
    for problem in problems:
        by_kind.setdefault(problem.problem, []).append(problem.name)
    shown = min(_MAX_NAMES, max(map(len, by_kind.values())))
    while shown:
        yield [
            f"{kind}: {', '.join(names[:shown])}" + f" and {len(names) - shown:,} more" * (len(names) > shown)
            for kind, names in by_kind.items()
        ]
        shown = shown * 9 // 10


def _inert(line: str) -> str:
    return _LINK.sub("] ", printable(line).translate(_LOOK_ALIKES))
