"""Reads NuGet's files, and works out each project's packages with what it imports and the central versions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from extractors.dependencies.documents import json_object
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Dependency, Lock, Manifest, MsBuildFile, Package, Project, Scope, Use
from extractors.languages.csharp import msbuild
from extractors.languages.settings import table_at, text_at, xml_root

_EXACT = re.compile(r"(\d[\w.+-]*)|\[\s*(\d[\w.+-]*)\s*(?:,\s*\2\s*)?\]")
_KEPT_STEPS = ("Property", "Import", *msbuild.PACKAGE_ITEMS)
_TEST_PACKAGES = frozenset({"microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "tunit"})


@reader
def read_project(file: File) -> MsBuildFile:
    content = file.manifest or msbuild.read_manifest(file.name, file.text)
    steps = [step for step in content["steps"] if step[0] in _KEPT_STEPS]
    for kind, attributes, _ in steps:
        if kind in msbuild.PACKAGE_ITEMS and not any(map(attributes.get, ("include", "update", "remove"))):
            file.skip(f"a {kind}", "has no Include")
    return MsBuildFile({"steps": steps})


@reader
def read_config(file: File) -> Manifest:
    """`packages.config` lists every installed package, so it does not say which are direct."""
    found = []
    for entry in xml_root(file.text).iterfind("package"):
        if name := entry.get("id", "").strip():
            scope: Scope = "dev" if entry.get("developmentDependency", "").lower() == "true" else "runtime"
            found.append(_dependency(name, entry.get("version", ""), scope))
            found[-1].is_direct = None
        else:
            file.skip("a package", "has no id")
    return Manifest("nuget", found)


@reader
def read_lock(file: File) -> Lock:
    data = json_object(file.text)
    known_version(data.get("version"), 1, 2, 3)
    packages: list[Package] = []
    uses: list[Use] = []
    for framework, _ in file.tables(data, "dependencies"):
        entries = dict(file.tables(data, "dependencies", framework))
        index = {name.lower(): len(packages) + at for at, name in enumerate(entries)}
        for name, entry in entries.items():
            package = Package(name, text_at(entry, "resolved"))
            package.needs = [index[key] for one in table_at(entry, "dependencies") if (key := one.lower()) in index]
            kind = (text_at(entry, "type") or "").strip().lower()
            if kind == "project":
                package.origin = "local"
            elif not package.version:
                file.skip(f"`{name}`", "has no version")
            if kind in ("direct", "project"):
                uses.append(Use(name, len(packages)))
            packages.append(package)
    return Lock("nuget", packages, [Project("", uses)])


def manifests(files: Mapping[str, MsBuildFile]) -> dict[str, Manifest]:
    """A package that an imported file such as `Directory.Build.props` adds is listed for each project that gets it."""
    contents = {path.lower(): file.content for path, file in files.items()}
    used: set[tuple[str, str]] = set()  # the lower-case file and package of the items that a project gets
    found = {}
    for path in files:
        if path.lower().endswith("proj"):
            stem = path.rpartition("/")[2].rpartition(".")[0]
            packages = list(_packages(msbuild.Evaluation(path, contents), used))
            found[path] = Manifest("nuget", packages, [f"packages.{stem}.lock.json", "packages.lock.json"])
    for path in files.keys() - found.keys():
        if any(step[0] in msbuild.PACKAGE_ITEMS for step in files[path].content["steps"]):
            found[path] = Manifest("nuget", list(_unused(path, msbuild.Evaluation(path, contents), used)))
    return found


def _names(item: msbuild.Item, attribute: str) -> list[str]:
    return [name for one in item.attributes.get(attribute, "").split(";") if (name := one.strip()) and "@(" not in name]


def _packages(evaluation: msbuild.Evaluation, used: set[tuple[str, str]]) -> Iterator[Dependency]:
    # By lower-case name. A package may be listed once for each target framework.
    references: dict[str, list[tuple[str, msbuild.Item]]] = defaultdict(list)
    central: dict[str, list[tuple[str, msbuild.Item]]] = defaultdict(list)
    for item in evaluation.items():
        listed = central if item.kind == "PackageVersion" else references
        for name in _names(item, "include"):
            listed[name.lower()].append((name, item))
        for name in _names(item, "update"):
            before = listed.get(name.lower(), [])
            after = [(own, old._replace(attributes=old.attributes | item.attributes)) for own, old in before]
            if before:
                used.add((item.file, name.lower()))
                listed[name.lower()] = after if item.is_certain else [*before, after[-1]]
        for name in _names(item, "remove") if item.is_certain else ():
            listed.pop(name.lower(), None)
    is_test = evaluation.properties.get("istestproject", "").lower() == "true" or _TEST_PACKAGES & references.keys()
    for key, items in references.items():
        for name, item in items:
            own = item.attributes.get("versionoverride") or item.attributes.get("version")
            managed = [] if own else [one for _, one in central.get(key, ())]
            used.update((one.file, key) for one in (item, *managed))
            for written in [one.attributes.get("version", "") for one in managed] or [own or ""]:
                yield _dependency(name, written, "dev" if is_test else _scope(item))


def _unused(path: str, evaluation: msbuild.Evaluation, used: set[tuple[str, str]]) -> Iterator[Dependency]:
    """The items of an imported file that reach no project."""
    for item in evaluation.items():
        for name in _names(item, "include") + _names(item, "update"):
            if item.file == path.lower() and (item.file, name.lower()) not in used:
                found = _dependency(name, item.attributes.get("version", ""), None)
                found.role, found.is_direct = "constraint", None
                yield found


def _scope(item: msbuild.Item) -> Scope:
    is_private = item.kind == "GlobalPackageReference" or item.attributes.get("privateassets", "").lower() == "all"
    return "build" if is_private else "runtime"


def _dependency(name: str, written: str, scope: Scope | None) -> Dependency:
    """A plain version is a lower bound, but NuGet takes the lowest version that fits."""
    pin = _EXACT.fullmatch(written.strip())
    return Dependency(name, written.strip() or None, pin[1] or pin[2] if pin else None, scope)
