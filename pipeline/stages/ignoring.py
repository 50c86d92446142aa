"""A path in, the reason to leave it out (or None) out: built-in rules, ignore files and `--exclude`."""

from collections.abc import Collection, Iterable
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

        def is_valid(line: str) -> bool:  # git passes over a pattern that it cannot read
            try:
                GitIgnoreSpec.from_lines([line])
            except Exception:
                return False
            return True

        return cls(origin, prefix, GitIgnoreSpec.from_lines(filter(is_valid, lines)))


def ignore_reason(path: str, rules: Iterable[Patterns]) -> str | None:
    """`rules` come strongest first, and the first that speaks decides. A folder's path ends in `/`."""
    for patterns in rules:
        ignored = patterns.spec.check_file(path[len(patterns.prefix) :], separators=()).include
        if ignored is not None:
            return f"ignored by {patterns.origin}" if ignored else None
    return None
