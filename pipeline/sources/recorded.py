"""Works out from a ref what its build was read from: the folder, the settings, and which working tree it belongs to."""

import os
from pathlib import Path

from pipeline.lake.config import Source, split_patterns
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.lake.reading import read_profile
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs, worktree_refs
from pipeline.sources.worktrees import other_worktrees, worktree_top

_FILE_URL = "file://"


def local_folder(lake: Lake, ref: Ref) -> Path | None:
    """The folder at a ref's location, which need not exist any more. None for a repository on another machine."""
    if ref.location.startswith("/"):
        return Path(ref.location)
    if ref.location.startswith(f"{_FILE_URL}/"):
        from urllib.parse import unquote

        return Path(unquote(ref.location.removeprefix(_FILE_URL)))
    from pipeline.sources.origin import is_remote

    return None if is_remote(ref.location) else (lake.root / os.path.expanduser(ref.location)).resolve()


def reads_commits(ref: Ref, folder: Path) -> bool:
    """Whether the source is a branch, a URL or a bare repository, and not the files on disk."""
    return bool(ref.branch) or ref.location.startswith(_FILE_URL) or is_bare(folder)


def is_bare(folder: Path) -> bool:
    return (folder / "objects").is_dir() and (folder / "refs").is_dir() and (folder / "HEAD").is_file()


def subfolder_of(ref: Ref) -> str:
    return ref.place.subfolder if ref.place else ""


def source_of(lake: Lake, ref: Ref, folder: Path) -> Source:
    """The settings that choose the same files and edges as the ref's build did. They never start a program."""
    profile, subfolder = read_profile(lake, ref.repo, ref.build), subfolder_of(ref)
    top = None if is_bare(folder) or not subfolder else worktree_top(folder)
    root = str(top) if top else str(folder).removesuffix(f"/{subfolder}") if subfolder else str(folder)
    return Source(
        root,
        branch=ref.branch,
        subfolder=subfolder or None,
        exclude=split_patterns(profile.get("exclude", "")),
        gitignore=profile.get("gitignore") != "false",
        edge_types=tuple(filter(None, profile.get("edge_types", "").split(","))),
    )


def tree_of(source: Source) -> Path:
    """The folder whose files a local source reads."""
    return Path(source.location, source.subfolder or "")


def twin_in(top: Path, lake: Lake, ref: Ref) -> Path | None:
    """The folder of the working tree `top` that matches the ref's, if that is in another worktree of its repository."""
    folder = local_folder(lake, ref)
    if folder is None or (ref.place and ref.place.side_branch):
        return None
    theirs = folder if is_bare(folder) else worktree_top(folder) if folder.is_dir() else None
    if theirs is None or theirs == top or theirs not in other_worktrees(top):
        return None
    return top / (subfolder_of(ref) or folder.relative_to(theirs))


def copy_in(top: Path, lake: Lake, ref: Ref) -> Path | None:
    """The folder of the working tree `top` that matches the ref's, if that tree was moved or copied with its lake."""
    folder, commits = Path(ref.location), ref.place.commits if ref.place else ()
    if lake.root != top / DEFAULT_FOLDER or ref.branch or not commits or not folder.is_absolute():
        return None
    if folder.is_relative_to(top) or (
        folder.is_dir() and not ((worktree_top(folder) or folder) / DEFAULT_FOLDER).is_dir()
    ):
        return None
    from pipeline.sources.git import Git

    return top / subfolder_of(ref) if Git(top).commit(commits[-1]) else None


def refs_seen_from(lake: Lake, folder: Path | None) -> list[Ref] | None:
    """The current refs, with those of the worktree that a folder lies in put in their place. None if it has none."""
    top = folder and worktree_top(folder)
    if not top or not other_worktrees(top):
        return None
    own = {ref.repo: ref for ref in reversed(worktree_refs(lake)) if _top_of(ref) == top}
    current = current_refs(lake) if own else []
    # The worktree may have taken `current` over since.
    seen = [own[ref.repo] if ref.repo in own and (ref.branch or _top_of(ref) != top) else ref for ref in current]
    return seen if seen != current else None


def _top_of(ref: Ref) -> Path | None:
    folder = Path(ref.location)
    return worktree_top(folder) if folder.is_absolute() and folder.is_dir() else None
