"""Tells which branch a repository is on, which is its default, and which one a user's spelling means."""

import re

from pipeline.sources.git import Git
from pipeline.sources.repository import refuse_lost_branch

_LOCAL, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_USUAL_DEFAULTS = ("main", "master", "trunk")
_MOVE = re.compile(r"^(?:checkout: moving from|Branch: renamed) (\S+) to (\S+)$", re.MULTILINE)


def checked_out(git: Git) -> str | None:
    """None for a detached HEAD. Not with `--short`, which gives `heads/main` where a tag is called `main` too."""
    ref = git.ask("symbolic-ref", "--quiet", "HEAD")
    return ref and _name(ref)


def branch_name(git: Git, spelling: str) -> str:
    """`main` for `origin/main`, `heads/main` and `origin/HEAD`. What is no branch stays as it is spelled."""
    if "/" not in spelling:
        return spelling
    ref = git.ask("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", git.branch_ref(spelling))
    return _name(ref) if ref and ref.startswith((_LOCAL, _ORIGIN)) else spelling


def default_branch(git: Git) -> str | None:
    """It does not depend on what is checked out."""
    return declared_default(git) or _first_branch(git)


def declared_default(git: Git) -> str | None:
    """The remote's default branch, else a bare repository's HEAD, else a branch that has one of the usual names."""
    usual = [prefix + name for name in _USUAL_DEFAULTS for prefix in (_LOCAL, _ORIGIN)]
    listing = git.ask("for-each-ref", "--format=%(refname) %(symref)", f"{_ORIGIN}HEAD", *usual) or ""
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
    visited.append(_name(git.ask("symbolic-ref", "--quiet", head) or ""))
    existing = _branches(git)
    return next((name for name in visited if name in existing), None)


def newest_copy(git: Git, branch: str) -> str:
    """`origin/main` where `main` is missing or only lags behind it, as a branch that is not checked out does."""
    is_behind = git.ask("merge-base", "--is-ancestor", _LOCAL + branch, _ORIGIN + branch) is not None
    if is_behind:
        return f"origin/{branch}"
    refuse_lost_branch(git, _LOCAL + branch)
    return branch if git.commit(_LOCAL + branch) else f"origin/{branch}"


def holds_commit(git: Git, branch: str, commit: str) -> bool:
    return branch in _branches(git, f"--contains={commit}")


def was_renamed(git: Git, old: str, new: str) -> bool:
    return any(before == _LOCAL + old for before, _ in _moves(git, _LOCAL + new))


def _branches(git: Git, *conditions: str) -> set[str]:
    listing = git.ask("for-each-ref", "--format=%(refname)", *conditions, _LOCAL, _ORIGIN) or ""
    return {_name(ref) for ref in listing.split("\n") if ref} - {"HEAD"}


def _moves(git: Git, ref: str) -> list[tuple[str, str]]:
    """The checkouts and renames in a reflog, oldest first."""
    log = git.ask("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", ref, "--")
    return _MOVE.findall(log or "")[::-1]


def _name(ref: str) -> str:
    return ref.removeprefix(_LOCAL) if ref.startswith(_LOCAL) else ref.removeprefix(_ORIGIN)
