"""Reads `compile_commands.json`, which says with which include folders each file is compiled."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from extractors.json_text import json_value
from extractors.paths import below, joined

_ARGUMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""")
_MAX_DEPTH = 20
_INCLUDE_OPTION = re.compile(r"(?:-I|-isystem|-iquote|-idirafter|/I)(.*)")


def read_manifest(name: str, text: str) -> dict[str, list[str]]:
    """The include folders of each file. Both are as on the machine that wrote the list."""
    entries = json_value(text, _MAX_DEPTH)
    if not isinstance(entries, list):
        raise ValueError("not a list of commands")
    found: dict[str, list[str]] = {}
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("file"), str):
            folder = str(entry.get("directory", "")).replace("\\", "/")
            found.setdefault(joined(folder, entry["file"]), [joined(folder, one) for one in _include_folders(entry)])
    return found


def _include_folders(entry: dict[str, Any]) -> Iterator[str]:
    listed = entry.get("arguments")
    if not isinstance(listed, list):
        listed = [re.sub("[\"']", "", one) for one in _ARGUMENT.findall(str(entry.get("command", "")))]
    for argument, following in zip(listed, [*listed[1:], ""], strict=False):
        if option := _INCLUDE_OPTION.fullmatch(str(argument)):
            yield option[1] or str(following)


def include_folders(manifests: Mapping[str, Any], sources: Collection[str]) -> dict[str, list[str]]:
    """For each compiled file of the repository, its include folders in the repository."""
    found: dict[str, list[str]] = {}
    for manifest, commands in sorted(manifests.items()):
        home = posixpath.dirname(manifest)
        roots = Counter(root for path in commands if (root := _root(path, sources)) is not None)
        root = roots.most_common(1)[0][0] if roots else ""
        for path, folders in commands.items():
            placed = [_placed(one, root, home, sources, path) for one in (path, *folders)]
            if placed[0] in sources and placed[0] is not None:
                found.setdefault(placed[0], [folder for folder in placed[1:] if folder is not None])
    return found


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:2] == ":"


def _root(path: str, sources: Collection[str]) -> str | None:
    """Where the repository was checked out, judging by one absolute path."""
    cuts = (at for at, character in enumerate(path) if character == "/" and path[at + 1 :] in sources)
    return next((path[:at] for at in cuts), None) if _is_absolute(path) else None


def _placed(path: str, root: str, home: str, sources: Collection[str], compiled: str) -> str | None:
    """A path from the repository's root. A relative one starts at the list's own folder, or else at the root."""
    if _is_absolute(path):
        return below(root, path) if root else None
    return joined(home, path) if joined(home, compiled) in sources else path
