"""Finds the git repository that a folder is in, and refuses one that git cannot read.

Taking such a repository for a plain folder would publish a build with no commit, no authors and another URL.
"""

import os
from pathlib import Path

from pipeline.errors import InputError
from pipeline.sources.git import NOT_INSTALLED, Git, GitError


def find_repository(path: Path) -> Git | None:
    """None only where the folder is in no repository."""
    top = path if _looks_bare(path) else next(filter(_has_git_entry, (path, *path.parents)), None)
    if top is None:
        return None
    git = Git(top)
    try:
        is_bare = git.run("rev-parse", "--is-bare-repository") == b"true\n"
        found = git.run("rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel")
    except GitError as error:
        raise _unreadable(top, error.cause) from None
    # Git passes over a damaged `.git` and takes a repository further up; `core.worktree` may name any folder.
    if Path(os.fsdecode(found[:-1])) not in (top, top / ".git"):
        raise _unreadable(top, f"git takes it for a part of {os.fsdecode(found[:-1])}")
    if top != path and Git(path).ask("rev-parse", "--git-dir") is None:  # beyond a mount point, or git's ceiling
        return None
    if git.commit("HEAD") is None and not _is_unborn(git):
        raise _unreadable(top, "HEAD names no commit that it has")
    return git


def _has_git_entry(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _looks_bare(folder: Path) -> bool:
    has_parts = all((folder / name).is_dir() for name in ("objects", "refs"))
    return has_parts and any((folder / name).is_file() for name in ("HEAD", "config"))


def _is_unborn(git: Git) -> bool:
    """HEAD names a branch that has no commit yet. One that has lost its ref still has its reflog."""
    branch = git.ask("symbolic-ref", "--quiet", "HEAD")
    if branch is None or git.ask("rev-parse", "--verify", "--quiet", branch):
        return False
    reflog = git.folder / (git.ask("rev-parse", "--git-path", f"logs/{branch}") or "")
    return not (reflog.is_file() and reflog.stat().st_size)


def _unreadable(top: Path, cause: str) -> InputError:
    if cause == NOT_INSTALLED:
        return InputError(f"{top} is a git repository, and {cause}: install it")
    if "dubious ownership" in cause or "unsafe repository" in cause:
        return InputError(
            f"git refuses {top}, which another user owns: run as that user, or allow it with"
            f" `git config --global --add safe.directory {top}`"
        )
    return InputError(
        f"the git repository at {top} is damaged ({cause}): mend it (`git fsck` helps), or clone it again"
    )
