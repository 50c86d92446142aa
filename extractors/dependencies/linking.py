"""Turns the records of all files into the rows of the table `dependencies`."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from msgspec.msgpack import Decoder

from extractors.dependencies import requirements
from extractors.dependencies.locks import with_locks
from extractors.dependencies.purls import package_url
from extractors.dependencies.reading import partial_reason
from extractors.dependencies.records import (
    Dependency,
    GradleCatalog,
    GradleScript,
    Lock,
    Manifest,
    MsBuildFile,
    Pom,
    Record,
)
from extractors.dependencies.workspaces import with_inherited

T = TypeVar("T")
_RECORD = Decoder(Record)


class Row(NamedTuple):
    path: str
    ecosystem: str
    name: str
    requirement: str | None
    version: str | None
    is_direct: bool | None
    scope: str | None
    purl: str
    role: str
    resolved_version: str | None
    origin: str
    alias: str | None


class Linked(NamedTuple):
    rows: list[Row]  # distinct
    partial: dict[str, str]  # the reason for each file that names a dependency which no other file defines


def link(packed: Mapping[str, bytes]) -> Linked:
    """`packed` has each file's `Facts.dependencies`."""
    records = {path: _RECORD.decode(packed[path]) for path in sorted(packed)}
    manifests, locks = _manifests(records), _of(Lock, records)
    listed = with_locks(manifests, locks) | {path: manifest.dependencies for path, manifest in manifests.items()}
    requirements.apply_constraints(manifests, listed)
    files: dict[str, Manifest | Lock] = {**manifests, **locks}
    found: dict[Row, None] = {}
    for path, file in sorted(files.items()):
        scope = requirements.scope_of(path) if file.scope_by_path else None
        found |= dict.fromkeys(_row(path, file.ecosystem, one, scope or one.scope) for one in listed[path])
    return Linked(list(found), {path: partial_reason(one.problems) for path, one in manifests.items() if one.problems})


def _of(kind: type[T], records: Mapping[str, Record]) -> dict[str, T]:
    return {path: record for path, record in records.items() if isinstance(record, kind)}


def _manifests(records: Mapping[str, Record]) -> dict[str, Manifest]:
    """Each manifest with what it inherits. The imports are late, since each loads a language's walker."""
    manifests = with_inherited(_of(Manifest, records))
    if poms := _of(Pom, records):
        from extractors.dependencies import maven

        manifests |= maven.manifests(poms)
    if projects := _of(MsBuildFile, records):
        from extractors.dependencies import nuget

        manifests |= nuget.manifests(projects)
    scripts, catalogs = _of(GradleScript, records), _of(GradleCatalog, records)
    if scripts or catalogs:
        from extractors.dependencies import gradle

        manifests |= gradle.manifests(scripts, catalogs)
    return manifests


def _row(path: str, ecosystem: str, one: Dependency, scope: str | None) -> Row:
    purl, resolved = package_url(ecosystem, one.name, one.version), one.resolved_version or one.version
    package = ecosystem, one.name, one.requirement, one.version
    return Row(path, *package, one.is_direct, scope, purl, one.role, resolved, one.origin, one.alias)
