"""`package.json` and `tsconfig.json` in; the few settings that name modules out."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from extractors.json_text import json_value

_MAX_NESTING = 200
_ENTRY_KEYS = ("source", "module", "main", "types", "typings")


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """Patterns map to their targets in order of preference; a setting of the wrong type counts as absent."""
    data = json_value(text, _MAX_NESTING) if text.strip() else {}
    if not isinstance(data, dict):
        raise ValueError("expected a JSON object")
    if name == "package.json":
        exports = data.get("exports")
        by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        return {
            "name": _text(data.get("name")),
            "entries": list(_targets([data.get(key) for key in _ENTRY_KEYS])),
            "exports": _patterns(exports if by_subpath else {".": exports} if exports else {}),
            "dependencies": [*_patterns(data.get("dependencies")), *_patterns(data.get("devDependencies"))],
            "peers": list(_patterns(data.get("peerDependencies"))),
            "imports": _patterns(data.get("imports")),
        }
    options = data.get("compilerOptions")
    options = options if isinstance(options, dict) else {}
    references = data.get("references")
    return {
        "extends": list(_targets(data.get("extends"))),
        "references": list(_targets(references)) if isinstance(references, list) else [],
        "paths": _patterns(options["paths"]) if "paths" in options else None,
        **{key: _text(options.get(key)) for key in ("baseUrl", "outDir", "rootDir")},
    }


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _patterns(value: Any) -> dict[str, list[str]]:
    return {key: list(_targets(targets)) for key, targets in value.items()} if isinstance(value, dict) else {}


def _targets(value: Any) -> Iterator[str]:
    """Every path under any condition."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _targets(item)


def expand(patterns: Mapping[str, list[str]], specifier: str) -> list[str]:
    """The targets of the exact pattern, or else of the one with the longest text before its `*`."""
    if specifier in patterns:
        return patterns[specifier]
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        before, star, after = pattern.partition("*")
        rest = specifier[len(before) :]
        if star and specifier.startswith(before) and rest.endswith(after):
            return [target.replace("*", rest.removesuffix(after)) for target in patterns[pattern]]
    return []


def joined(folder: str, *paths: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, *(path.replace("\\", "/") for path in paths)))
    return "" if path == "." else path
