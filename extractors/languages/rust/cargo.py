"""Reads `Cargo.toml`, and finds the package of the repository, if any, that Cargo would take for each dependency."""

import posixpath
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from extractors.credentials import without_url_secrets
from extractors.languages.rust.conditions import is_foreign
from extractors.languages.settings import table_at, text_at, texts_at, value_at
from extractors.languages.versions import satisfies
from extractors.paths import below, folders_above, joined
from extractors.traversal import reachable

_CRATES_IO = "crates-io"
_GIT_NOISE = re.compile(r"^[\w+]+://(?:[^/@]*@)?|(?:\.git)?/*$")

Dependency = dict[str, Any]


def read_manifest(name: str, text: str) -> dict[str, Any]:
    cargo = tomllib.loads(text)
    package, library, workspace = (table_at(cargo, key) for key in ("package", "lib", "workspace"))
    # If a dependency is listed twice, the last wins. So Linux comes after other platforms, and the plain table last.
    platforms = sorted(table_at(cargo, "target").items(), key=lambda item: not _is_foreign_target(item[0]))
    owners = [*(table for _, table in platforms), cargo]
    targets = [cargo.get(kind) for kind in ("bin", "test", "example", "bench")]
    listed = [target for group in targets if isinstance(group, list) for target in group]
    patches = {_source(source): _dependencies([table]) for source, table in table_at(cargo, "patch").items()}
    replaced = {re.split("[:@]", key)[0]: entry for key, entry in table_at(cargo, "replace").items()}
    return {
        "name": _identifier(text_at(library, "name") or text_at(package, "name") or ""),
        "version": None if table_at(package, "version") else text_at(package, "version") or "0.0.0",
        "library": text_at(library, "path") or "src/lib.rs",
        "build": text_at(package, "build") or "build.rs",
        "roots": [path for target in listed for path in texts_at(target, "path")],
        "features": {feature: texts_at(needs) for feature, needs in table_at(cargo, "features").items()},
        "dependencies": _of_kinds(owners, "dev_dependencies", "dev-dependencies", "dependencies"),
        "build_dependencies": _of_kinds(owners, "build_dependencies", "build-dependencies"),
        "patches": patches or {_CRATES_IO: _dependencies([replaced])},
        "workspace_root": text_at(package, "workspace"),
        "workspace": "workspace" in cargo and {
            "version": text_at(workspace, "package", "version"),
            "members": texts_at(workspace, "members"),
            "exclude": texts_at(workspace, "exclude"),
            "dependencies": _of_kinds([workspace], "dependencies"),
        },
    }  # fmt: skip


def _is_foreign_target(target: str) -> bool:
    return is_foreign(target) if target.startswith("cfg(") else "linux" not in target


def _identifier(name: str) -> str:
    return name.replace("-", "_")


def _source(written: str) -> str:
    return _GIT_NOISE.sub("", without_url_secrets(written)).lower()


def _of_kinds(owners: list[Any], *kinds: str) -> dict[str, Dependency]:
    return _dependencies([table_at(owner, kind) for kind in kinds for owner in owners])


def _dependencies(tables: list[Any]) -> dict[str, Dependency]:
    return {
        _identifier(name): {
            "path": text_at(entry, "path"),
            "package": _identifier(text_at(entry, "package") or name),
            "is_renamed": text_at(entry, "package") is not None,
            "version": text_at(entry) or text_at(entry, "version") or "*",
            "source": _source(text_at(entry, "git") or text_at(entry, "registry") or _CRATES_IO),
            "is_inherited": value_at(entry, "workspace") is True,
        }
        for table in tables
        for name, entry in table_at(table).items()
    }


class Packages:
    """The repository's Cargo packages, each identified by its folder."""

    def __init__(self, manifests: Mapping[str, Any]) -> None:
        self.manifests = {posixpath.dirname(path): manifest for path, manifest in sorted(manifests.items())}
        self.default_features = cache(self._find_default_features)

    def dependencies(self, folder: str, *, is_build_script: bool) -> dict[str, str | None]:
        """The package behind each crate name; None for one outside the repository."""
        manifest, root = self.manifests[folder], self._workspace_root(folder)
        usual, for_building = manifest["dependencies"], manifest["build_dependencies"]
        shared = table_at(self.manifests[root], "workspace", "dependencies")
        found: dict[str, str | None] = {}
        for name, own in (usual | for_building if is_build_script else for_building | usual).items():
            base, entry = (root, shared.get(name, own)) if own["is_inherited"] else (folder, own)
            home = joined(base, entry["path"]) if entry["path"] is not None else self._patch(root, entry)
            if home in self.manifests:
                found[name if entry["is_renamed"] else self.manifests[home]["name"]] = home
            else:
                found[name] = None
        return found

    def _patch(self, root: str, wanted: Dependency) -> str | None:
        """The local package that `[patch]` gives a dependency.

        It must be in the workspace's root, and the version must fit.
        """
        for patch in self.manifests[root]["patches"].get(wanted["source"], {}).values():
            home = joined(root, patch["path"]) if patch["path"] is not None else None
            if home is not None and home in self.manifests and patch["package"] == wanted["package"]:
                inherited = text_at(self.manifests[self._workspace_root(home)], "workspace", "version")
                if satisfies(self.manifests[home]["version"] or inherited or "", wanted["version"], bare="^"):
                    return home
        return None

    def _workspace_root(self, folder: str) -> str:
        """The root of a package's workspace. A package outside any workspace is its own root."""
        if (stated := self.manifests[folder]["workspace_root"]) and joined(folder, stated) in self.manifests:
            return joined(folder, stated)
        for above in folders_above(f"{folder}/"):
            if workspace := self.manifests.get(above, {}).get("workspace"):
                is_excluded, is_member = (
                    any(below(joined(above, place), folder) is not None for place in workspace[key])
                    for key in ("exclude", "members")
                )
                if above == folder or is_member or not is_excluded:
                    return above
        return folder

    def _find_default_features(self, folder: str | None) -> set[str]:
        features = {} if folder is None else self.manifests[folder]["features"]
        return set(reachable(["default"], lambda feature: (one.partition("/")[0] for one in features.get(feature, ()))))
