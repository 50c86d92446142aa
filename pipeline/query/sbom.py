"""Writes a repository's dependencies as a CycloneDX 1.6 SBOM. It has no timestamp, so equal builds give equal bytes."""

import json
import uuid
from collections import defaultdict
from typing import Any, NamedTuple

from extractors import registry
from extractors.dependencies.purls import package_url
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.reading import read_build
from pipeline.lake.records import Ref
from pipeline.lake.statements import statement

_SCOPES = {"optional": "optional", "peer": "optional", "dev": "excluded", "build": "excluded"}  # else `required`
_MAX_VERSION = 1024  # the schema's limit


class Sbom(NamedTuple):
    text: str
    unread: list[str]  # the manifests and lock files that were not read in full


class _Use(NamedTuple):
    ecosystem: str
    name: str
    version: str | None
    path: str
    is_direct: bool | None
    scope: str | None


def sbom(connection: Connection, ref: Ref, under: str | None, *, with_dev: bool) -> Sbom:
    build = read_build(connection.lake, ref.repo, ref.build)
    if build and "dependencies" not in build.rows:
        raise UsageError(f"this build of {ref.repo} is from a release that read no dependencies: index it again")
    place = {"repo": ref.repo, "under": under}
    files = connection.query(statement("export/files"), place).rows
    if under and not files:
        raise UsageError(f"nothing is selected under {under!r}: name a path from the repository's root")
    unread = [path for path, is_incomplete in files if is_incomplete and registry.names_packages(path)]
    packages: dict[str, list[_Use]] = defaultdict(list)
    for use in map(_Use._make, connection.query(statement("export/packages"), place | {"with_dev": with_dev}).rows):
        packages[package_url(use.ecosystem, use.name, use.version)].append(use)
    content = _content(ref, dict(sorted(packages.items())), is_incomplete=bool(unread))
    serial = uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(content))
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial.urn, "version": 1}
    return Sbom(json.dumps(head | content, indent=2, ensure_ascii=False), unread)


def _content(ref: Ref, packages: dict[str, list[_Use]], *, is_incomplete: bool) -> dict[str, Any]:
    root = f"repository:{ref.repo}"
    version = {"version": ref.commit} if ref.commit else {}
    direct = [purl for purl, uses in packages.items() if any(use.is_direct for use in uses)]
    return {
        "metadata": {
            "lifecycles": [{"phase": "pre-build"}],
            "tools": {"components": [{"type": "application", "name": "codelake", "version": ref.release}]},
            "component": {"type": "application", "bom-ref": root, "name": ref.repo, **version},
        },
        "components": [_component(purl, uses) for purl, uses in packages.items()],
        "dependencies": [{"ref": root, "dependsOn": direct}],
        "compositions": [{"aggregate": "incomplete" if is_incomplete else "unknown", "assemblies": [root]}],
    }


def _component(purl: str, uses: list[_Use]) -> dict[str, Any]:
    first, scopes = uses[0], {_SCOPES.get(use.scope, "required") for use in uses if use.scope}
    has_group = first.ecosystem in ("maven", "npm", "composer")
    group, _, name = first.name.rpartition(":" if first.ecosystem == "maven" else "/")
    return {
        "type": "library",
        "bom-ref": purl,
        **({"group": group, "name": name} if group and has_group else {"name": first.name}),
        **({"version": first.version[:_MAX_VERSION]} if first.version else {}),
        "scope": next((scope for scope in ("required", "optional", "excluded") if scope in scopes), "required"),
        "purl": purl,
        "evidence": {"occurrences": [{"location": path} for path in sorted({use.path for use in uses})]},
    }
