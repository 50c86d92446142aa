"""Reads `bun.lock`. A package's key is the chain of names under which it is installed, such as `jest/chalk`."""

from collections.abc import Iterator
from typing import Any

from extractors.dependencies import npm
from extractors.dependencies.documents import json_object
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Lock, Package, Project, Use
from extractors.languages.settings import table_at, text_at
from extractors.paths import folders_above


@reader
def read(file: File) -> Lock:
    data = json_object(file.text)
    known_version(data.get("lockfileVersion"), 0, 1, 2)
    packages: list[Package] = []
    details: dict[str, Any] = {}
    for key, entry in file.table(data, "packages").items():
        if not (isinstance(entry, list) and entry and isinstance(entry[0], str) and entry[0]):
            file.skip(f"`{key}`", "does not name a package")
            continue
        name, reference = npm.split(entry[0])
        version = npm.exact(reference)
        packages.append(npm.locked(name, version, "" if version else reference, _last_name(key)))
        details[key] = next((item for item in entry if isinstance(item, dict)), {})
    index = {key: at for at, key in enumerate(details)}

    def targets(key: str, entry: Any, section: str) -> Iterator[tuple[str, int]]:
        owners = [above for above in folders_above(f"{key}/") if not above.rpartition("/")[2].startswith("@")]
        for name in table_at(entry, section):
            places = (f"{owner}/{name}".lstrip("/") for owner in owners)
            if (at := next((index[place] for place in places if place in index), None)) is not None:
                yield name, at

    for package, (key, entry) in zip(packages, details.items(), strict=True):
        if package.origin != "local":
            package.needs = [at for one in ("dependencies", "peerDependencies") for _, at in targets(key, entry, one)]
            package.may_need = [at for _, at in targets(key, entry, "optionalDependencies")]
    projects = []
    for folder, entry in file.tables(data, "workspaces"):
        key = (folder and text_at(entry, "name")) or ""
        uses = [Use(*one, scope) for section, scope in npm.SECTIONS.items() for one in targets(key, entry, section)]
        projects.append(Project(folder, uses))
    return Lock("npm", packages, projects)


def _last_name(key: str) -> str:
    parts = key.split("/")[-2:]
    return "/".join(parts) if parts[0].startswith("@") else parts[-1]
