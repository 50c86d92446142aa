"""Words each kind of finding as one entry of a Markdown list."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from pipeline.query import markdown
from pipeline.review.findings import (
    Broken,
    ChangedSymbol,
    Interface,
    Owner,
    Page,
    Party,
    RuleError,
    RuleViolation,
    Service,
    Symbol,
    Unread,
    Use,
)

T = TypeVar("T")

_MAX_NAME = 120
_MAX_STEPS = 6
_KINDS = {"rpc": "RPC", "env_var": "variable"}
_ROLES = {
    "consumes_endpoint": "requested by",
    "consumes_rpc": "called by",
    "implements_rpc": "served by",
    "publishes": "published by",
    "subscribes": "received by",
    "depends_on": "used by",
    "reads_env": "read by",
    "configures": "set by",
}
_OWN_USE = ("depends_on", "reads_env")  # the repository's other users of a table or variable are not news
_BREAKS = {
    "removed": "was removed, and is still used",
    "renamed": "was renamed to {now}, and its old name is still used",
    "moved": "was moved to {now}, and is still expected in its old place",
    "unexported": "is no longer exported under a name that is still imported",
    "signature": "is now {now}, which these calls do not fit",
}


def code(text: str) -> str:
    half = _MAX_NAME // 2
    return markdown.code(text if len(text) <= _MAX_NAME else f"{text[:half]}…{text[-half:]}")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def some(entries: Sequence[T], text: Callable[[T], str], most: int = 2) -> str:
    more = len(entries) - most
    return ", ".join(map(text, entries[:most])) + f" and {more:,} more" * (more > 0)


class Entries:
    def __init__(self, repo: str) -> None:
        self._repo = repo

    def elsewhere(self, repo: str) -> str:
        return f" of {code(repo)}" if repo != self._repo else ""

    def _place(self, where: Use | Party) -> str:
        return code(f"{where.path}:{where.line}") + self.elsewhere(where.repo)

    def symbol(self, one: Symbol) -> str:
        return f"{code(one.symbol)} at {code(f'{one.path}:{one.line}')}"

    def gone(self, one: ChangedSymbol) -> str:
        if one.change == "renamed":
            return f"{code(one.was or '')} (now {code(one.symbol)})"
        return code(one.symbol) + f" (now in {code(one.path)})" * (one.change == "moved")

    def broken(self, one: Broken, most: int) -> str:
        place = f" in {code(one.path)}" * (one.symbol != one.path)
        what = _BREAKS[one.change].format(now=code(one.now) if one.now else "different")
        more = len(one.uses) - most
        uses = [*map(self._use, one.uses[:most]), *[f"and {more:,} more"] * (more > 0)]
        return "\n  - ".join([f"{'Possibly: ' * (not one.is_certain)}{code(one.symbol)}{place} {what}:", *uses])

    def _use(self, use: Use) -> str:
        inside = f" in {code(use.symbol)}" * (use.symbol != use.path)
        reason = f": {markdown.prose(use.reason)}" * bool(use.reason)
        return f"{'possibly ' * use.possible}{self._place(use)}{inside}{reason}"

    def interface(self, one: Interface) -> str:
        via = f" by {code(one.via)}" if one.via and one.change == "reached" else ""
        ends = defaultdict(list)
        for party in one.parties:
            is_news = party.repo != self._repo or (party.role not in _OWN_USE and party.symbol != one.via)
            if party.role in _ROLES and is_news:
                ends[_ROLES[party.role]].append(party)
        details = [f"{role} {some(parties, self._place)}" for role, parties in ends.items()]
        if one.kind == "env_var" and one.change == "added" and all(end.role != "configures" for end in one.parties):
            details.append("no indexed manifest sets it")
        return "; ".join([f"{_KINDS.get(one.kind, one.kind)} {code(one.name)} {_change(one)}{via}", *details])

    def page(self, page: Page) -> str:
        route = f" through {code(page.route)}" if page.route else ""
        return f"{code(page.url)}{self.elsewhere(page.repo)} {_change(page)}{route}"

    def service(self, service: Service) -> str:
        reached = counted(service.symbols, "symbol")
        place = code(f"{service.path}:{service.line}")
        return f"{code(service.repo)}: {reached} reached, such as {code(service.nearest)} at {place}"

    def cycle(self, steps: list[str]) -> str:
        more = len(steps) - _MAX_STEPS
        return " → ".join([*map(code, steps[:_MAX_STEPS]), *[f"{more} more"] * (more > 0), "back"])

    def violation(self, one: RuleViolation) -> str:
        site = ":".join(map(str, filter(None, (one.path, one.line))))
        place = f" at {code(site)}" * bool(site) + self.elsewhere(one.repo or self._repo)
        reason = f" ({markdown.prose(one.reason)})" if one.reason else ""
        return f"{code(one.rule)}{place}: {markdown.prose(one.message)}{reason}"

    def rule_error(self, one: RuleError) -> str:
        return f"{code(one.rule)}: {markdown.prose(one.error)}"

    def owner(self, one: Owner) -> str:
        return f"{code(one.owner)}: {one.reason} {some(one.files, code)}{self.elsewhere(one.repo)}"

    def unread(self, files: list[Unread]) -> str:
        return f"{some(files, lambda one: code(one.path), 5)}: {markdown.prose(files[0].reason)}"

    def note(self, note: str) -> str:
        return markdown.prose(f"{note[0].upper()}{note[1:]}") + "."


def _change(one: Interface | Page) -> str:
    return f"{'possibly ' * one.possible}reached" if one.change == "reached" else f"**{one.change}**"
