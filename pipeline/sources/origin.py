"""Locates a source: finds its files and its git repository, and derives its default name and its URL."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from extractors.credentials import without_credentials
from pipeline.errors import InputError, UsageError
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.lake.records import Place
from pipeline.lake.refs import current_refs
from pipeline.sources import branches
from pipeline.sources.git import Git
from pipeline.sources.mirror import mirror
from pipeline.sources.repository import find_repository, has_folder, has_git_entry, identifying_commits

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|(?:[\w.-]+@)?(?:\w[\w.-]+|\[[^]/]+\]):(?!:)|[\w.-]+@\w:", re.IGNORECASE)
_GO_MODULE = re.compile(rb'^[ \t]*module\s+"?([^\s"]+)', re.MULTILINE)


@dataclass(frozen=True)
class Origin:
    """A source that has been located on this machine."""

    asked: Source  # as the user wrote it
    source: Source  # with the location of a submodule that its subfolder is in, and the branch that a schedule follows
    root: Path  # the source's location on this machine; for a URL, its mirror
    folder: Path | None  # the files on disk, unless they must come from a commit
    git: Git | None
    tip: str  # the revision that the source follows
    url: str
    place: Place
    notes: tuple[str, ...] = ()

    @property
    def top(self) -> Path:
        return self.git.folder if self.git else self.root

    @property
    def subfolder(self) -> str:
        return self.place.subfolder

    def tip_commit(self) -> str | None:
        """The latest commit of the source. None for a folder that is outside git or was never committed."""
        commit = self.git.commit(self.tip) if self.git else None
        return commit if commit and (self.folder is None or self.is_in(commit)) else None

    def is_in(self, commit: str) -> bool:
        return self.git is not None and has_folder(self.git, commit, self.subfolder)


def is_remote(location: str) -> bool:
    """Whether a location is a git URL. As for `git clone`, `host:path` is one, and `./host:path` is a folder."""
    return bool(_REMOTE.match(location))


def plain_url(url: str) -> str:
    """`host/owner/repo` for any spelling of a remote: no scheme, credentials, query or `.git`."""
    url = without_credentials(url)
    if not is_remote(url):
        return url
    scheme, separator, rest = url.partition("://")
    if not separator:
        rest = scheme.replace(":", "/", 1)
    rest = rest if scheme == "file" else re.sub(r"^[^/]*@", "", rest)
    return re.split(r"[?#]", rest)[0].rstrip("/").removesuffix(".git")


def redacted(source: Source) -> Source:
    return replace(source, location=without_credentials(source.location), url=source.url and plain_url(source.url))


def default_name(source: Source) -> str:
    place = plain_url(source.location) if is_remote(source.location) else str(Path(source.location).resolve())
    last = posixpath.basename((source.subfolder or place).rstrip("/")).removesuffix(".git")
    return re.sub(r"[^A-Za-z0-9._-]+", "-", last).strip("._-")[:100] or "repo"


def normal_subfolder(source: Source) -> str:
    return posixpath.normpath((source.subfolder or ".").replace("\\", "/").strip("/") or ".")


def locate(lake: Lake, source: Source, *, refresh: bool = True, scheduled: bool = False) -> Origin:
    """Find a source's files. A git URL is fetched first, unless `refresh` is off and the lake has a mirror.

    With `scheduled`, a checkout that names no branch is read at its default branch, whatever is checked out.
    """
    asked = source
    source, root = _find_root(lake, asked, refresh)
    git, folder = find_repository(root), root / normal_subfolder(source)
    top = git.folder if git else root
    subfolder = folder.relative_to(top).as_posix() if folder != top else ""
    if git is None:
        if source.branch:
            raise InputError(f"{root} is not a git repository, so it has no branch {source.branch!r}")
        place = Place(None, subfolder, None)
        url = _url(source, _existing(folder), None, place, "HEAD")
        return Origin(asked, source, root, folder, None, "HEAD", url, place)
    notes: tuple[str, ...] = ()
    branch = branches.branch_name(git, asked.branch) if asked.branch else branches.checked_out(git)
    side_branch = asked.branch if asked.branch and branch != branches.default_branch(git) else None
    if scheduled and not asked.branch and not git.is_bare and (followed := _branch_to_follow(git, branch, subfolder)):
        source, checked_out, branch = replace(source, branch=followed), branch, branches.branch_name(git, followed)
        notes = () if branch == checked_out else (_ignored_checkout(followed, checked_out),)
    on_disk = None if source.branch or git.is_bare else _existing(folder)
    tip = git.branch_ref(source.branch) if source.branch else "HEAD"
    remote = git.try_run("config", "--get", "remote.origin.url")
    place = Place(plain_url(remote) if remote else None, subfolder, side_branch, branch, identifying_commits(git, tip))
    url = _url(source, on_disk, git, place, tip)
    if asked.branch and not asked.url and (side_branch or _is_published(lake, f"{url}@{asked.branch}")):
        url = f"{url}@{asked.branch}"
    return Origin(asked, source, root, on_disk, git, tip, url, place, notes)


def _find_root(lake: Lake, source: Source, refresh: bool) -> tuple[Source, Path]:
    """A subfolder that lies in a repository of its own, such as a submodule, is read as if it were the location."""
    subfolder = normal_subfolder(source)
    if subfolder.startswith(".."):
        raise UsageError(f"the subfolder {source.subfolder!r} leaves the repository: name one inside it")
    if is_remote(source.location):
        return source, mirror(lake, without_credentials(source.location), refresh=refresh)
    root = lake.local_path(source.location).resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise InputError(f"{plain_url(source.location)} {problem}: name a repository's folder")
    folder = root / subfolder
    way_down = (folder, *folder.parents)[: len(folder.parts) - len(root.parts)]
    if any(map(has_git_entry, way_down)):
        root = _existing(folder).resolve()
        return replace(source, location=str(root), subfolder=None), root
    return source, root


def _existing(folder: Path) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder} does not exist: name a subfolder of the repository")
    return folder


def _branch_to_follow(git: Git, checked_out: str | None, subfolder: str) -> str | None:
    """The default branch, as `--branch` would spell it. None if there is none, or if the subfolder is only on disk."""
    default = branches.default_branch(git)
    if default is None:
        return None
    followed = default if default == checked_out else branches.newest_copy(git, default)
    commits = filter(None, map(git.commit, (git.branch_ref(followed), "HEAD")))
    return followed if any(has_folder(git, commit, subfolder) for commit in commits) else None


def _ignored_checkout(followed: str, checked_out: str | None) -> str:
    return (
        f"days are built from {followed}, not from {checked_out or 'the detached HEAD'}, which is checked out:"
        " add the source with --branch to follow another"
    )


def _is_published(lake: Lake, url: str) -> bool:
    """Whether the lake already uses this URL. If so it is kept, even for a branch that has since become the default."""
    return any(ref.url == url for ref in current_refs(lake))


def _url(source: Source, on_disk: Path | None, git: Git | None, place: Place, tip: str) -> str:
    """The URL that identifies the repository: the user's, or go.mod's module, or the git remote or path."""
    if source.url:
        return plain_url(source.url)
    module = _GO_MODULE.search(_go_manifest(on_disk, git, place.subfolder, tip).removeprefix(b"\xef\xbb\xbf"))
    if module:
        return module[1].decode(errors="replace")
    if git is None:
        return str(on_disk).encode(errors="replace").decode()
    return (place.remote or str(git.folder)) + (f"//{place.subfolder}" if place.subfolder else "")


def _go_manifest(on_disk: Path | None, git: Git | None, subfolder: str, tip: str) -> bytes:
    if on_disk and (on_disk / "go.mod").is_file():
        return (on_disk / "go.mod").read_bytes()
    committed = git and git.try_run(
        "cat-file", "blob", "--end-of-options", f"{tip}:{posixpath.join(subfolder, 'go.mod')}"
    )
    return os.fsencode(committed or "")
