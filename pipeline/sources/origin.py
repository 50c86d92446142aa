"""A source as the user wrote it in; where its files are, and its name and URL, out."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from pipeline.errors import InputError, UsageError
from pipeline.lake.config import Source
from pipeline.lake.refs import Place
from pipeline.lake.store import Lake
from pipeline.sources.git import Git
from pipeline.sources.mirror import mirror
from pipeline.sources.repository import find_repository

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|(?:[\w.-]+@)?(?:\w[\w.-]+|\[[^]/]+\]):(?!:)|[\w.-]+@\w:", re.IGNORECASE)
# The second form is a password with a bare `/` in it; digits alone after the colon are a port.
_USER = re.compile(r"[^/]*@|[^/:\[]*:(?!\d*/).*@")
_GO_MODULE = re.compile(rb'^[ \t]*module\s+"?([^\s"]+)', re.MULTILINE)


@dataclass(frozen=True)
class Origin:
    folder: Path | None  # the files on disk, unless they must come from a commit
    git: Git | None
    tip: str  # the revision that the source follows
    url: str
    place: Place

    @property
    def subfolder(self) -> str:
        return self.place.subfolder

    def tip_commit(self) -> str | None:
        """None for a folder without history: outside git, or on disk and never committed."""
        commit = self.git.commit(self.tip) if self.git else None
        return commit if commit and (self.folder is None or self.is_in(commit)) else None

    def is_in(self, commit: str) -> bool:
        return bool(self.git and self.git.ask("cat-file", "-t", f"{commit}:{self.subfolder}") == "tree")


def is_remote(location: str) -> bool:
    """As for `git clone`, `host:path` is a URL. A folder with a colon in its name is written `./name`."""
    return bool(_REMOTE.match(location))


def without_credentials(url: str) -> str:
    """A location that can be stored and printed, and still be cloned: only an SSH user's name stays."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return re.sub(r"^[\w.-]+:[^/\\].*@", "", url)
    if scheme.lower() == "file":
        return url
    if user := _USER.match(rest):
        name = user.group()[:-1].partition(":")[0]
        rest = (f"{name}@" if "ssh" in scheme.lower() else "") + rest[user.end() :]
    return f"{scheme}://{re.split(r'[?#]', rest)[0]}"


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


def locate(lake: Lake, source: Source, *, refresh: bool = True) -> Origin:
    """A git URL is fetched first, unless `refresh` is off and an earlier copy will do."""
    subfolder = normal_subfolder(source)
    if subfolder.startswith(".."):
        raise UsageError(f"the subfolder {source.subfolder!r} leaves the repository: name one inside it")
    if is_remote(source.location):
        root = mirror(lake, without_credentials(source.location), refresh=refresh)
    else:
        root = (lake.root / Path(source.location).expanduser()).resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise InputError(f"{plain_url(source.location)} {problem}: name a repository's folder")
    git, folder = find_repository(root), root / subfolder
    if git is None and source.branch:
        raise InputError(f"{root} is no git repository, so it has no branch {source.branch!r}")
    top = git.folder if git else root
    below = folder.relative_to(top).as_posix() if folder != top else ""
    on_disk = not source.branch and not (git and git.ask("rev-parse", "--is-bare-repository") == "true")
    if on_disk and not folder.is_dir():
        raise InputError(f"{folder} does not exist: name a subfolder of the repository")
    tip = git.branch_ref(source.branch) if git and source.branch else "HEAD"
    remote = git and git.ask("config", "--get", "remote.origin.url")
    side_branch = source.branch if git and source.branch and source.branch != _default_branch(git) else None
    place = Place(plain_url(remote) if remote else None, below, side_branch)
    url = plain_url(source.url) if source.url else _detect_url(folder, git, place, tip)
    return Origin(folder if on_disk else None, git, tip, url, place)


def _detect_url(folder: Path, git: Git | None, place: Place, tip: str) -> str:
    """From go.mod, else the git remote, else the path. A subfolder and a side branch are part of it."""
    module = _GO_MODULE.search(_go_manifest(folder, git, place.subfolder, tip).removeprefix(b"\xef\xbb\xbf"))
    if module:
        url = module[1].decode(errors="replace")
    elif git is None:
        url = str(folder).encode(errors="replace").decode()
    else:
        url = (place.remote or str(git.folder)) + (f"//{place.subfolder}" if place.subfolder else "")
    return f"{url}@{place.side_branch}" if place.side_branch else url


def _go_manifest(folder: Path, git: Git | None, subfolder: str, tip: str) -> bytes:
    if (folder / "go.mod").is_file():
        return (folder / "go.mod").read_bytes()
    committed = git and git.ask("cat-file", "blob", f"{tip}:{posixpath.join(subfolder, 'go.mod')}")
    return os.fsencode(committed or "")


def _default_branch(git: Git) -> str | None:
    """Not with `--short`, which gives `heads/main` where a tag is called `main` too."""
    ref = git.ask("symbolic-ref", "refs/remotes/origin/HEAD") or git.ask("symbolic-ref", "HEAD")
    return ref and ref.removeprefix("refs/remotes/origin/").removeprefix("refs/heads/")
