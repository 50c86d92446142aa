"""Reads `Gemfile.lock`."""

import re
from collections import defaultdict

from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Lock, Origin, Package, Project, Use
from extractors.paths import joined

_SOURCES: dict[str, Origin] = {"GEM": "registry", "GIT": "git", "PATH": "local", "PLUGIN SOURCE": "url"}
_ENTRY = re.compile(r"([^\s(!]++)\s*+(?:\(([^()]*+)\))?!?")
_SETTING = re.compile(r"(\w+):\s*(.*)")


@reader
def read(file: File) -> Lock:
    sections = _sections(file.text)
    if not any(title == "DEPENDENCIES" for title, _ in sections):
        raise ValueError("it has no DEPENDENCIES section, so it may be truncated")
    gems = [gem for title, lines in sections if title in _SOURCES for gem in _gems(file, _SOURCES[title], lines)]
    lock, named = Lock("gem", [package for package, _ in gems]), defaultdict(list)
    for at, package in enumerate(lock.packages):
        named[package.name].append(at)

    def uses(names: list[str]) -> list[Use]:
        return [Use(name, at) for name in names for at in named.get(name, ())]

    lines = (line for title, lines in sections if title == "DEPENDENCIES" for _, line in lines)
    lock.projects.append(Project("", uses([entry[1] for line in lines if (entry := _ENTRY.match(line.strip()))])))
    for package, needs in gems:
        package.needs = [use.package for use in uses(needs)]
        if package.origin == "local":
            lock.projects.append(Project(joined("", package.location or "."), uses(needs), package.name))
    return lock


def _sections(text: str) -> list[tuple[str, list[tuple[int, str]]]]:
    """Each title with its numbered lines."""
    sections: list[tuple[str, list[tuple[int, str]]]] = [("", [])]
    for number, line in enumerate(text.split("\n"), 1):
        if line[:1].strip():
            sections.append((line.strip(), []))
        elif line.strip():
            sections[-1][1].append((number, line.rstrip().expandtabs(2)))
    return sections


def _gems(file: File, origin: Origin, lines: list[tuple[int, str]]) -> list[tuple[Package, list[str]]]:
    """The gems of one source, each with the names of those that it needs."""
    gems: list[tuple[Package, list[str]]] = []
    settings: dict[str, str] = {}
    gem_depth = 0
    for number, line in lines:
        code = line.lstrip()
        depth = len(line) - len(code)
        if setting := _SETTING.fullmatch(code):
            settings[setting[1]] = setting[2]
        elif (entry := _ENTRY.fullmatch(code)) and gems and depth > gem_depth:
            gems[-1][1].append(entry[1])
        elif entry and entry[2]:
            place = "#".join(settings[key] for key in ("remote", "revision") if key in settings)
            version = entry[2].strip().partition("-")[0]  # the rest is a platform
            gems.append((Package(entry[1], version, origin, None if origin == "registry" else place), []))
            gem_depth = depth
        else:
            file.skip(f"line {number}", "is not a gem with a version")
    return gems
