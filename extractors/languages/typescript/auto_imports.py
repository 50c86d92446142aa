"""Finds the names that Nuxt, and the unplugin packages for Vue, let a file use without importing them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from extractors.facts import Facts
from extractors.paths import folders_above

_SCANNED = re.compile(r"(?:composables|utils|stores|shared/(?:utils|types))/(?:[^/]+|[^/]+/index\.\w+)|server/utils/.+")
_SUFFIXES = re.compile(r"(?:\.(?:client|server|global|island))*\.\w+$")
_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
_COMPONENTS_PLUGIN = "unplugin-vue-components"


@dataclass
class _Offered:
    """What one application offers, to its browser code or to its server."""

    exports: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the files that export each name
    barrels: list[str] = field(default_factory=list)  # files with an `export *`
    defaults: dict[str, str] = field(default_factory=dict)  # components, and default exports by their file's name


class AutoImports:
    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any], nuxt: Mapping[str, str]) -> None:
        """`nuxt` has the source folder of each Nuxt application, by its root."""
        self._sources, self._nuxt = sources, nuxt
        self._settings = {
            posixpath.dirname(path): facts.manifest["framework"]
            for path, facts in sources.items()
            if facts.manifest and facts.manifest.get("tool") == "nuxt"
        }
        self._packages = {
            posixpath.dirname(path): found["package"] for path, found in manifests.items() if "package" in found
        }
        self._roots = {
            *nuxt,
            *(home for home, found in self._packages.items() if _COMPONENTS_PLUGIN in found["dependencies"]),
        }
        self._offered: dict[tuple[str, bool], _Offered] = defaultdict(_Offered)
        for path in sorted(sources) if self._roots else ():
            if (root := self.root_of(path)) is not None:
                self._offer(root, path)
        self._used = cache(self._names_in)

    def root_of(self, path: str) -> str | None:
        nearest = (folder for folder in folders_above(path) if folder in self._roots or folder in self._packages)
        return root if self._roots and (root := next(nearest, None)) in self._roots else None

    def files(self, path: str) -> list[str]:
        """The files whose exports a file may use. Only those that export a name which it spells are listed."""
        if (offered := self._offered_to(path)) is None:
            return []
        named = (files[0] for name in self._used(path) if len(files := offered.exports.get(name, [])) == 1)
        return [found for found in dict.fromkeys([*named, *offered.barrels]) if found != path]

    def modules(self, path: str) -> Iterator[tuple[str, str]]:
        """The names in a file that stand for a whole file, each with that file."""
        if (offered := self._offered_to(path)) is not None:
            for name in self._used(path):
                if found := offered.defaults.get(name) or offered.defaults.get(name.removeprefix("Lazy")):
                    yield name, found
            yield "*", "vue"

    def _offered_to(self, path: str) -> _Offered | None:
        root = self.root_of(path)
        return None if root is None else self._offered[root, path.startswith(posixpath.join(root, "server/"))]

    def _names_in(self, path: str) -> list[str]:
        return sorted({reference.name for reference in self._sources[path].references})

    def _offer(self, root: str, path: str) -> None:
        source = self._nuxt.get(root, posixpath.join(root, "src"))
        inner = path.removeprefix(f"{source if path.startswith(f'{source}/') else root}/")
        if inner.startswith("components/") and not inner.endswith(".d.ts"):
            is_prefixed = root in self._nuxt and self._settings.get(root, {}).get("pathPrefix") != "false"
            name = _component_name(_SUFFIXES.sub("", inner).split("/")[1:], is_prefixed=is_prefixed)
            if inner.endswith((".vue", ".tsx", ".jsx")):
                self._offered[root, False].defaults.setdefault(name, path)
        elif root in self._nuxt and _SCANNED.fullmatch(inner) and not re.search(r"\.(?:test|spec)\.\w+$", inner):
            for is_server in (False, True) if inner.startswith("shared/") else (inner.startswith("server/"),):
                offered = self._offered[root, is_server]
                for name in dict.fromkeys(one.name for one in self._sources[path].bindings if one.exported):
                    if name == "default":
                        own = _component_name(_SUFFIXES.sub("", inner).split("/"), is_prefixed=False)
                        offered.defaults.setdefault(own[:1].lower() + own[1:], path)
                    else:
                        (offered.barrels if name == "*" else offered.exports[name]).append(path)


def _component_name(steps: list[str], *, is_prefixed: bool) -> str:
    """`base/Button` and `base/BaseButton` are both `BaseButton`: a prefix that the name repeats is written once."""
    *folders, name = steps[:-1] if steps[-1].lower() == "index" and len(steps) > 1 else steps
    own = [word[0].upper() + word[1:] for word in _WORDS.findall(name)]
    kept = (folder for folder in folders if is_prefixed and folder != "global" and not folder.startswith("("))
    prefix = [word[0].upper() + word[1:] for folder in kept for word in _WORDS.findall(folder)]
    start = next(at for at in range(len(prefix) + 1) if prefix[at:] == own[: len(prefix) - at])
    return "".join(prefix[:start] + own)
