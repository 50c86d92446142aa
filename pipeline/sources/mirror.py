"""Keeps a bare copy of a git URL in the lake's cache, fetched with the user's own git credentials."""

import logging
import os
import re
import shutil
from pathlib import Path

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.lake import Lake
from pipeline.sources.git import Git, GitError
from pipeline.sources.transport import run_transport

log = logging.getLogger(__name__)

_DEFAULT_BRANCH = re.compile(rb"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)
_CLONE_SETTING = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|symlinks|ignorecase|precomposeunicode)"
    r"|extensions\.(objectformat|refstorage)|remote\.origin\.url"
)
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


def mirror_folder(lake: Lake, url: str) -> Path:
    return lake.cache / "mirrors" / key(url)


def mirror(lake: Lake, url: str, *, refresh: bool) -> Path:
    """Clone or fetch a URL, which must hold no credentials. Without `refresh`, an existing copy is used as it is."""
    folder = mirror_folder(lake, url)
    if folder.is_dir() and not refresh:
        return folder
    with lake.local_lock(f"mirror-{folder.name}"):
        try:
            if folder.is_dir() and _is_as_cloned(folder):
                log.info("fetching %s", url)
                _fetch(url, folder)
            else:
                log.info("cloning %s", url)
                lake.make_cache()
                _clone(url, folder)
        except GitError as error:
            raise InputError(f"cannot fetch {url} ({error.cause}): check that `git clone` can read it") from None
    return folder


def _is_as_cloned(folder: Path) -> bool:
    """Whether the mirror has only the settings of a new clone.

    A lake may come from someone else, and a fetch would run any ssh command or credential helper that its mirror names.
    """
    settings = Git(folder).try_run("--git-dir=.", "config", "--local", "--list", "--name-only")
    is_plain = settings and all(map(_CLONE_SETTING.fullmatch, settings.splitlines()))
    return bool(is_plain) and not os.path.lexists(folder / ".git")


def _clone(url: str, folder: Path) -> None:
    scratch = folder.with_suffix(".part")  # an interrupted clone must not be taken for a complete one
    shutil.rmtree(scratch, ignore_errors=True)
    folder.parent.mkdir(exist_ok=True)
    run_transport(
        folder.parent, "clone", "--bare", "--progress", "--template=", "--origin=origin", "--", url, str(scratch)
    )
    shutil.rmtree(folder, ignore_errors=True)
    scratch.rename(folder)


def _fetch(url: str, folder: Path) -> None:
    """Update the mirror to match a new clone, even after rewritten branches, moved tags or a new default branch."""
    run_transport(folder, "fetch", "--progress", "--prune", "--no-recurse-submodules", "--", url, *_REFSPECS)
    if default := _DEFAULT_BRANCH.search(run_transport(folder, "ls-remote", "--symref", "--", url, "HEAD")):
        Git(folder).run("symbolic-ref", "HEAD", os.fsdecode(default[1]))
