"""Lays a review out as Markdown that fits a comment on a pull request."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from pipeline.query.markdown import fenced
from pipeline.review.entries import Entries, code, counted, some
from pipeline.review.findings import Interface, Page, Review, Test, Unread

T = TypeVar("T")
Reached = TypeVar("Reached", Interface, Page)

MAX_CHARACTERS = 16_000  # GitHub takes 65,536
ROWS = 15

_POSSIBLE_ROWS = 3  # of what is only possibly reached, which is often much and seldom true
_TESTS_PER_ROW = 2
_CHANGES = ("changed", "added", "removed", "renamed", "moved")


def as_markdown(review: Review, max_characters: int = MAX_CHARACTERS, rows: int = ROWS) -> str:
    """Each list has at most `rows` entries, and fewer if the text would be too long. It says what was left out."""
    while len(text := _Report(review, rows).text()) > max_characters and rows:
        rows = rows * 2 // 3
    return text


class _Report:
    def __init__(self, review: Review, rows: int) -> None:
        self._review, self._rows, self._entries = review, rows, Entries(review.repo)
        self._left_out: Counter[str] = Counter()

    def text(self) -> str:
        review, entries, section = self._review, self._entries, self._section
        untested = [one for one in review.untested if not one.possibly_reached]
        unsure = [one for one in review.untested if one.possibly_reached]
        uses = self._rows + 1
        self._left_out["broken references"] = sum(max(len(one.uses) - uses, 0) for one in review.broken[: self._rows])
        interfaces = "Routes, RPCs, topics, tables and variables"
        lines = [
            *self._summary(),
            *section("Broken", "broken symbols", review.broken, partial(entries.broken, most=uses)),
            *section("Rules that could not be checked", "rule errors", review.rules.errors, entries.rule_error),
            *section("New violations of rules", "violations", review.rules.violations, entries.violation),
            *self._reached(interfaces, "routes and the like", review.interfaces, entries.interface),
            *self._reached("Pages", "pages", review.pages, entries.page),
            *section("Other repositories", "repositories", review.services, entries.service),
            *self._tests(),
            *section("Changed functions that no test reaches", "untested functions", untested, entries.symbol),
            *section("Changed functions that tests may not reach", "other functions", unsure, entries.symbol),
            *section("New import cycles", "cycles", review.cycles, entries.cycle),
            *section("Owners to ask", "owners", review.owners, entries.owner),
            *self._unread(),
            *section("Notes", "notes", review.notes, entries.note),
        ]
        if left_out := +self._left_out:
            listing = ", ".join(f"{things} ({count:,})" for things, count in left_out.items())
            lines.append(f"Left out: {listing}. `--format json` has everything.\n")
        return "\n".join(lines)

    def _summary(self) -> Iterator[str]:
        review = self._review
        head = f"`{review.head[:8]}`" if review.head else "the working tree"
        yield f"## Review of {code(review.repo)}: `{review.base[:8]}` to {head}\n"
        if not review.files:
            yield "No file differs.\n"
            return
        changes = Counter[str](one.change for one in review.symbols)
        symbols = ", ".join(f"{changes[change]:,} {change}" for change in _CHANGES if changes[change])
        yield f"{counted(len(review.files), 'file')} changed. Symbols: {symbols or 'none changed'}.\n"
        yield " · ".join(self._verdicts()) + "\n"
        gone = [one for one in review.symbols if one.change in _CHANGES[2:] and not one.is_test]
        gone = [one for one in gone if "#" not in one.symbol]  # its number may only have shifted
        if gone and self._rows:
            yield f"Removed, renamed or moved: {some(gone, self._entries.gone, self._rows)}.\n"

    def _verdicts(self) -> Iterator[str]:
        review = self._review
        broken = review.count("broken")
        yield f"**{counted(broken, 'broken symbol')}**" if broken else "No broken reference found"
        if doubts := len(review.broken) - broken:
            yield f"{counted(doubts, 'symbol')} possibly broken"
        yield from self._on_rules()
        yield f"{counted(len(review.tests), 'test')} to run"
        for count, thing in (review.count("untested"), "untested function"), (len(review.cycles), "new import cycle"):
            if count:
                yield f"**{counted(count, thing)}**"
        if unread := sum(one.is_source for one in review.unread):
            yield f"{counted(unread, 'source file')} not read in full"

    def _on_rules(self) -> Iterator[str]:
        rules = self._review.rules
        counts = ("known", rules.known), ("fixed", rules.fixed)
        others = ", ".join(f"{count:,} {kind}" for kind, count in counts if count)
        others = f" ({others})" * bool(others)
        if rules.violations:
            yield f"**{counted(len(rules.violations), 'new rule violation')}**{others}"
        elif sound := len(rules.checked) - len(rules.errors):
            yield f"No new violation of {counted(sound, 'rule')}{others}"
        if rules.errors:
            yield f"**{counted(len(rules.errors), 'rule')} with an error**"

    def _section(
        self, heading: str, things: str, entries: Sequence[T], text: Callable[[T], str], most: int | None = None
    ) -> Iterator[str]:
        if entries:
            shown = entries[: self._rows][:most]
            more = len(entries) - len(shown)
            self._left_out[things] += more
            yield f"### {heading} ({len(entries):,})\n"
            yield from (f"- {text(entry)}" for entry in shown)
            yield f"- and {more:,} more\n" if more else ""

    def _reached(
        self, heading: str, things: str, entries: list[Reached], text: Callable[[Reached], str]
    ) -> Iterator[str]:
        possible = _POSSIBLE_ROWS * max(self._rows // ROWS, 1)
        return self._section(heading, things, entries, text, sum(not one.possible for one in entries) + possible)

    def _tests(self) -> Iterator[str]:
        review = self._review
        groups: dict[tuple[str, str], list[Test]] = defaultdict(list)
        for test in sorted(review.tests, key=lambda test: test.repo != review.repo):
            groups[test.repo, test.runner].append(test)
        shown = list(groups.items())[: self._rows]
        most = self._rows * _TESTS_PER_ROW // max(len(shown), 1)
        self._left_out["tests"] += len(review.tests) - sum(min(len(tests), most) for _, tests in shown)
        if groups:
            yield f"### Tests to run ({len(review.tests):,})\n"
        for (repo, runner), tests in shown:
            possible = sum(test.possible for test in tests)
            details = [f"the nearest {most} of {len(tests):,}"] * (len(tests) > most)
            details += [f"{possible:,} only possibly affected, listed last"] * bool(possible)
            yield f"For {runner}{self._entries.elsewhere(repo)}" + f" ({'; '.join(details)})" * bool(details) + ":\n"
            yield fenced([test.id for test in tests[:most]]) + "\n"

    def _unread(self) -> Iterator[str]:
        """Source files are listed one by one, and the others together by their reason."""
        groups: dict[tuple[str, str], list[Unread]] = defaultdict(list)
        for one in self._review.unread:
            groups[one.path if one.is_source else "", one.reason].append(one)
        lines = self._section("", "unread files", list(groups.values()), self._entries.unread)
        if next(lines, None):
            yield f"### Changed files that were not read ({len(self._review.unread):,})\n"
            yield from lines
