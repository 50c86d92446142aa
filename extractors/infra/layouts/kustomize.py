"""Matches Kubernetes names within the kustomizations that build them, and turns patch files into patches."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from extractors.facts import Facts, Key, Link, Offer
from extractors.infra.layouts.settled import Settled, Target
from extractors.languages import globs
from extractors.paths import joined, nearest
from extractors.traversal import levels, reachable

_SPACE = "kubernetes "
_LABEL, _HOST = f"{_SPACE}label", f"{_SPACE}host"
_MAX_COPIES = 20  # how often one build may hold all the objects; each level of overlays can double them

_Name = tuple[str, str]  # a key's space, and its `namespace/name`
_Table = dict[_Name, set[Target]]


@dataclass(eq=False)
class _Build:
    path: str
    settings: dict[str, Any]
    files: list[str] = field(default_factory=list)
    bases: list["_Build"] = field(default_factory=list)
    users: list["_Build"] = field(default_factory=list)
    final: _Table = field(default_factory=lambda: defaultdict(set))  # its objects by the names that it gives them
    known: _Table = field(default_factory=lambda: defaultdict(set))  # also by their earlier names, as Kustomize does


def settle(outlines: Mapping[str, Facts]) -> Settled:
    builds = {
        posixpath.dirname(path): _Build(path, facts.manifest, [path])
        for path, facts in outlines.items()
        if facts.format == "kustomize" and facts.manifest
    }
    return _Builds(outlines, builds).settle() if builds else {}


class _Builds:
    def __init__(self, outlines: Mapping[str, Facts], builds: Mapping[str, _Build]) -> None:
        self._outlines, self._builds = outlines, list(builds.values())
        self._owners: dict[str, list[_Build]] = defaultdict(list)  # by file
        for folder, build in builds.items():
            for place in (joined(folder, written) for written in build.settings["resources"]):
                if place in builds:
                    build.bases.append(builds[place])
                    builds[place].users.append(build)
                elif place in outlines:
                    build.files.append(place)
            for path in build.files:
                self._owners[path].append(build)
        self._patches = list(self._find_patches())
        self._limit = _MAX_COPIES * sum(len(outlines[path].offers) for path in self._owners)
        for build in self._bases_first():
            self._assemble(build)
        self._outside: dict[_Name, list[tuple[_Build | None, Target]]] = defaultdict(list)  # with its top build
        for path in outlines.keys() - self._owners.keys():
            for name, target in self._offered(path):
                self._outside[name].append((None, target))
        for build in (build for build in self._builds if not build.users):
            for name, targets in build.final.items():
                self._outside[name] += [(build, target) for target in targets]
        self._users = cache(lambda path: list(levels(self._owners[path], lambda build: build.users)))
        self._parts = cache(lambda build: set(reachable([build], lambda one: one.bases)))

    def settle(self) -> Settled:
        settled: Settled = {}
        for path in self._owners:
            for index, link in enumerate(self._outlines[path].links):
                if link.keys and all(key.space.startswith(_SPACE) and not key.place for key in link.keys):
                    settled[path, index] = self._targets(path, link)
        for build, (path, definition), target in self._patches:
            facts = self._outlines[path]
            settled[path, len(facts.links)] = self._patched(build, target)
            line = facts.definitions[definition].start_line
            facts.links.append(Link(definition, "configures", line, target["name"], many=True, optional=True))
        for (space, name), found in self._outside.items():  # for the files that no kustomization lists
            for path, definition in sorted({target for build, target in found if build}):
                self._outlines[path].offers.append(Offer(definition, Key(space, name)))
        return settled

    # Building

    def _offered(self, path: str) -> Iterator[tuple[_Name, Target]]:
        for offer in self._outlines[path].offers:
            if offer.key.space.startswith(_SPACE) and not offer.key.place:
                yield (offer.key.space, offer.key.name), (path, offer.definition)

    def _find_patches(self) -> Iterator[tuple[_Build, Target, dict[str, Any]]]:
        """Each patch with its selector. An object in a patch file only amends another, so its keys are removed."""
        resources, objects = set(self._owners), dict[str, list[tuple[_Name, Target]]]()
        for build in self._builds:
            yield from ((build, (build.path, index), target) for index, target in build.settings["inline_patches"])
            for written, selector in build.settings["patch_files"]:
                path = joined(posixpath.dirname(build.path), written)
                if path not in self._outlines or path in resources:
                    continue
                if path not in objects:
                    objects[path] = [found for found in self._offered(path) if found[0][0] not in (_LABEL, _HOST)]
                    self._outlines[path].offers = []
                self._owners[path].append(build)
                for (space, full_name), target in objects[path]:
                    self._outlines[path].definitions[target[1]].kind = "k8s_patch"
                    namespace, _, name = full_name.partition("/")
                    own = {"kind": space.removeprefix(_SPACE), "name": name, "namespace": namespace, "is_exact": True}
                    yield build, target, selector or own

    def _bases_first(self) -> Iterator[_Build]:
        seen, pending = set[_Build](), [(build, False) for build in self._builds]
        while pending:
            build, is_ready = pending.pop()
            if is_ready:
                yield build
            elif build not in seen:
                seen.add(build)
                pending += [(build, True), *((base, False) for base in build.bases)]

    def _assemble(self, build: _Build) -> None:
        objects = [found for path in build.files for found in self._offered(path)]
        for base in (base for base in build.bases if base is not build):
            objects += [(name, target) for name, targets in base.final.items() for target in targets]
            for earlier, targets in base.known.items():
                build.known[earlier] |= targets
        for (space, name), target in objects[: self._limit]:
            build.known[space, name].add(target)
            names = [(space, _renamed(build, space, name))]
            if space != _LABEL and self._outlines[target[0]].definitions[target[1]].kind == "k8s_workload":
                labels = [f"{name.partition('/')[0]}/{label}" for label in build.settings["labels"]]
                names += [(_LABEL, _renamed(build, _LABEL, label)) for label in labels]
                for label in labels:
                    build.known[_LABEL, label].add(target)
            for final in names:
                build.final[final].add(target)
                build.known[final].add(target)

    # Matching

    def _targets(self, path: str, link: Link) -> list[Target]:
        """Look in the file's own build, then in the builds that use it, then in the rest of the repository."""
        for level in self._users(path):
            if each := [found for build in level if (found := self._in_build(build, path, link.keys))]:
                link.many |= all(len(found) == 1 for found in each)  # each overlay brings its own
                return sorted(set[Target]().union(*each))
        found = self._beside(path, link.keys)
        return nearest(sorted(found), posixpath.dirname(path) if link.many else path, lambda target: target[0])

    def _namespaces(self, path: str) -> list[str]:
        stated = (build.settings["namespace"] for level in self._users(path) for build in level)
        return list(dict.fromkeys(filter(None, stated)))

    def _in_build(self, build: _Build, path: str, keys: Iterable[Key]) -> set[Target]:
        for namespace in ("", build.settings["namespace"], *self._namespaces(path)):
            each = [build.known.get((key.space, _moved(key.space, key.name, namespace)), set()) for key in keys]
            if found := set.intersection(*each):
                return found
        return set()

    def _beside(self, path: str, keys: Iterable[Key]) -> set[Target]:
        """Look in the rest of the repository.

        Another overlay of the same base is an alternative, so it does not count.
        """
        parts = set[_Build]().union(*(self._parts(build) for level in self._users(path) for build in level))

        def offering(key: Key) -> set[Target]:
            namespaces = self._namespaces(path) if key.name.startswith("default/") else []
            names = [_moved(key.space, key.name, namespace) for namespace in namespaces] or [key.name]
            found = (one for name in names for one in self._outside.get((key.space, name), ()))
            return {target for top, target in found if top is None or parts.isdisjoint(self._parts(top))}

        return set.intersection(*map(offering, keys))

    def _patched(self, build: _Build, selector: dict[str, Any]) -> list[Target]:
        """The objects that a patch selects. A component's patches apply to the builds that use it."""
        if selector.get("by_label"):
            return []
        key = Key(_SPACE + selector["kind"], f"{selector['namespace'] or 'default'}/{selector['name']}")
        for level in levels([build], lambda one: one.users):
            found = {target for one in level for target in _selected(one.known, key, selector)}
            if found:
                return sorted(found)
        beside = nearest(sorted(self._beside(build.path, [key])), build.path, lambda target: target[0])
        return beside if len(beside) == 1 else []


