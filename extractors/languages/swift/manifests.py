"""Reads the targets of a `Package.swift`, which is never run, and notes where an Xcode project is."""

import re

_COMMENT = re.compile(r'("(?>[^"\\\n]|\\.)*+")|//[^\n]*+|/\*(?>[^*]|\*(?!/))*+(?:\*/)?')
_TOKEN = re.compile(r'\.(\w++)\s*+\(|[()\[\]]|\b(name|path)\s*+:\s*+"([^"\n]*+)"|"(?>[^"\\\n]|\\.)*+"')
_FOLDERS = {"target": "Sources", "executableTarget": "Sources", "macro": "Sources", "testTarget": "Tests"}
_FOLDERS["plugin"] = "Plugins"
_OTHER_SOURCE_FOLDERS = ("Source", "src", "srcs")


def read_manifest(name: str, text: str) -> dict[str, list[str]] | None:
    """The folders in which each target's sources may be, by the target's name. An Xcode project gives none."""
    if not name.endswith(".swift"):
        return {}
    if "PackageDescription" not in text:  # a source file of that name
        return None
    targets: dict[str, list[str]] = {}
    opened: list[dict[str, str]] = []
    declaring = 0  # how many of the open calls are targets; one inside another only names a dependency
    for token in _TOKEN.finditer(_COMMENT.sub(r"\1", text)):
        if token[1] or token[0] in "([":
            opened.append({"call": token[1] or ""})
            declaring += token[1] in _FOLDERS
        elif token[2] and opened:
            opened[-1][token[2]] = token[3]
        elif token[0] in ")]" and opened and (found := opened.pop())["call"] in _FOLDERS:
            declaring -= 1
            if not declaring and "name" in found:
                usual = [f"{folder}/{found['name']}" for folder in (_FOLDERS[found["call"]], *_OTHER_SOURCE_FOLDERS)]
                targets[found["name"]] = [found["path"]] if "path" in found else usual
    return targets
