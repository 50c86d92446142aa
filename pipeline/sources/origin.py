"""A source as the user wrote it in; where its files are, and its name and URL, out."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import InputError, UsageError
from pipeline.lake.config import Source
from pipeline.lake.store import Lake
from pipeline.sources.git import Git

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_GO_MODULE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


@dataclass(frozen=True)
class Origin:
    folder: Path | None  # the files on disk, unless they must come from a commit
    git: Git | None
    subfolder: str  # below the git repository's top
    tip: str  # the revision that the source follows
    url: str


def is_remote(location: str) -> bool:
    return bool(_REMOTE.match(location))


def plain_url(url: str) -> str:
    """`host/owner/repo` for any spelling of a remote: no scheme, credentials, query or `.git`."""
    if not is_remote(url):
        return url
    scheme, separator, rest = url.partition("://")
    if not separator:
        rest = scheme.replace(":", "/", 1)
    rest = rest if scheme == "file" else rest.rpartition("@")[2]
    return re.split(r"[?#]", rest)[0].rstrip("/").removesuffix(".git")


def default_name(source: Source) -> str:
    place = plain_url(source.location) if is_remote(source.location) else str(Path(source.location).resolve())
    last = posixpath.basename((source.subfolder or place).rstrip("/")).removesuffix(".git")
    return re.sub(r"[^A-Za-z0-9._-]+", "-", last).strip("._-")[:100] or "repo"


def locate(lake: Lake, source: Source) -> Origin:
    subfolder = posixpath.normpath((source.subfolder or ".").replace("\\", "/")).strip("/")
    if subfolder.startswith(".."):
        raise UsageError(f"the subfolder {source.subfolder!r} leaves the repository: name one inside it")
    root = (lake.root / Path(source.location).expanduser()).resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise InputError(f"{plain_url(source.location)} {problem}: name a repository's folder")
    git, folder = Git.around(root), root / subfolder
    if git is None and source.branch:
        raise InputError(f"{root} is no git repository, so it has no branch {source.branch!r}")
    below = folder.relative_to(git.folder).as_posix() if git and folder != git.folder else ""
    on_disk = not source.branch and not (git and git.ask("rev-parse", "--is-bare-repository") == "true")
    if on_disk and not folder.is_dir():
        raise InputError(f"{folder} does not exist: name a subfolder of the repository")
    url = plain_url(source.url) if source.url else _detect_url(folder, git, below, source.branch)
    return Origin(folder if on_disk else None, git, below, source.branch or "HEAD", url)


def _detect_url(folder: Path, git: Git | None, subfolder: str, branch: str | None) -> str:
    """From go.mod, else the git remote, else the path. A subfolder and a side branch are part of it."""
    manifest = folder / "go.mod"
    module = _GO_MODULE.search(manifest.read_bytes().removeprefix(b"\xef\xbb\xbf")) if manifest.is_file() else None
    if module:
        url = module[1].decode(errors="replace")
    elif git is None:
        url = str(folder).encode(errors="replace").decode()
    else:
        url = plain_url(git.ask("config", "--get", "remote.origin.url") or str(git.folder))
        url += f"//{subfolder}" if subfolder else ""
    if branch and git and branch != _default_branch(git):
        url += f"@{branch}"
    return url


def _default_branch(git: Git) -> str | None:
    remote = git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    return remote.removeprefix("origin/") if remote else git.ask("symbolic-ref", "--short", "HEAD")