def _selected(table: _Table, key: Key, selector: dict[str, Any]) -> set[Target]:
    if selector.get("is_exact") and (key.space, key.name) in table:
        return table[key.space, key.name]
    namespace = "" if selector.get("is_exact") and selector["namespace"] == "default" else selector["namespace"]
    found = {
        target
        for (space, name), targets in table.items()
        if space not in (_LABEL, _HOST)
        and _fits(selector["kind"], space.removeprefix(_SPACE))
        and _fits(selector["name"], name.partition("/")[2])
        and _fits(namespace, name.partition("/")[0])
        for target in targets
    }
    return set() if selector.get("is_exact") and len(found) > 1 else found


def _fits(regex: str, text: str) -> bool:
    """Match a selector's regular expression without running it. Only alternatives, `.*` and `.+` are understood."""
    if regex in ("", text):
        return True
    alternatives = regex.strip("^$").removeprefix("(").removesuffix(")").split("|")
    return any(
        globs.matches(one.replace(".*", "*").replace(".+", "?*").replace("\\.", "."), text) for one in alternatives
    )


def _moved(space: str, name: str, namespace: str) -> str:
    if not namespace or space == _HOST or space.startswith(f"{_SPACE}Cluster"):
        return name
    return f"{namespace}/{name.partition('/')[2]}"


def _renamed(build: _Build, space: str, name: str) -> str:
    moved = _moved(space, name, build.settings["namespace"])
    if space in (_LABEL, _HOST):
        return moved
    return moved.replace("/", f"/{build.settings['prefix']}", 1) + str(build.settings["suffix"])
