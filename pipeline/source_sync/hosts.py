"""Lists the repositories of an owner on GitHub or GitLab.

The API's address and the token come from the environment alone, by the variables of `gh`, `glab` and the hosts' CI.
Nothing in a lake can choose where the token goes.
"""

import os
import re
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from msgspec import Struct

from pipeline.addresses import is_loopback
from pipeline.errors import InputError, UsageError
from pipeline.source_sync.client import PAGE_SIZE, Client

GITHUB, GITLAB = "github", "gitlab"
EMPTY = "empty"
UNFIT = ("archived", "deleted", "disabled", "fork", EMPTY)

_TARGET = re.compile(r"github:\w[\w.-]*|gitlab:\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_HOST, _PATH = r"[A-Za-z0-9][A-Za-z0-9.-]*", r"[\w.~][\w.~+/-]*"
_CLONE_URL = re.compile(rf"(https?://|ssh://(\w[\w.-]*@)?){_HOST}(:\d+)?/{_PATH}|\w[\w.-]*@{_HOST}:{_PATH}", re.ASCII)
_GITHUB_TOKENS, _ENTERPRISE_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN"), ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Target(NamedTuple):
    kind: str
    owner: str  # in lower case, since neither host tells names apart by case

    @classmethod
    def parse(cls, text: str) -> "Target":
        if len(text) > 300 or not _TARGET.fullmatch(name := text.lower().removesuffix("/")):
            raise UsageError(
                "a sync is named github:ORG or gitlab:GROUP, not by a URL: GH_HOST or GITLAB_HOST names another server"
            )
        return cls(*name.split(":"))

    def __str__(self) -> str:
        return f"{self.kind}:{self.owner}"


class Repository(NamedTuple):
    id: int
    path: str  # with its owner
    https: str | None  # None unless it is safe to give to git
    ssh: str | None
    unfit: str | None  # why it cannot be a source


@dataclass(frozen=True)
class Api:
    url: str
    token_name: str
    token: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.lower()

    @classmethod
    def from_environment(cls, kind: str) -> "Api":
        variable, url, names = _github_address() if kind == GITHUB else _gitlab_address()
        if not _is_safe_api(url):
            raise UsageError(f"{variable} must name an https server, without credentials or a query: correct it")
        name = next((name for name in names if _variable(name)), names[0])
        if not re.fullmatch(r"[!-~]*", token := _variable(name)):
            raise UsageError(f"{name} holds a space or a character that no token has: set it to the token alone")
        return cls(url, name, token)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _server(variable: str, default: str) -> str:
    host = _variable(variable).rstrip("/") or default
    return host if "://" in host else f"https://{host}"


def _github_address() -> tuple[str, str, tuple[str, ...]]:
    """The variable that gave the address, the address, and the variables that may hold its token."""
    if (url := _variable("GITHUB_API_URL").rstrip("/")) and not _variable("GH_HOST"):
        is_public = url.lower() == "https://api.github.com"
        return "GITHUB_API_URL", url, _GITHUB_TOKENS + (() if is_public else _ENTERPRISE_TOKENS)
    scheme, _, host = _server("GH_HOST", "github.com").lower().partition("://")
    if host == "github.com" or host.endswith(".ghe.com"):
        return "GH_HOST", f"{scheme}://api.{host}", _GITHUB_TOKENS
    return "GH_HOST", f"{scheme}://{host}/api/v3", _ENTERPRISE_TOKENS


def _gitlab_address() -> tuple[str, str, tuple[str, ...]]:
    tokens = ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN")
    if (url := _variable("CI_API_V4_URL").rstrip("/")) and not _variable("GITLAB_HOST"):
        return "CI_API_V4_URL", url, tokens
    return "GITLAB_HOST", f"{_server('GITLAB_HOST', 'gitlab.com')}/api/v4", tokens


def _is_safe_api(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_private = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname or ""))
        return is_private and bool(parts.hostname) and parts.port != 0 and not re.search(r"[@?#\\\s]", url)
    return False


def _safe_clone_url(url: str | None, api: Api) -> str | None:
    """The URL if it is plainly HTTPS or SSH. A path, an option or a helper such as `ext::` would reach this machine."""
    if url is None or len(url) > 1000 or not _CLONE_URL.fullmatch(url) or "/../" in url:
        return None
    return None if url.startswith("http:") and not url.startswith(f"http://{api.host}/") else url


