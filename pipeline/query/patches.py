"""Finds the definitions that a unified diff touches. The lake may hold either side of the diff."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from extractors.facts import FUNCTION_KINDS
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.query.source_text import indexed_lines, origin_of
from pipeline.query.symbols import Seed, abridged, ask

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_HEADER = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ )", re.MULTILINE)
_C_STRING = re.compile(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"')
_PREFIX = re.compile(r"^[abciow12]/")
_DIFF = (
    *("diff", "--no-color", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=all"),  # each would run what a repository configures
)

Span = tuple[int, int, Seed]  # first line, last line, node


@dataclass
class Side:
    """One file before or after the change."""

    path: str | None = None
    shown: dict[int, str] = field(default_factory=dict)  # the lines that the diff quotes
    changed: list[int] = field(default_factory=list)
    gaps: dict[int, int] = field(default_factory=dict)  # the indent of text that only the other side has, by line

    def matches(self, lines: list[str]) -> bool:
        return all(0 < at <= len(lines) and lines[at - 1].strip() == text.strip() for at, text in self.shown.items())


def git_diff(connection: Connection, revision: str, repo: str | None = None) -> str:
    """What `git diff REVISION` shows in a repository of the lake."""
    refs = [ref for ref in connection.catalog.refs if repo in (None, ref.repo)]
    if len(refs) != 1:
        known = ", ".join(ref.repo for ref in connection.catalog.refs)
        raise UsageError(f"name the repository of the diff with --repo: the lake has {known}")
    origin = origin_of(connection.lake, refs[0])
    if origin is None or origin.git is None:
        raise UsageError(f"{refs[0].repo} has no git repository here: give the diff itself with --diff -")
    if not all(origin.git.commit(end or "HEAD") for end in re.split(r"\.{2,3}", revision, maxsplit=1)):
        raise UsageError(f"{revision!r} is not a revision or range of {refs[0].repo}")
    below = [f"--relative={origin.subfolder}/"] if origin.subfolder else []
    return patch_text(origin.git.run(*_DIFF, *below, "--end-of-options", revision, "--"))


def patch_text(data: bytes) -> str:
    """Each file of a diff has its own encoding, so where the whole is not text it is read line by line."""
    from extractors.text import NotSourceError, decode

    def line_text(line: bytes) -> str:
        try:
            return decode(line)
        except NotSourceError:
            return line[:1].decode("latin-1")

    try:
        return decode(data)
    except NotSourceError:
        return "\n".join(map(line_text, data.split(b"\n")))


def changed_symbols(connection: Connection, patch: str, repo: str | None = None) -> tuple[list[Seed], list[str]]:
    """The innermost definition around each changed line, and notes on what could not be placed."""
    patch = patch if _HEADER.search(patch) else _COLOUR.sub("", patch)
    if patch.strip() and not _HEADER.search(patch):
        raise UsageError("that is not a unified diff: give the output of `git diff`")
    files = list(_parse(patch))
    paths = sorted({side.path for sides in files for side in sides if side.path})
    spans: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    functions: set[Seed] = set()
    for owner, node_id, kind, path, start, end in ask(connection, "spans", paths=paths).rows if paths else ():
        if repo in (None, owner):
            spans[path][owner].append((0 if kind == "file" else start, end, Seed(owner, node_id)))
            if kind in FUNCTION_KINDS:
                functions.add(Seed(owner, node_id))
    seeds: set[Seed] = set()
    absent, stale = [], []
    for sides in files:
        held = [(side, owner, found) for side in sides for owner, found in spans.get(side.path or "", {}).items()]
        fitting = [
            (side, found, lines)
            for side, owner, found in held
            if (lines := indexed_lines(connection, owner, side.path or "")) and side.matches(lines)
        ]
        # Where one side's lines are only the start of the other's, both match; the longer is the one indexed.
        most = max((len(side.shown) for side, _, _ in fitting), default=0)
        for side, found, lines in fitting:
            if len(side.shown) == most:
                seeds.update(_touched(side, found, lines))
                # A line such as `self.total = 0` defines a field, and is also part of its function.
                seeds.update(_touched(side, [span for span in found if span[2] in functions], lines))
        name = sides[1].path or sides[0].path or ""
        if not held:
            absent.append(name)
        elif not fitting:
            stale.append(name)
            seeds.update(seed for _, _, found in held for _, _, seed in found)
    causes = {"not in the graph": absent, "taken whole, as neither side of the diff is what was indexed": stale}
    notes = [f"{cause}: {abridged(names, 5)}" for cause, names in causes.items() if names]
    return sorted(seeds), notes


def _touched(side: Side, spans: list[Span], lines: list[str]) -> set[Seed]:
    innermost: dict[int, Span] = {}
    for span in sorted(spans, key=lambda span: span[0] - span[1]):
        innermost |= dict.fromkeys(range(span[0], span[1] + 1), span)
    touched = {innermost[line][2] for line in side.changed if line in innermost and lines[line - 1].strip()}
    for line, indent in side.gaps.items():
        # Text after a definition's last line belongs to it only if it is indented below the definition's head.
        around = [
            (end - start, seed)
            for start, end, seed in spans
            if start <= line < end or not start or (line == end and indent > _indent(lines[start - 1]))
        ]
        touched.update(seed for _, seed in sorted(around)[:1])
    return touched


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _parse(patch: str) -> Iterator[tuple[Side, Side]]:
    lines = iter(re.split(r"\r?\n", patch))
    old, new, is_git = Side(), Side(), "diff --git " in patch
    for line in lines:
        if line.startswith("--- "):
            if old.shown or new.shown:
                yield old, new
            old, new = Side(_path(line)), Side()
        elif line.startswith("+++ "):
            old.path, new.path = _without_prefixes(old.path, _path(line), is_git=is_git)
        elif hunk := _HUNK.match(line):
            _read_hunk([int(number or 1) for number in hunk.groups()], lines, old, new)
        elif line.startswith("@@@ "):
            raise UsageError("that is a merge's combined diff: give the diff from one parent, as `git diff REV^ REV`")
        elif line.startswith("@@ -"):
            raise UsageError(f"the diff has a damaged hunk header, {line[:40]!r}: make it again")
    if old.shown or new.shown:
        yield old, new


def _read_hunk(header: list[int], lines: Iterator[str], old: Side, new: Side) -> None:
    old_start, old_count, new_start, new_count = header
    at = [old_start - bool(old_count), new_start - bool(new_count)]  # each side's last line so far
    ends = [at[0] + old_count, at[1] + new_count]
    sides, replacing = (old, new), False
    while (at[0] < ends[0] or at[1] < ends[1]) and (line := next(lines, None)) is not None:
        mark, text = line[:1], line[1:].removeprefix("\ufeff")
        holders = {"-": [0], "+": [1], "\\": []}.get(mark, [0, 1])
        for which in holders:
            at[which] += 1
            sides[which].shown[at[which]] = text
        if len(holders) == 1:
            own, other = holders[0], 1 - holders[0]
            sides[own].changed.append(at[own])
            # A line that is replaced is a change on both sides, and a gap on neither.
            if mark == "+" and replacing:
                new.gaps.pop(at[1] - 1, None)
            elif text.strip():
                sides[other].gaps.setdefault(at[other], _indent(text))
        replacing = mark == "-" or (replacing and mark in ("+", "\\"))
    lacking = {max(end - last, 0) for end, last in zip(ends, at, strict=True)}
    if len(lacking) > 1:  # an editor may trim the last lines of context, which both sides lack alike
        raise UsageError(f"the diff is cut short in {new.path or old.path}: give the whole output of `git diff`")


def _path(header: str) -> str | None:
    name = header[4:].partition("\t")[0].rstrip()
    if _C_STRING.fullmatch(name):  # as git writes unusual names
        name = patch_text(codecs.escape_decode(name[1:-1].encode())[0])
    else:
        name = name.replace("\\", "/")
    return None if name == "/dev/null" else name.removeprefix("./")


def _without_prefixes(old: str | None, new: str | None, *, is_git: bool) -> tuple[str | None, str | None]:
    """Strips git's `a/` and `b/`, or the two folders that `diff -r` compared."""
    if old == new:
        return old, new
    if not is_git and old and new and (below := old.partition("/")[2]) and below == new.partition("/")[2]:
        return below, below
    return old and _PREFIX.sub("", old), new and _PREFIX.sub("", new)
