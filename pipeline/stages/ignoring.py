"""A path in, the reason to leave it out (or None) out: built-in rules, ignore files and `--exclude`."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILES = (".gitignore", ".codelakeignore")  # a later one overrules an earlier one

_KEPT_HIDDEN = frozenset({".github", ".gitlab"})
_DEPENDENCIES = frozenset({"vendor", "node_modules", "third_party", "__pycache__"})
_OUTPUT = frozenset({"build", "dist", "target"})
_BUILD_MANIFESTS = frozenset(
    {"pyproject.toml", "setup.py", "package.json", "cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}
    | {"build.sbt", "cmakelists.txt", "go.mod"}
)
_FEW_STARS = 3
_NAME = re.compile(r"(?:\[\^/\]|\\.|[^/()\\])+")  # in pathspec's expression, the part for one name of a path


def folder_reason(name: str, siblings: Collection[str], *, at_root: bool) -> str | None:
    if name.startswith(".") and name not in _KEPT_HIDDEN:
        return "hidden folder"
    if name in _DEPENDENCIES:
        return "dependencies or caches"
    if name in _OUTPUT and (at_root or any(sibling.lower() in _BUILD_MANIFESTS for sibling in siblings)):
        return "build output"
    return "staging mirror" if name == "staging" and at_root else None


@dataclass(frozen=True)
class Patterns:
    """The patterns of one ignore file, which apply below its folder."""

    origin: str
    prefix: str
    spec: "GitIgnoreSpec"

    @classmethod
    def of(cls, origin: str, prefix: str, lines: Iterable[str]) -> "Patterns":
        from pathspec import GitIgnoreSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        patterns = []
        for line in filter(None, lines):
            with suppress(ValueError, re.error):  # git passes over a pattern that it cannot read
                regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
                if regex is not None:
                    regex = _without_retries(regex) if line.count("*") > _FEW_STARS else regex
                    patterns.append(GitIgnoreSpecPattern(re.compile(regex), ignores))
        return cls(origin, prefix, GitIgnoreSpec(patterns))


def _without_retries(regex: str) -> str:
    """What stands between two `*`, or two `**`, is best matched at its first place; trying others is exponential."""

    def settled(text: str, wildcard: str, lazy: str, boundary: str = "") -> str:
        first, *middle = text.split(wildcard)
        last = wildcard + middle.pop() if middle else ""
        return first + "".join(f"(?>{lazy}{part}{boundary})" for part in middle) + last

    regex = _NAME.sub(lambda name: settled(name[0], "[^/]*", "[^/]*?"), regex)
    return settled(regex, "(?:/.+)?", "(?:/.+?)??", "(?=/)")


def ignore_reason(path: str, rules: Iterable[Patterns]) -> str | None:
    """`rules` come strongest first, and the first that speaks decides. A folder's path ends in `/`."""
    for patterns in rules:
        ignored = patterns.spec.check_file(path[len(patterns.prefix) :], separators=()).include
        if ignored is not None:
            return f"ignored by {patterns.origin}" if ignored else None
    return None
