"""A git URL in; a bare copy of it in the lake's cache out, fetched with the user's own git credentials."""

import os
import re
import shutil
from pathlib import Path

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.store import Lake
from pipeline.sources.git import Git

_DEFAULT_BRANCH = re.compile(rb"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)


def mirror(lake: Lake, url: str, *, refresh: bool) -> Path:
    """`url` holds no credentials. Without `refresh`, a copy that is there is taken as it is."""
    folder = lake.cache / "mirrors" / key(url)
    with lake.lock(f"mirror-{folder.name}"):
        try:
            if not folder.is_dir():
                _clone(url, folder)
            elif refresh:
                _fetch(Git(folder))
        except InputError as error:
            cause = str(error).partition(": ")[2].removeprefix("fatal: ")
            raise InputError(f"cannot fetch {url} ({cause}): check that `git clone` can read it") from None
    return folder


def _clone(url: str, folder: Path) -> None:
    scratch = folder.with_suffix(".part")  # a clone that was cut short must not pass for a copy
    shutil.rmtree(scratch, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    Git(folder.parent).run("clone", "--bare", "--quiet", "--origin=origin", "--", url, str(scratch))
    scratch.rename(folder)


def _fetch(git: Git) -> None:
    """Leave the copy as a new clone would be: with rewritten branches, moved tags and another default branch."""
    git.run("fetch", "--quiet", "--prune", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    if default := _DEFAULT_BRANCH.search(git.run("ls-remote", "--symref", "origin", "HEAD")):
        git.run("symbolic-ref", "HEAD", os.fsdecode(default[1]))
