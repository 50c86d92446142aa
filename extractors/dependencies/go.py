"""Reads `go.mod`, which both declares and pins the modules of a build."""

import re

from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest
from extractors.languages.go.modules import directives

STANDARD_LIBRARY = "stdlib"  # as Go's advisories name it

_VERSION = re.compile(r"v\d+\.\d+\.\d+[\w.+-]*")
_INDIRECT = re.compile(r"indirect(?:;|$)")


@reader
def read(file: File) -> Manifest:
    required: list[Dependency] = []
    replacements: dict[tuple[str, str | None], list[str]] = {}  # by module and version
    settings: dict[str, str] = {}
    for verb, words, comment in directives(file.text):
        if verb == "require" and len(words) == 2:
            required.append(Dependency(words[0], words[1], _pin(words[1]), is_direct=not _INDIRECT.match(comment)))
        elif verb == "replace" and "=>" in words[1:3] and 0 < len(new := words[words.index("=>") + 1 :]) < 3:
            replacements[words[0], None if words[1] == "=>" else words[1]] = new
        elif verb in ("require", "replace"):
            file.skip(f"`{verb} {' '.join(words)}`", "is malformed")
        else:
            settings[verb] = words[0]
    modules = {one.name for one in required}
    for one in required:
        key = (one.name, one.requirement) if (one.name, one.requirement) in replacements else (one.name, None)
        if key in replacements:
            _replace(one, replacements[key])
    for (module, _), new in replacements.items():
        if module not in modules:  # it applies if another module requires that one
            required.append(Dependency(module, scope=None, role="constraint", is_direct=None))
            _replace(required[-1], new)
    if "go" in settings:
        toolchain = re.fullmatch(r"go(\d[\w.]*)(?:-.*)?", settings.get("toolchain", ""))
        library = Dependency(STANDARD_LIBRARY, f">={settings['go']}", role="constraint")
        library.resolved_version = toolchain[1] if toolchain else None
        required.append(library)
    return Manifest("golang", required, name=settings.get("module"))


def _pin(written: str) -> str | None:
    return written if _VERSION.fullmatch(written) else None


def _replace(dependency: Dependency, new: list[str]) -> None:
    if len(new) == 1:  # a folder
        dependency.requirement, dependency.version, dependency.origin = new[0], None, "local"
    else:
        dependency.alias = dependency.name if new[0] != dependency.name else None
        dependency.name, dependency.requirement, dependency.version = new[0], new[1], _pin(new[1])
