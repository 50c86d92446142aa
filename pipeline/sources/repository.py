"""Finds the git repository that a folder is in, and refuses one that git cannot read.

Taking such a repository for a plain folder would publish a build with no commit, no authors and another URL.
"""

import os
from pathlib import Path

from pipeline.errors import InputError
from pipeline.sources.git import NOT_INSTALLED, Git, GitError

_PARTS = {"HEAD", "config", "index", "objects", "packed-refs", "refs"}  # of a `.git` folder
_RECENT_COMMITS = 100


def find_repository(path: Path) -> Git | None:
    """The repository that a folder is in, or None if there is none. A damaged repository raises an error."""
    top = path if _looks_bare(path) else next(filter(has_git_entry, (path, *path.parents)), None)
    if top is None:
        return None
    git = Git(top)
    try:
        found = git.run("rev-parse", "--absolute-git-dir" if git.is_bare else "--show-toplevel")
    except GitError as error:
        raise _unreadable(top, error.cause) from None
    # Git skips a damaged `.git` and uses a repository further up; `core.worktree` may name any folder.
    if Path(os.fsdecode(found[:-1])) not in (top, top / ".git"):
        raise _unreadable(top, f"git takes it for a part of {os.fsdecode(found[:-1])}")
    if top != path and Git(path).try_run("rev-parse", "--git-dir") is None:  # beyond a mount point, or git's ceiling
        return None
    if git.commit("HEAD") is None and not _is_unborn(git):
        raise _unreadable(top, "HEAD names no commit that it has")
    return git


def has_git_entry(folder: Path) -> bool:
    """Whether a folder has a `.git`. An empty one does not count: it is only a marker or a mount point."""
    try:
        return not _PARTS.isdisjoint(os.listdir(folder / ".git"))
    except OSError:
        return os.path.lexists(folder / ".git")


def identifying_commits(git: Git, tip: str) -> tuple[str, ...]:
    """A revision's commit and an ancestor old enough to survive a rebase, to recognise the repository by."""
    words = ("--first-parent", f"--max-count={_RECENT_COMMITS}", "--end-of-options", tip, "--")
    try:
        commits = git.run("rev-list", *words).decode().split()
    except GitError as error:
        if git.commit(tip):
            raise damage(git, error) from None
        refuse_lost_branch(git, f"refs/heads/{tip}")
        return ()
    return (*commits[:1], *commits[1:][-1:])


def has_folder(git: Git, commit: str, subfolder: str) -> bool:
    """Whether a commit has a subfolder. If git has lost the tree, that raises an error."""
    try:
        listing = git.run("ls-tree", "-d", "-z", "--full-tree", commit, "--", *filter(None, [subfolder]))
    except GitError as error:
        raise damage(git, error) from None
    return not subfolder or listing.startswith(b"040000")


def refuse_lost_branch(git: Git, ref: str) -> None:
    if git.commit(ref) is None and _has_existed(git, ref):
        raise _unreadable(git.folder, f"{ref} names no commit that it has")


def refuse_lost_index(git: Git) -> None:
    """Raise if a working tree has lost its index, without which git would take all of its files for untracked."""
    if not (git.folder / ".git/index").exists() and not git.path("index").exists():
        raise InputError(
            f"the git repository at {git.folder} has no index file, so git cannot tell which files it tracks:"
            " run `git reset` there"
        )


def damage(git: Git, error: GitError) -> InputError:
    """The error for a command that could not read the repository's objects."""
    if git.is_partial():
        return InputError(
            f"{git.folder} is a partial clone that lacks an object ({error.cause}):"
            " clone it without --filter, or name its URL"
        )
    return _unreadable(git.folder, error.cause)


def _looks_bare(folder: Path) -> bool:
    has_parts = all((folder / name).is_dir() for name in ("objects", "refs"))
    return has_parts and any((folder / name).is_file() for name in ("HEAD", "config"))


def _is_unborn(git: Git) -> bool:
    """HEAD names a branch that has no commit yet."""
    branch = git.try_run("symbolic-ref", "--quiet", "HEAD")
    return branch is not None and not _has_existed(git, branch) and not _has_lost_reflogs(git)


def _has_existed(git: Git, ref: str) -> bool:
    """Whether a branch ever had a commit. One that has lost its ref still has its reflog."""
    if git.try_run("rev-parse", "--verify", "--quiet", "--end-of-options", ref):
        return True
    if git.try_run("check-ref-format", ref) is None:
        return False
    reflog = git.path(f"logs/{ref}")
    return os.path.isfile(reflog) and reflog.stat().st_size > 0


def _has_lost_reflogs(git: Git) -> bool:
    """Whether there are commits but no reflog at all. In a new repository, only a fetch can cause that."""
    if git.is_bare or git.try_run("config", "--type=bool", "core.logAllRefUpdates") == "false":
        return False
    common = git.path("objects").parent
    if (common / "logs").exists() or (common / "reftable").exists():
        return False
    if git.path("FETCH_HEAD").exists() and not git.path("index").exists():
        return False
    kinds = git.try_run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objecttype)")
    return "commit" in (kinds or "")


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
