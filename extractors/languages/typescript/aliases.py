"""Finds the bundlers' and frameworks' aliases that apply in a folder, and applies them to a specifier."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from extractors.languages.typescript.config_values import CONFIG_FOLDER, WORKING_FOLDER, is_path
from extractors.languages.typescript.workspaces import Workspaces
from extractors.paths import folders_above, joined

Purpose = Literal["build", "framework", "tests"]

# A config inside one of these folders, such as `app/build/webpack.js`, applies to the folder above.
_TOOL_FOLDERS = re.compile(r"(?:(?:^|/)(?:configs?|build|webpack|rollup|vite|scripts|tools|tooling|internals))+$")


class Target(NamedTuple):
    text: str
    is_path: bool  # from the repository's root; otherwise it is a specifier


class _Table(NamedTuple):
    rules: list[tuple[str, list[Target]]]
    roots: list[str]

    def apply(self, specifier: str) -> list[Target] | None:
        """The targets of the first rule that fits, as bundlers choose it."""
        for pattern, targets in self.rules:
            before, star, after = pattern.partition("*")
            rest = specifier[len(before) :]
            if specifier.startswith(before) and (rest.endswith(after) if star else not rest):
                return [one._replace(text=one.text.replace("*", rest.removesuffix(after))) for one in targets]
        return None


class Aliases:
    def __init__(self, manifests: Mapping[str, Any], workspaces: Workspaces, sources: Collection[str]) -> None:
        self._workspaces = workspaces
        self._tables: dict[tuple[Purpose, str], list[_Table]] = defaultdict(list)
        self._folders = cache(lambda: {folder for path in sources for folder in folders_above(path)})
        self.nuxt_sources: dict[str, str] = {}  # the source folder of each Nuxt application, by its root
        frameworks: dict[str, dict[str, Any]] = defaultdict(dict)  # by folder, each tool's settings
        for path, manifest in sorted(manifests.items()):
            folder = posixpath.dirname(path)
            home = workspaces.package_of(folder)
            scope = folder if folder == home else max(_TOOL_FOLDERS.sub("", folder), home or "", key=len)
            frameworks[folder][manifest.get("tool", "")] = manifest.get("framework", {})
            for group in manifest.get("aliases", ()):
                rules = [(name, [_target(one, folder, scope) for one in targets]) for name, targets in group["rules"]]
                roots = [_target(root, folder, scope).text for root in group["roots"]]
                self._tables["tests" if group["for_tests"] else "build", scope].append(_Table(rules, roots))
        for folder, tools in frameworks.items():
            if places := dict(self._framework_aliases(folder, tools)):
                rules = [
                    (name + rest, [Target(joined(folder, place, rest[1:]), True)])
                    for name, place in places.items()
                    for rest in ("", "/*")
                ]
                if "nuxt" in tools:
                    self.nuxt_sources[folder] = joined(folder, places.get("~", "."))
                self._tables["framework", folder].append(_Table(rules, []))

    def _framework_aliases(self, folder: str, tools: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """The aliases that a framework writes into a generated tsconfig, which a fresh clone lacks."""
        uses = self._workspaces.packages.get(folder, {}).get("dependencies", {})
        if "nuxt" in tools or "wxt" in tools:
            settings = tools["nuxt" if "nuxt" in tools else "wxt"]
            is_old = re.match(r"\D{0,2}[23]\b", uses.get("nuxt", "")) and settings.get("compatibilityVersion") != "4"
            has_app = "nuxt" in tools and not is_old and joined(folder, "app") in self._folders()
            if source := settings.get("srcDir", "app" if has_app else "."):
                yield from ((name, _from_project(source)) for name in ("~", "@"))
            yield from (("~~", "."), ("@@", "."), ("#shared", "shared"), ("#server", "server"))
        if library := ("svelte" in tools or "@sveltejs/kit" in uses) and tools.get("svelte", {}).get("lib", "src/lib"):
            yield "$lib", _from_project(library)
        if not uses.keys().isdisjoint(("@vue/cli-service", "umi", "@umijs/max")):
            yield "@", "src"
        if "@docusaurus/core" in uses:
            yield "@site", "."
        if not uses.keys().isdisjoint(("@quasar/app-vite", "@quasar/app-webpack")):
            yield from (("src", "src"), ("app", "."))
            yield from ((name, f"src/{name}") for name in ("components", "layouts", "pages", "boot", "stores"))

    def applied(self, purpose: Purpose, folder: str, specifier: str) -> list[list[Target]]:
        """The targets from each table of the nearest folder whose aliases fit the specifier."""
        for tables in self._in_force(purpose, folder):
            if found := [targets for table in tables if (targets := table.apply(specifier)) is not None]:
                return found
        return []

    def roots(self, folder: str) -> list[str]:
        """The folders that are searched like `node_modules`."""
        purposes: tuple[Purpose, ...] = ("build", "tests")
        tables = (table for purpose in purposes for tables in self._in_force(purpose, folder) for table in tables)
        return [root for table in tables for root in table.roots]

    def _in_force(self, purpose: Purpose, folder: str) -> Iterator[list[_Table]]:
        """The tables that apply in a folder, nearest first. Only a test runner's also apply to nested packages."""
        for above in folders_above(f"{folder}/") if self._tables else ():
            yield self._tables.get((purpose, above), [])
            if above in self._workspaces.packages and purpose != "tests":
                return


def _from_project(written: str) -> str:
    return written.replace(CONFIG_FOLDER, ".").replace(WORKING_FOLDER, ".")


def _target(written: str, folder: str, working_folder: str) -> Target:
    if not is_path(written):
        return Target(written, False)
    return Target(joined(folder if written.startswith(CONFIG_FOLDER) else working_folder, _from_project(written)), True)
