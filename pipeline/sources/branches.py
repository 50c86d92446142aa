"""Tells which branch a repository is on, which is its default, and which one a user's spelling means."""

import re

from pipeline.sources.git import Git
from pipeline.sources.repository import refuse_lost_branch

_LOCAL, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_USUAL_DEFAULTS = ("main", "master", "trunk")
_MOVE = re.compile(r"^(?:checkout: moving from|Branch: renamed) (\S+) to (\S+)$", re.MULTILINE)


def checked_out(git: Git) -> str | None:
    """The current branch, or None for a detached HEAD.

    `--short` is avoided, because it gives `heads/main` if a tag is also called `main`.
    """
    ref = git.try_run("symbolic-ref", "--quiet", "HEAD")
    return ref and _name(ref)


def branch_name(git: Git, spelling: str) -> str:
    """`main` for `origin/main`, `heads/main` and `origin/HEAD`. Anything that is not a branch is returned unchanged."""
    if "/" not in spelling:
        return spelling
    ref = git.try_run("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", git.branch_ref(spelling))
    return _name(ref) if ref and ref.startswith((_LOCAL, _ORIGIN)) else spelling


def default_branch(git: Git) -> str | None:
    """The repository's default branch, whatever is checked out."""
    return declared_default(git) or _first_branch(git)


def declared_default(git: Git) -> str | None:
    """The remote's default branch, else a bare repository's HEAD, else a branch that has one of the usual names."""
    usual = [prefix + name for name in _USUAL_DEFAULTS for prefix in (_LOCAL, _ORIGIN)]
    listing = git.try_run("for-each-ref", "--format=%(refname) %(symref)", f"{_ORIGIN}HEAD", *usual) or ""
    targets = dict(line.split(" ") for line in listing.split("\n") if line)
    if target := targets.get(f"{_ORIGIN}HEAD"):
        return _name(target)
    if git.is_bare:
        return checked_out(git)
    return next((_name(ref) for ref in usual if ref in targets), None)


def _first_branch(git: Git) -> str | None:
    """The earliest branch that the main working tree was on, of those that still exist."""
    for name in _USUAL_DEFAULTS:
        refuse_lost_branch(git, _LOCAL + name)
    head = "main-worktree/HEAD"
    visited: list[str] = []
    for before, after in _moves(git, head):
        if before.startswith(_LOCAL):  # a rename
            visited = [_name(after) if name == _name(before) else name for name in visited]
        visited += [_name(before), _name(after)]
    visited.append(_name(git.try_run("symbolic-ref", "--quiet", head) or ""))
    existing = _branches(git)
    return next((name for name in visited if name in existing), None)


def newest_copy(git: Git, branch: str) -> str:
    """Choose between `main` and `origin/main`: the latter if the local branch is missing or only lags behind it."""
    is_behind = git.try_run("merge-base", "--is-ancestor", _LOCAL + branch, _ORIGIN + branch) is not None
    if is_behind:
        return f"origin/{branch}"
    refuse_lost_branch(git, _LOCAL + branch)
    return branch if git.commit(_LOCAL + branch) else f"origin/{branch}"


def holds_commit(git: Git, branch: str, commit: str) -> bool:
    return branch in _branches(git, f"--contains={commit}")


def was_renamed(git: Git, old: str, new: str) -> bool:
    return any(before == _LOCAL + old for before, _ in _moves(git, _LOCAL + new))


def _branches(git: Git, *conditions: str) -> set[str]:
    listing = git.try_run("for-each-ref", "--format=%(refname)", *conditions, _LOCAL, _ORIGIN) or ""
    return {_name(ref) for ref in listing.split("\n") if ref} - {"HEAD"}


def _moves(git: Git, ref: str) -> list[tuple[str, str]]:
    """The checkouts and renames in a reflog, oldest first."""
    log = git.try_run("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", ref, "--")
    return _MOVE.findall(log or "")[::-1]


def _name(ref: str) -> str:
    return ref.removeprefix(_LOCAL) if ref.startswith(_LOCAL) else ref.removeprefix(_ORIGIN)