def list_repositories(
    api: Api, target: Target, is_new: Callable[[Repository], bool], tell: Callable[[str], None]
) -> list[Repository]:
    """All of the owner's repositories, oldest first, or an error. `is_new` says which are worth a further request."""
    with closing(Client(api.url, api.token, api.token_name, tell)) as client:
        found = _github(client, api, target, is_new) if target.kind == GITHUB else _gitlab(client, api, target)
    return sorted({repository.id: repository for repository in found}.values())


def _unknown(api: Api, target: Target) -> InputError:
    remedy = f"check the name, and {'that the token in' if api.token else 'set'} {api.token_name}"
    return InputError(f"{api.host} shows no owner {target.owner}: {remedy}{' may read it' if api.token else ''}")


def _first_true(**holds: object) -> str | None:
    return next((reason for reason in UNFIT if holds.get(reason)), None)


class _GitHubRepository(Struct):
    id: int
    full_name: str
    clone_url: str | None = None
    ssh_url: str | None = None
    fork: bool | None = None
    archived: bool | None = None
    disabled: bool | None = None
    size: int | None = None  # in kilobytes


class _GitHubUser(Struct):
    login: str


def _github(client: Client, api: Api, target: Target, is_new: Callable[[Repository], bool]) -> list[Repository]:
    order = f"per_page={PAGE_SIZE}&sort=created&direction=asc"  # a new repository then moves no other to another page
    first = client.get(f"/orgs/{target.owner}/repos?type=all&{order}", accept=[404])
    if first.status_code == 404:
        user = client.get("/user", accept=[403, 404]) if api.token else None  # an app's token has no user
        if user and client.decode(user, _GitHubUser).login.lower() == target.owner:
            first = client.get(f"/user/repos?affiliation=owner&{order}")  # only this lists the private ones
        else:
            first = client.get(f"/users/{target.owner}/repos?type=owner&{order}", accept=[404])
    if first.status_code == 404:
        raise _unknown(api, target)
    found = []
    for own in [own for page in client.pages(first, _GitHubRepository) for own in page]:
        unfit = _first_true(archived=own.archived, disabled=own.disabled, fork=own.fork, empty=own.size == 0)
        urls = (_safe_clone_url(url, api) for url in (own.clone_url, own.ssh_url))
        repository = Repository(own.id, own.full_name, next(urls), next(urls), unfit)
        if unfit == EMPTY and is_new(repository):  # a small or new repository has the size 0 too
            commits = client.get(f"/repos/{quote(own.full_name)}/commits?per_page=1", accept=[403, 404, 409])
            repository = repository._replace(unfit=None if commits.ok else EMPTY)
        found.append(repository)
    return found


class _GitLabProject(Struct):
    id: int
    path_with_namespace: str
    http_url_to_repo: str | None = None
    ssh_url_to_repo: str | None = None
    forked_from_project: Any = None
    archived: bool | None = None
    empty_repo: bool | None = None
    repository_access_level: str | None = None
    marked_for_deletion_on: str | None = None


def _gitlab(client: Client, api: Api, target: Target) -> list[Repository]:
    owner, order = quote(target.owner, safe=""), f"per_page={PAGE_SIZE}&order_by=id&sort=asc"
    first = client.get(f"/groups/{owner}/projects?include_subgroups=true&with_shared=false&{order}", accept=[404])
    if first.status_code == 404 and "/" not in target.owner:
        first = client.get(f"/users/{owner}/projects?{order}", accept=[404])
    if first.status_code == 404:
        raise _unknown(api, target)
    projects = [project for page in client.pages(first, _GitLabProject) for project in page]
    if (total := first.headers.get("X-Total", "")).isdecimal() and len(projects) < float(total):
        raise InputError(f"{api.host} listed {len(projects):,} of {total[:20]} projects: try again")
    return [
        Repository(
            own.id,
            own.path_with_namespace,
            _safe_clone_url(own.http_url_to_repo, api),
            _safe_clone_url(own.ssh_url_to_repo, api),
            _first_true(
                archived=own.archived,
                deleted=own.marked_for_deletion_on,
                disabled=own.repository_access_level == "disabled",
                fork=own.forked_from_project,
                empty=own.empty_repo,
            ),
        )
        for own in projects
    ]
