"""Matches paths against the patterns of an ignore file, by git's rules.

A pattern is matched against the path itself, and not against the folders above it: a walk never enters an ignored
folder, and a `!` that re-includes a folder says nothing about the files in it.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

_FEW_STARS = 3
_END = "/\0"  # ends each pattern and each path, so that pathspec matches nothing below a folder
_NAME = re.compile(r"(?:\[\^/\]|\\.|[^/()\\])+")  # in pathspec's expression, the part for one name of a path
_NEGATED_CLASS = re.compile(r"(?<!\\)\[\^(?!/\])")
_WITHOUT_TRAILING_SPACES = re.compile(r"(?: *(?:\\.|[^ ]))*")
_LITERAL_FOLDERS = re.compile(r"(?:[^*?\[\\/]+/)*")


class Rule(NamedTuple):
    origin: str  # the file or flag that holds it
    glob: str
    ignores: bool  # False for `!`
    folders_only: bool
    regex: re.Pattern[str]

    @property
    def reason(self) -> str:
        return f"ignored by {self.origin}"

    @property
    def is_every_folder(self) -> bool:
        """`*/`, with which an allow-list lets git look into folders."""
        return self.folders_only and not self.glob.strip("*/")


@dataclass(frozen=True)
class Patterns:
    """The rules of one ignore file, last first."""

    rules: list[Rule]
    folder: str  # the file's, with a closing slash unless it is the root
    lead: str  # for a file above the root: the path from its folder down to the root

    @classmethod
    def of(cls, origin: str, lines: Iterable[str], folder: str = "", lead: str = "") -> "Patterns":
        rules = []
        for line in lines:
            with suppress(ValueError, re.error):  # git ignores a pattern that it cannot parse
                rules += [rule] if (rule := _rule(origin, line)) else []
        return cls(rules[::-1], folder, lead)

    def match(self, path: str) -> Rule | None:
        is_folder, subject = path.endswith("/"), self._relative(path).removesuffix("/") + _END
        return next((r for r in self.rules if (is_folder or not r.folders_only) and r.regex.match(subject)), None)

    def reincludes_below(self, folder: str) -> bool:
        """Whether a `!` spells out a path inside this folder."""
        relative = self._relative(folder)
        literals = (_LITERAL_FOLDERS.match(rule.glob.lstrip("/")) for rule in self.rules if not rule.ignores)
        return any(literal and literal[0].startswith(relative) for literal in literals)

    def _relative(self, path: str) -> str:
        return self.lead + path[len(self.folder) :]


def deciding_rule(path: str, files: Iterable[Patterns]) -> Rule | None:
    """The first rule that matches. `files` are in order of precedence, and a folder's path ends in `/`."""
    return next(filter(None, (patterns.match(path) for patterns in files)), None)


def _rule(origin: str, line: str) -> Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    trimmed = _WITHOUT_TRAILING_SPACES.match(line)
    assert trimmed
    text = trimmed[0].removeprefix("!")
    glob = text.removesuffix("/")
    if line.startswith("#") or not glob or (len(glob) - len(glob.rstrip("\\"))) % 2:
        return None
    whole = f"/{glob.removeprefix('/')}" if "/" in glob else f"**/{glob}"
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex(whole + "/*" * whole.endswith("/**") + _END)
    if regex is None:
        return None
    regex = _without_backtracking(regex) if glob.count("*") > _FEW_STARS else regex
    regex = _NEGATED_CLASS.sub("(?!/)[^", regex)  # in pathspec, `[!a]` matches a slash
    return Rule(origin, glob, not line.startswith("!"), text.endswith("/"), re.compile(regex, re.DOTALL))


def _without_backtracking(regex: str) -> str:
    """Match the text between two wildcards at its first position only. Trying the others takes exponential time."""

    def atomic(text: str, wildcard: str, lazy: str, boundary: str = "") -> str:
        first, *middle = text.split(wildcard)
        last = wildcard + middle.pop() if middle else ""
        return first + "".join(f"(?>{lazy}{part}{boundary})" for part in middle) + last

    regex = _NAME.sub(lambda name: atomic(name[0], "[^/]*", "[^/]*?"), regex)
    return atomic(regex, "(?:/.+)?", "(?:/.+?)??", "(?=/)")
