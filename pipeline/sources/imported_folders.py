"""Tells whether the repository's own code imports from a folder that is named like dependencies or build output.

This runs before any file is parsed, so it reads lines of text. Only an import that spells the folder's name counts:
Go's `vendor/example.test/lib` is imported as `example.test/lib`, and stays third-party.
"""

import posixpath
import re
from collections.abc import Iterable

from pipeline.sources.folders import OUTPUT_NAMES, VENDOR_NAMES
from pipeline.sources.tree import Tree

_NAMES = "|".join((*VENDOR_NAMES, *OUTPUT_NAMES))
_ANY_NAME = re.compile(f"{_NAMES}|\0".encode(), re.IGNORECASE)  # NULs, as the names may be in UTF-16
_MAX_LINE = 500
_NAME = re.compile(rf"(?<![\w-])(?:{_NAMES})(?![\w-])", re.IGNORECASE)
# An import, a line of Go's block of imports, a dependency on a folder in go.mod, Cargo.toml or package.json.
_IMPORT_LINE = re.compile(
    r"^\s*(?:(?:pub\S* |global )?(?:import|from|use|using|mod)\b|(?:[\w.]+ )?\"[\w./-]+\"\s*(?://|$))"
    r"|^\s*(?:replace .*|.*=> )?\./"
    r"|\bfrom\s*[\"']|\b(?:require(?:_relative)?|import)\s*\(?\s*[\"']|\bpath\s*=\s*\"|\"(?:file|link):"
)
_PYTHON_FROM = re.compile(r"^[ \t]*from[ \t]+(\S+)[ \t]+import[ \t]*(\([^()]*\)|.*)", re.MULTILINE)
_ALIAS_TARGET = re.compile(r"\"[^\"\n]+/\*\"\s*:\s*\[\s*\"([\w./-]+)/\*\"")  # in a tsconfig's `paths`
_PYTHON_COMMENT = re.compile(r"#.*")
_PATH = re.compile(r"[\w@~./:-]+")
_SEPARATOR = re.compile(r"[./:]+")
_FOLDER_MODULES = frozenset({"mod", "index", "__init__"})
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


def suspect_imports(data: bytes) -> list[str]:
    """The module paths that a file imports and that contain a name such as `vendor` or `build`."""
    from extractors.text import NotSourceError, decode

    try:
        text = decode(data) if _ANY_NAME.search(data) else ""
    except NotSourceError:
        return []
    found = {f"./{target}" for target in _ALIAS_TARGET.findall(text)}
    for module, names in _PYTHON_FROM.findall(text):
        found |= {f"{module}.{name}" for name in re.findall(r"\w+", _PYTHON_COMMENT.sub("", names))}
    for line in text.split("\n"):
        if len(line) <= _MAX_LINE and _NAME.search(line) and _IMPORT_LINE.search(line):
            found |= {path.removeprefix("file:").removeprefix("link:") for path in _PATH.findall(line)}
    return sorted(filter(_NAME.search, found))


def is_imported(tree: Tree, folder: str, imports: Iterable[tuple[str, str]]) -> bool:
    """Whether any import leads into the folder. `imports` are pairs of a file and one of its `suspect_imports`."""
    try:
        names = [name.lower() for name, _ in tree.entries(folder)]
    except OSError:
        return False
    own_name, members = posixpath.basename(folder), {_SEPARATOR.split(name)[0] for name in names}
    for importer, path in imports:
        if path.startswith(("./", "../")):
            if f"{posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))}/".startswith(f"{folder}/"):
                return True
            continue
        parts = _SEPARATOR.split(path.lower())
        if importer.endswith(_SCRIPTS) and not path.startswith(("@/", "~/", f"{own_name}/", "src/")):
            continue  # `library/dist/index` is inside another package
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            if part == own_name and (following in members if following else _is_module(importer, path, folder, names)):
                return True
    return False


def _is_module(importer: str, path: str, folder: str, names: list[str]) -> bool:
    """Whether an import that ends with the folder's name can mean the folder itself."""
    suffix = posixpath.splitext(importer)[1].lower()
    stems = {posixpath.splitext(name)[0] for name in names if name.endswith(suffix)}
    if suffix in (".go", ".java", ".cs"):  # where a folder is a package by itself
        return bool(stems) and path.lower() != posixpath.basename(folder) and path != "go/build"
    return not _FOLDER_MODULES.isdisjoint(stems)
