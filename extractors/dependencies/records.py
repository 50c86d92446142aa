"""Defines what one file says of packages. The columns of the table `dependencies` describe the values."""

from typing import Any, Final, Literal

from msgspec import Struct

Scope = Literal["runtime", "optional", "build", "dev", "peer"]
Origin = Literal["registry", "git", "url", "local"]
Role = Literal["declared", "locked", "constraint"]

# A locked package that is needed in several ways has the first of its scopes.
SCOPES: Final[tuple[Scope, ...]] = ("runtime", "optional", "build", "dev", "peer")


class Dependency(Struct, array_like=True, gc=False):
    """A package that a manifest names."""

    name: str
    requirement: str | None = None
    version: str | None = None
    scope: Scope | None = "runtime"
    origin: Origin = "registry"
    alias: str | None = None
    role: Role = "declared"
    is_direct: bool | None = True
    resolved_version: str | None = None
    inherits: str | None = None  # the key in a workspace's `Manifest.shared` that says the rest
    lock_key: str | None = None  # see `Lock.keys`


class Manifest(Struct, array_like=True, gc=False, tag=True):
    ecosystem: str
    dependencies: list[Dependency]
    locks: list[str] = []  # the names of the lock files that may pin it, preferred ones first
    name: str | None = None  # of its own package
    members: list[str] = []  # globs for the folders of its workspace
    shared: dict[str, Dependency] = {}  # what the members of its workspace may inherit
    workspace: str | None = None  # the folder of its workspace, if it says so
    scope_by_path: bool = False  # only the file's path tells the scope
    problems: list[str] = []  # what stayed unknown although all files were read
    constraints: list[str] = []  # the files that give versions to its packages, by their paths from its folder


class Package(Struct, array_like=True, gc=False):
    """A package that a lock file pins. `needs` and `may_need` are indexes into `Lock.packages`."""

    name: str
    version: str | None
    origin: Origin = "registry"
    location: str | None = None  # its URL or folder, unless it comes from a registry
    alias: str | None = None
    scope: Scope | None = None  # if the lock file states it
    needs: list[int] = []
    may_need: list[int] = []


class Use(Struct, array_like=True, gc=False):
    """Says that a project asks for a locked package itself."""

    name: str  # as the project knows it
    package: int
    scope: Scope | None = None


class Project(Struct, array_like=True, gc=False):
    """One of the repository's own projects, as a lock file lists it."""

    folder: str | None  # relative to the lock file; if None, `name` identifies it
    uses: list[Use]
    name: str | None = None


class Lock(Struct, array_like=True, gc=False, tag=True):
    ecosystem: str
    packages: list[Package]
    projects: list[Project] = []  # empty if only the manifests say what is direct
    keys: dict[str, int] | None = None  # finds a package by `Dependency.lock_key`; if None, by its name
    scope_by_path: bool = False


class Pom(Struct, array_like=True, gc=False, tag=True):
    content: dict[str, Any]  # as `languages.java.maven` reads it


class MsBuildFile(Struct, array_like=True, gc=False, tag=True):
    content: dict[str, Any]  # as `languages.csharp.msbuild` reads it


class GradleUse(Struct, array_like=True, gc=False):
    notation: str  # `group:artifact:version`, which may hold variables, or a name such as `libs.junit`
    scope: Scope | None
    role: Role = "declared"


class GradleScript(Struct, array_like=True, gc=False, tag=True):
    """A script, or a `gradle.properties`."""

    variables: dict[str, str]  # those that hold a version or a group
    notations: dict[str, str]  # those that hold `group:artifact:version`
    uses: list[GradleUse] = []


class GradleCatalog(Struct, array_like=True, gc=False, tag=True):
    """A version catalog. The keys are accessors without the catalog's name, such as `junit.api` and `bundles.test`."""

    entries: dict[str, Dependency]
    bundles: dict[str, list[str]]


Record = Manifest | Lock | Pom | MsBuildFile | GradleScript | GradleCatalog
