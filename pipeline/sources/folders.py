"""The built-in rules for folders: which hold dependencies or build output, and not the repository's own code.

The name alone decides only for `node_modules` and the like. `vendor` is also an ordinary word in a shop, and `build`
often holds the scripts of a build, so for those the location and the content decide.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from pipeline.sources.tree import Tree

VENDOR_NAMES = ("vendor", "third_party")
OUTPUT_NAMES = ("build", "dist", "target")

# Hidden folders that are read: GitHub's and GitLab's settings, a URL segment, and Remix's one-sided modules.
_KEPT_HIDDEN = frozenset({".github", ".gitlab", ".well-known", ".server", ".client"})
_INSTALLED = frozenset({"node_modules", "__pycache__", "CMakeFiles"})
# Folders that a package manager fills, each with the manifest that stands beside it.
_INSTALLED_BESIDE = {"Pods": "Podfile", "Carthage": "Cartfile", "deps": "mix.exs", "_build": "mix.exs"}
_BUNDLERS_GEMS = ("/vendor/bundle/ruby", "/vendor/bundle/jruby")
_BUILD_MANIFESTS = frozenset(
    {"pyproject.toml", "setup.py", "package.json", "cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}
    | {"build.sbt", "cmakelists.txt", "go.mod", "gemfile", "composer.json"}
)
_ASSET_FOLDERS = frozenset(
    {"assets", "static", "public", "wwwroot", "js", "javascripts", "scripts", "css", "stylesheets"}
)
_PACKAGE_MANAGERS_FILES = frozenset({"modules.txt", "autoload.php", "vendor.txt"})
# `LICENSE-MIT` or `chart.js.license.txt`, but neither `LicenseService.java` nor a URL's folder `license`.
_LICENCE = re.compile(
    r"(?:^|[.-])(?:(?:LICEN[CS]E|COPYING)(?:-[\w.-]+)?|(?i:(?:licen[cs]e|copying)(?:-[\w.]+)?\.(?:txt|md|rst)))$"
    r"|\.(?:license|dist-info)$|^\.cargo-checksum\.json$"
)
_BUILD_TOOLS_FILES = re.compile(r"(?:CMakeCache\.txt|CACHEDIR\.TAG|maven-status|bdist\..*|.*\.map|.*\.min\.js)$")
_LIKE_OUTPUT = frozenset({"classes", "intermediates", "index.html"})  # people write these too
_WRITTEN_BY_HAND = re.compile(
    r"(?:\.(?:py|go|rs|java|kt|swift|cs|rb|tsx|(?<!\.d\.)[cm]?ts|csproj|mk)|^Dockerfile|^Makefile)$"
)
_BUNDLED = re.compile(r"\.[cm]?js$")


class Verdict(NamedTuple):
    reason: str
    is_certain: bool = True  # if not, an import of the folder by the repository's own code overrules it


def judge_folder(tree: Tree, path: str, siblings: Collection[str], *, at_root: bool, tracked: bool) -> Verdict | None:
    """Why to skip a folder, or None to read it. `at_root` means that it is at the top of a project."""
    name = path.rpartition("/")[2]
    if name.startswith("."):
        return None if name in _KEPT_HIDDEN else Verdict("hidden folder")
    if name in _INSTALLED or _INSTALLED_BESIDE.get(name) in siblings or f"/{path}".endswith(_BUNDLERS_GEMS):
        return Verdict("dependencies or caches")
    if name not in VENDOR_NAMES and name not in OUTPUT_NAMES:
        return None
    at_top = at_root or any(sibling.lower() in _BUILD_MANIFESTS for sibling in siblings)
    if name in VENDOR_NAMES:
        return _judge_vendor(tree, path, at_top=at_top)
    return _judge_output(name, _names(tree, path), tracked=tracked) if at_top else None


def _judge_vendor(tree: Tree, path: str, *, at_top: bool) -> Verdict | None:
    names, (*above, name) = _names(tree, path), path.split("/")
    if not _PACKAGE_MANAGERS_FILES.isdisjoint(names):
        return Verdict("dependencies or caches")
    inside = [*names, *(inner for child in names for inner in _names(tree, f"{path}/{child}"))]
    if name == "third_party" or any(map(_LICENCE.search, inside)):
        is_copied = True
    elif at_top:
        is_copied = "__init__.py" not in names
    else:
        is_copied = not _ASSET_FOLDERS.isdisjoint(above) and not any(map(_WRITTEN_BY_HAND.search, inside))
    return Verdict("third-party code that the repository does not import by this path", False) if is_copied else None


def _judge_output(name: str, names: list[str], *, tracked: bool) -> Verdict | None:
    if any(map(_BUILD_TOOLS_FILES.match, names)):
        return Verdict("build output")
    if any(map(_WRITTEN_BY_HAND.search, names)):
        return None
    if name == "dist" and any(map(_BUNDLED.search, names)):  # committed and imported by many packages, and still a copy
        return Verdict("build output")
    return None if tracked and name == "build" and _LIKE_OUTPUT.isdisjoint(names) else Verdict("build output", False)


def _names(tree: Tree, folder: str) -> list[str]:
    try:
        return [name for name, _ in tree.entries(folder)]
    except OSError:  # a file, or a folder that the walk reports when it gets there
        return []
