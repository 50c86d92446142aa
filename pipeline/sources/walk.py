"""Lists a tree: each file to read, and each file or folder to leave out with its reason.

From the strongest rule down:

1. Symbolic links and devices are never read.
2. `--exclude`, then `.codelakeignore`. A `!` there includes its path despite every rule below.
3. Git: what it tracks is in, whatever `.gitignore` says. Outside a repository, `.gitignore` is matched here.
4. The built-in rules for folders.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.sources.checkout import Checkout
from pipeline.sources.folders import judge_folder
from pipeline.sources.ignoring import Patterns, deciding_rule
from pipeline.sources.repository import find_repository
from pipeline.sources.tree import GITIGNORE, OWN_IGNORE, Kind, Tree, files_above, stored_path

SPARSE = "outside the sparse checkout"

_NEVER_READ = {"symlink": "symbolic link", "special": "not a regular file"}


class Found(NamedTuple):
    path: str  # a folder's ends in `/`
    reason: str | None = None  # for leaving it out
    requested: bool = False  # a `!` names the file or a folder above it, so it is read even if it looks generated
    error: OSError | None = None  # of a folder that cannot be listed


@dataclass(frozen=True)
class Rules:
    folder: Path | None  # the tree on disk; None for a commit, all of whose files are tracked
    subfolder: str = ""  # the tree's path from the top of its repository, whose ignore files apply too
    in_repository: bool = False
    gitignore: bool = True
    exclude: Sequence[str] = ()
    is_code: bool = True  # among documents the root is not a project's top, and submodules are read


@dataclass(frozen=True)
class _Scope:
    """The ignore rules that apply in one folder."""

    own: tuple[Patterns, ...] = ()  # strongest first
    gitignore: tuple[Patterns, ...] = ()  # those that git is not asked about
    checkout: Checkout | None = None
    asks_git: bool = False
    requested: bool = False
    skipped: str | None = None  # why the folder is skipped, if it is entered only to find what a `!` re-includes


class Walk:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self._tree, self._rules = tree, rules
        self._checkouts = ExitStack()
        self._uncertain: dict[str, _Scope] = {}
        self.ignore_files: dict[str, bytes] = {}  # the content of each `.codelakeignore` that was read
        self.belongs_to_parent = True  # unless the repository around the tree ignores all of it

    def close(self) -> None:
        self._checkouts.close()

    @property
    def uncertain_folders(self) -> list[str]:
        """The skipped folders that should be read after all, with `enter`, if the repository imports from them."""
        return sorted(self._uncertain)

    def start(self) -> Iterator[Found]:
        rules, scope = self._rules, _Scope()
        if rules.in_repository and rules.folder:
            scope = self._with_checkout(scope, "")
            self.belongs_to_parent = scope.checkout is not None
        for path in self._tree.files_among(files_above(rules.subfolder)) if self.belongs_to_parent else ():
            lead = "".join(f"{name}/" for name in rules.subfolder.split("/")[-path.count("../") :])
            scope = self._with_ignore_file(scope, path, "", lead)
        return self._walk("", scope)

    def enter(self, folder: str) -> Iterator[Found]:
        return self._walk(f"{folder}/", self._uncertain.pop(folder))

    def _walk(self, start: str, scope: _Scope) -> Iterator[Found]:
        excluded = [Patterns.of("--exclude", self._rules.exclude)]
        pending = [(start, scope)]
        while pending:
            prefix, scope = pending.pop()
            try:
                entries = dict(self._tree.entries(prefix[:-1]))
            except OSError as error:
                yield Found(prefix, error=error)
                continue
            if prefix and ".git" in entries:
                scope = self._in_nested_repository(scope, prefix)
            for name in (GITIGNORE, OWN_IGNORE):
                if entries.get(name) == "file":
                    scope = self._with_ignore_file(scope, prefix + name, prefix)
            own = [patterns for patterns in (*excluded, *scope.own) if patterns.rules]
            for name, kind in entries.items():
                if kind != "lake" and name != ".git":
                    outcome = self._judge(prefix + name, kind, entries, scope, own)
                    if isinstance(outcome, Found):
                        yield outcome
                    else:
                        pending.append((f"{prefix}{name}/", outcome))
            if scope.checkout:
                for name in scope.checkout.sparse.get(prefix[:-1], set()) - entries.keys():
                    is_file = scope.checkout.tracked[prefix + name] in ("file", "symlink")
                    yield Found(stored_path(prefix + name) + "/" * (not is_file), SPARSE)

    def _judge(
        self, name: str, kind: Kind, siblings: dict[str, Kind], scope: _Scope, own: list[Patterns]
    ) -> Found | _Scope:
        """Decide on one entry. Returns a `Found` to report, or the scope with which to enter a folder."""
        is_folder = kind in ("folder", "submodule")
        path = name + "/" * is_folder
        tracked = scope.checkout.tracked.get(name) if scope.checkout else None if self._rules.folder else kind
        if not path.isascii() and stored_path(path) != path:
            return Found(stored_path(path), "its name is not UTF-8")
        # Where git cannot make a link, it writes the target's name into a file.
        if reason := _NEVER_READ.get("symlink" if (kind, tracked) == ("file", "symlink") else kind):
            return Found(path, reason)
        if kind == "submodule":  # a commit does not hold its files
            return Found(path, "git submodule")
        rule = deciding_rule(path, own) if own else None
        if rule and rule.ignores:
            return Found(path, rule.reason)
        ignored = None if tracked or scope.skipped else self._git_reason(path, scope)
        if rule and not rule.is_every_folder:
            inside = replace(
                scope, requested=True, skipped=None, asks_git=scope.asks_git and not (ignored or scope.skipped)
            )
            return inside if is_folder else Found(path, requested=True)
        reason = scope.skipped or ignored
        if not is_folder:
            return Found(path, reason, scope.requested)
        reason, is_certain = reason or self._repository_reason(name, tracked, scope), True
        at_root = self._rules.is_code and "/" not in name
        if not reason and (verdict := judge_folder(self._tree, name, siblings, at_root=at_root, tracked=bool(tracked))):
            reason, is_certain = verdict
        if not reason:
            return scope
        if any(patterns.reincludes_below(path) for patterns in own):
            return replace(scope, skipped=reason)
        if not is_certain:
            self._uncertain[name] = scope
        return Found(path, reason)

    def _git_reason(self, path: str, scope: _Scope) -> str | None:
        if scope.checkout and scope.asks_git and (reason := scope.checkout.ignore_reason(path)):
            return reason
        rule = deciding_rule(path, scope.gitignore)
        return rule.reason if rule and rule.ignores else None

    def _repository_reason(self, name: str, tracked: Kind | None, scope: _Scope) -> str | None:
        if not (scope.checkout and self._rules.folder and self._rules.is_code):
            return None
        if tracked == "submodule":
            return "git submodule"
        is_nested = not tracked and self._tree_has(f"{name}/.git")
        return "another git repository or worktree" if is_nested else None

    def _tree_has(self, path: str) -> bool:
        with suppress(OSError):
            return bool(self._tree.stat(path))
        return False

    def _in_nested_repository(self, scope: _Scope, prefix: str) -> _Scope:
        """The scope inside a nested repository. One that git cannot read is treated as a plain folder."""
        if self._rules.folder and not (scope.checkout and scope.checkout.tracked.get(prefix[:-1]) == "folder"):
            with suppress(InputError):
                if find_repository(self._rules.folder / prefix):
                    return self._with_checkout(replace(scope, gitignore=()), prefix)
            return replace(scope, checkout=None, asks_git=False)
        return scope

    def _with_checkout(self, scope: _Scope, prefix: str) -> _Scope:
        assert self._rules.folder
        checkout = self._checkouts.enter_context(closing(Checkout(self._rules.folder / prefix, prefix)))
        return scope if checkout.is_foreign() else replace(scope, checkout=checkout, asks_git=self._rules.gitignore)

    def _with_ignore_file(self, scope: _Scope, path: str, folder: str, lead: str = "") -> _Scope:
        from extractors.text import NotSourceError, decode

        is_own = path.endswith(OWN_IGNORE)
        if not is_own and not (path.endswith(GITIGNORE) and self._rules.gitignore and self._rules.folder):
            return scope
        try:
            data = self._tree.read(path)
            if not is_own and scope.asks_git and b"\0" not in data:  # git cannot read UTF-16, as PowerShell writes it
                return scope
            patterns = Patterns.of(path, decode(data).split("\n"), folder, lead)
        except (OSError, NotSourceError) as error:
            where = f" in {self._rules.folder}" if self._rules.folder else ""
            raise InputError(f"cannot read the ignore file {path}{where} ({error}): mend or remove it") from error
        if not is_own:
            return replace(scope, gitignore=(patterns, *scope.gitignore))
        self.ignore_files[path] = data
        return replace(scope, own=(patterns, *scope.own))
