"""Reads the plain declarations in Gradle scripts, and works out each project's dependencies within the repository.

A script is a program, and only simple forms are understood. If one may add dependencies in another way, no project's
list counts as complete.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from extractors.languages.java.builds import BuildModule, Dependency
from extractors.paths import folders_above, joined

_STRING_OR_COMMENT = re.compile(r"""("(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)
_NAME = r"""["']([\w:./ -]*)["']"""
_INCLUDE = re.compile(rf"\binclude\b[\s(]*+((?>{_NAME}[\s,]*+)++)")
_MOVED = re.compile(
    rf"\bproject\(\s*{_NAME}\s*\)\.projectDir\s*=[^\n\"']{{0,80}}[\"'](?:\$\{{?\w+Dir\}}?/)?([\w./ -]*)[\"']"
)
_PROJECT = rf"(?:project\s*\(\s*(?:path\s*[:=]\s*)?{_NAME}|projects\.([\w.]+))"
_TOKEN = re.compile(
    rf"\b(?:(?P<shared>subprojects|allprojects)|project\s*\(\s*{_NAME}\s*\))\s*\{{"
    rf"|\b(?P<configuration>\w++)[ \t(]++(?P<fixtures>testFixtures\s*\(\s*)?{_PROJECT}"
    r"|(?P<unread>\bproject\s*\(|\bprojects\.|\bfindProject\b)|[{}]"
)
# Signs that a build may have classes that are not found here: its own plugins, included builds or moved sources.
_OPAQUE = re.compile(r"\bincludeBuild\b|[sS]rcDir|\bsubstitute\b|gradle-plugin|kotlin-dsl|\bbuildFileName\b|\.name\s*=")
_OWN_NAME = re.compile(r"\brootProject\.name\s*=")


def read_script(name: str, text: str) -> dict[str, Any]:
    """Read a Gradle script.

    Each dependency is its owner (empty for the script's own project), its configuration, the project that it names, and
    whether test fixtures come with it.
    """
    text = without_comments(text)
    script: dict[str, Any] = {"is_opaque": bool(_OPAQUE.search(_OWN_NAME.sub("", text))), "dependencies": []}
    if name.startswith("settings."):
        included = [path for found in _INCLUDE.finditer(text) for path in re.findall(_NAME, found[1])]
        return script | {"included": included, "moved": {_absolute(path): to for path, to in _MOVED.findall(text)}}
    owners = [""]
    for token in _TOKEN.finditer(text):
        if token["configuration"]:
            named = token[5] if token[5] is not None else f"projects.{token[6]}"
            script["dependencies"].append((owners[-1], token["configuration"], named, bool(token["fixtures"])))
        elif token["unread"]:
            script["is_opaque"] = True
        elif token[0] != "}":
            owners.append(token["shared"] or (_absolute(token[2]) if token[2] else owners[-1]))
        elif len(owners) > 1:
            owners.pop()
    return script


def without_comments(script: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", script)


def _absolute(path: str) -> str:
    return ":" + path.strip(":")


def modules(scripts: Mapping[str, Any]) -> dict[str, BuildModule]:
    """The modules of all builds, by folder. A build is a settings script with all the scripts below it."""
    settings = {posixpath.dirname(path): script for path, script in scripts.items() if "included" in script}
    builds: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, script in scripts.items():
        builds[next((folder for folder in folders_above(path) if folder in settings), "")][path] = script
    has_plugins = any("buildSrc" in path.split("/") for path in scripts)
    return {
        folder: module
        for root, own in builds.items()
        for folder, module in _build(root, settings.get(root), own, is_opaque=has_plugins).items()
    }


def _build(root: str, settings: Any, scripts: Mapping[str, Any], *, is_opaque: bool) -> dict[str, BuildModule]:
    owned = {posixpath.dirname(path) for path in scripts if _is_build_script(path)}
    folders = {_absolute(folder[len(root) :].strip("/").replace("/", ":")): folder for folder in sorted(owned)}
    for path in map(_absolute, settings["included"] if settings else ()):
        folders[path] = joined(root, settings["moved"].get(path, path[1:].replace(":", "/")))
    paths = {folder: path for path, folder in folders.items()}
    accessors = {_accessor(path): folder for path, folder in folders.items()}
    found = {folder: BuildModule([], [joined(folder, "src")], [joined(folder, "src/test")]) for folder in paths}
    is_opaque |= settings is None or any(script["is_opaque"] for script in scripts.values())
    for file, script in scripts.items():
        home = posixpath.dirname(file) if _is_build_script(file) else None
        for owner, configuration, named, with_fixtures in script["dependencies"]:
            path = named if named.startswith(":") else f"{paths.get(home or '', '').rstrip(':')}:{named}"
            target = accessors.get(named.lower()) if named.startswith("projects.") else folders.get(path)
            if home is None or target is None:
                is_opaque = True
                continue
            for user in _users(owner, home, folders):
                found[user].dependencies += _dependency(target, configuration, with_fixtures)
    for module in found.values():
        module.is_complete = not is_opaque
    return found


def _is_build_script(path: str) -> bool:
    return posixpath.basename(path).lower() in ("build.gradle", "build.gradle.kts")


def _accessor(path: str) -> str:
    return "projects" + re.sub("[-_]", "", path).replace(":", ".").lower()


def _users(owner: str, home: str, folders: Mapping[str, str]) -> set[str]:
    if owner in ("subprojects", "allprojects"):
        below = {folder for folder in folders.values() if home in folders_above(f"{folder}/")}
        return below - {home} if owner == "subprojects" else below
    return {folders[owner]} if owner in folders else set() if owner else {home}


def _dependency(target: str, configuration: str, with_fixtures: bool) -> Iterator[Dependency]:
    """The dependency for a configuration. `api` is transitive, and so is assumed of any unknown configuration."""
    if not configuration.lower().endswith(("runtimeonly", "annotationprocessor")):
        is_private = configuration.lower().endswith(("implementation", "compileonly"))
        for_tests = configuration.startswith("test") and not configuration.startswith("testFixtures")
        yield Dependency(target, for_tests, passes_on=not (is_private or for_tests), with_tests=with_fixtures)
