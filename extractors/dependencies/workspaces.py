"""Gives the members of a Cargo, pnpm or Bun workspace the dependencies that they inherit from its root."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from extractors.dependencies.records import Dependency, Manifest
from extractors.languages import globs
from extractors.paths import folders_above, joined


def with_inherited(manifests: Mapping[str, Manifest]) -> dict[str, Manifest]:
    """What a root offers and no member takes becomes a constraint."""
    roots: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path, manifest in manifests.items():
        if manifest.shared:
            roots[manifest.ecosystem, posixpath.dirname(path)].append(path)
    used: set[tuple[str, str]] = set()

    def inherited(path: str, own: Dependency) -> Dependency:
        manifest = manifests[path]
        stated = [joined(posixpath.dirname(path), manifest.workspace)] if manifest.workspace else []
        for folder in stated or folders_above(path):
            for root in roots.get((manifest.ecosystem, folder), ()):
                if own.inherits in manifests[root].shared:
                    used.add((root, own.inherits))
                    return replace(manifests[root].shared[own.inherits], scope=own.scope)
        return own

    found = {
        path: [inherited(path, one) if one.inherits else one for one in manifest.dependencies]
        for path, manifest in manifests.items()
    }
    for path, manifest in manifests.items():
        unused = (one for key, one in manifest.shared.items() if (path, key) not in used)
        found[path] += (replace(one, role="constraint", is_direct=None) for one in unused)
    return {path: replace(manifest, dependencies=found[path]) for path, manifest in manifests.items()}


def is_member(folder: str, patterns: list[str]) -> bool:
    """Whether the globs of a workspace include a folder, which is relative to the workspace's root."""
    included = False
    for pattern in patterns:
        if any(globs.matches(joined("", one), folder) for one in globs.without_braces(pattern.removeprefix("!"))):
            included = not pattern.startswith("!")
    return included
