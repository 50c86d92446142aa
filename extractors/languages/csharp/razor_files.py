"""Works out what a Razor file takes from its place: its namespace, and what the imports files above it declare."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from extractors.facts import Facts, Flag
from extractors.languages.csharp.msbuild import Evaluation
from extractors.packed import Packed
from extractors.paths import folders_above

UNPLACED = "__Unplaced"  # the namespace in a file's own facts, which cannot depend on its path
_IMPORTS = {".razor": "_Imports.razor", ".cshtml": "_ViewImports.cshtml"}


def is_razor(path: str) -> bool:
    return path.lower().endswith(tuple(_IMPORTS))


def identifier(name: str) -> str:
    """The C# name that the compiler makes of a file's or a folder's name."""
    return re.sub(r"\W|^(?=\d)", "_", name)


def imports_files(path: str, sources: Mapping[str, object]) -> Iterator[str]:
    """The files whose directives also apply to a Razor file, nearest first."""
    if name := _IMPORTS.get(posixpath.splitext(path)[1].lower()):
        yield from (found for folder in folders_above(path) if (found := posixpath.join(folder, name)) in sources)


def with_namespaces(sources: Mapping[str, Packed], manifests: Mapping[str, Any]) -> dict[str, Packed]:
    """The facts of the Razor files among a program's sources, each in the namespace that the compiler gives it."""
    razor = {path: packed.unpack() for path, packed in sources.items() if is_razor(path)}
    lowered = {path.lower(): manifest for path, manifest in sorted(manifests.items())}
    roots = {
        posixpath.dirname(path): Evaluation(path, lowered).properties.get("rootnamespace", "")
        or posixpath.basename(path)[: -len(".csproj")]
        for path in sorted(manifests, reverse=True)
        if path.lower().endswith(".csproj")
    }
    for path, facts in razor.items():
        namespace = facts.manifest["namespace"] or _of_code_behind(path, sources) or _by_folder(path, razor, roots)
        for definition in facts.definitions:
            definition.name = namespace if definition.name == UNPLACED else definition.name
            definition.namespace = namespace if definition.namespace == UNPLACED else definition.namespace
        facts.expressions = list(facts.expressions)
    return {path: Packed.of(facts) for path, facts in razor.items()}


def _of_code_behind(path: str, sources: Mapping[str, Packed]) -> str:
    behind, name = sources.get(f"{path}.cs"), posixpath.basename(path).partition(".")[0]
    parts = (one for one in (behind.definitions() if behind else ()) if one.flags & Flag.PARTIAL and one.name == name)
    return next((part.namespace for part in parts), "")


def _by_folder(path: str, razor: Mapping[str, Facts], roots: Mapping[str, str]) -> str:
    """The namespace of the nearest imports file or project that has one, and then the folders below that."""
    declared = {posixpath.dirname(found): razor[found].manifest["namespace"] for found in imports_files(path, razor)}
    start = next((folder for folder in folders_above(path) if declared.get(folder) or folder in roots), "")
    words = [
        *(declared.get(start) or roots.get(start, "")).split("."),
        *posixpath.dirname(path)[len(start) :].split("/"),
    ]
    return ".".join(identifier(word) for word in words if word)
