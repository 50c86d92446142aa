"""Pairs manifests with their lock files.

A manifest's dependencies get their resolved versions. A lock file's packages learn whether they are direct, and take
the scope of the direct packages that lead to them.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping

from extractors.dependencies import pep508
from extractors.dependencies.records import SCOPES, Dependency, Lock, Manifest, Project, Scope, Use
from extractors.dependencies.workspaces import is_member
from extractors.languages.versions import satisfies
from extractors.paths import below, folders_above, joined
from extractors.traversal import reachable


def with_locks(manifests: Mapping[str, Manifest], locks: Mapping[str, Lock]) -> dict[str, list[Dependency]]:
    """The rows of each lock file. The manifests' dependencies are completed in place."""
    pairings = {path.lower(): _Pairing(path, lock, manifests) for path, lock in locks.items()}
    paired: list[tuple[Manifest, _Pairing, str]] = []
    for path, manifest in manifests.items():
        folder = posixpath.dirname(path)
        stated = [joined(folder, manifest.workspace)] if manifest.workspace else []
        for above in stated or folders_above(path):
            named = (pairings.get(posixpath.join(above, name).lower()) for name in manifest.locks)
            if found := [pairing for pairing in named if pairing and pairing.admit(folder, manifest)]:
                paired += ((manifest, pairing, folder) for pairing in found)
                break
    for manifest, pairing, folder in paired:
        pairing.resolve(folder, manifest)
    return {pairing.path: list(pairing.rows()) for pairing in pairings.values()}


class _Pairing:
    """One lock file with the manifests that it pins."""

    def __init__(self, path: str, lock: Lock, manifests: Mapping[str, Manifest]) -> None:
        self.path, self._lock, self._folder = path, lock, posixpath.dirname(path)
        root = manifests.get(posixpath.join(self._folder, "package.json")) if lock.ecosystem == "npm" else None
        self._patterns = root.members if root and not lock.projects else []
        self._projects: dict[tuple[str, str | None], list[Project]] = defaultdict(list)
        for one in lock.projects:
            self._projects[("name", one.name) if one.folder is None else ("folder", one.folder)].append(one)
        self._named: dict[str, list[int]] = defaultdict(list)
        for at, package in enumerate(lock.packages):
            self._named[package.name.lower()].append(at)
        self._members: set[str | None] = set()  # the names of the admitted manifests' own packages
        self._declared: dict[int, set[Scope | None]] = defaultdict(set)  # the scopes that manifests give each package

    def admit(self, folder: str, manifest: Manifest) -> bool:
        """Whether the lock file pins a manifest: one beside it, one that it lists, or a member of its workspace."""
        relative = below(self._folder, folder)
        if relative == "" or self._own(folder, manifest) or is_member(relative or "", self._patterns):
            self._members.add(manifest.name)
            return True
        return False

    def _own(self, folder: str, manifest: Manifest) -> list[Project]:
        by_name = self._projects.get(("name", manifest.name), []) if manifest.name else []
        return by_name or self._projects.get(("folder", below(self._folder, folder)), [])

    def resolve(self, folder: str, manifest: Manifest) -> None:
        uses: dict[str, list[int]] = defaultdict(list)
        for use in (use for project in self._own(folder, manifest) for use in project.uses):
            uses[use.name.lower()].append(use.package)
        for one in manifest.dependencies:
            if one.role != "declared" or (one.scope == "build" and manifest.ecosystem == "pypi"):
                continue  # Python's build tools are installed apart from the locked packages
            found = self._find(one, uses)
            for at in found:
                self._declared[at].add(one.scope)
            packages = [self._lock.packages[at] for at in found]
            if len(versions := {package.version for package in packages}) == 1:
                one.resolved_version = one.resolved_version or versions.pop()
            if len(origins := {package.origin for package in packages}) == 1 and one.origin == "registry":
                one.origin = origins.pop()
            elif not found and self._patterns and one.name in self._members:  # Yarn 1 does not list its workspaces
                one.origin = "local"

    def _find(self, one: Dependency, uses: Mapping[str, list[int]]) -> list[int]:
        lock = self._lock
        if lock.keys is not None:
            at = lock.keys.get(one.lock_key or "", lock.keys.get(one.alias or one.name))
            return [] if at is None else [at]
        if lock.ecosystem == "npm":
            return uses.get((one.alias or one.name).lower(), [])
        found = uses.get(one.name.lower()) or self._named.get(one.name.lower(), [])
        if len(found) < 2:
            return found
        return [at for at in found if _fits(lock.ecosystem, lock.packages[at].version or "", one)] or found

    def rows(self) -> Iterator[Dependency]:
        """One row for each version of a package, in however many places it is installed."""
        lock = self._lock
        uses = [use for project in lock.projects if self._is_member(project) for use in project.uses]
        for project in (project for project in lock.projects if not self._is_member(project)):
            for at in self._named[(project.name or "").lower()]:
                lock.packages[at].needs += (use.package for use in project.uses)
        direct = {use.package for use in uses} | (set() if lock.projects else set(self._declared))
        knows_direct = bool(lock.projects or self._members)
        scopes = self._scopes(uses)
        same: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for at, package in enumerate(lock.packages):
            if not (package.origin == "local" and package.location in (".", "./")):  # the project itself
                same[package.name, package.version, package.origin, package.location, package.alias].append(at)
        for copies in same.values():
            one, own = lock.packages[copies[0]], {lock.packages[at].scope or scopes.get(at) for at in copies}
            scope = next((scope for scope in SCOPES if scope in own), None)
            is_direct = not direct.isdisjoint(copies) if knows_direct else None
            yield Dependency(one.name, one.location, one.version, scope, one.origin, one.alias, "locked", is_direct)

    def _is_member(self, project: Project) -> bool:
        """`Cargo.lock` lists a crate from outside the workspace's folder just as it lists a member."""
        return project.folder is not None or not project.name or not self._members or project.name in self._members

    def _scopes(self, uses: list[Use]) -> dict[int, Scope]:
        packages = self._lock.packages
        roots: dict[Scope | None, list[int]] = defaultdict(list)
        for at, declared in self._declared.items():
            for scope in declared:
                roots[scope].append(at)
        # A gem or project of the repository is installed with all that it needs, although no manifest gives a scope.
        usual: Scope = "dev" if set(roots) == {"dev"} and self._lock.ecosystem == "nuget" else "runtime"
        for use in uses:
            is_own = self._lock.ecosystem in ("gem", "nuget") and packages[use.package].origin == "local"
            roots[use.scope or (usual if is_own and use.package not in self._declared else None)].append(use.package)
        found: dict[int, Scope] = {}
        for scope in SCOPES:
            if scope == "runtime":
                reached = reachable(roots[scope], lambda at: packages[at].needs)
                roots["optional"] += (other for at in reached for other in packages[at].may_need)
            else:
                reached = reachable(roots[scope], lambda at: packages[at].needs + packages[at].may_need)
            found = dict.fromkeys(reached, scope) | found
        return found


def _fits(ecosystem: str, version: str, one: Dependency) -> bool:
    """Tells apart the versions that a lock file has of one package, for several platforms or under several names."""
    if ecosystem == "cargo":
        return satisfies(version, one.requirement or "", bare="^")
    return pep508.allows(one.requirement or "", version) if ecosystem == "pypi" else version == one.version
