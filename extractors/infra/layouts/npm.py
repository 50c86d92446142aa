"""Links a `package.json` to the packages of the repository that would be installed for its dependencies."""

import posixpath
from collections.abc import Mapping
from typing import Any

from extractors.facts import FILE, Facts
from extractors.infra.layouts.settled import Settled
from extractors.languages.typescript.workspaces import Workspaces


def settle(outlines: Mapping[str, Facts], manifests: Mapping[str, Any]) -> Settled:
    paths = {posixpath.dirname(p): p for p, found in manifests.items() if "package" in found and p in outlines}
    nodes = {
        folder: (path, next((one.definition for one in outlines[path].offers if one.key.space == "npm.package"), FILE))
        for folder, path in paths.items()
    }
    workspaces = Workspaces(manifests)
    return {
        (path, index): [nodes[home] for home in workspaces.installed(folder, link.keys[0].name) if home in nodes]
        for folder, path in paths.items()
        for index, link in enumerate(outlines[path].links)
        if link.keys and link.keys[0].space == "npm.dependency"
    }
