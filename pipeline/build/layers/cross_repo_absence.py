"""Decides whether a provider really lacks a name, or whether the lookup only could not follow it.

A name is missing only where the build shows everything that its module or type has. Each rule here names a way in which
code can offer a name without a definition that codelake has read.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

import polars as pl

from extractors.facts import CLASS_KINDS
from extractors.registry import OUTLINE_TIER
from extractors.traversal import reachable
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan

# The members that a type has without declaring them, as do the types of the standard library that it may extend.
_IMPLICIT_MEMBERS = {
    "python": r"__\w+__|mro",
    "typescript": "constructor|prototype|name|length|call|apply|bind|toString|toLocaleString|valueOf|hasOwnProperty",
    "java": "toString|equals|hashCode|getClass|clone|notify(All)?|wait|class|this|super|length",
    "csharp": "ToString|Equals|GetHashCode|GetType|ReferenceEquals",
    "rust": r"(try_)?(from|into)|borrow(_mut)?|type_id|clone(_from)?|to_owned|default|fmt|hash|eq|ne|(partial_)?cmp"
    r"|[lg][te]|min|max|clamp|(de)?serialize",
}
_ENUM_MEMBERS = frozenset({"values", "valueOf", "name", "ordinal", "compareTo", "getDeclaringClass"})
# Bases and decorators of libraries that add no other members.
_PLAIN = re.compile(
    r"(builtins\.)?object|abc\.ABC|typing(_extensions)?\.(Generic|Protocol|final|runtime_checkable)|dataclasses\.dataclass"
    r"|java\.io\.Serializable|java\.lang\.(Object|Cloneable|Deprecated|SuppressWarnings|FunctionalInterface)"
    r"|derive|([\w:.]+[:.])?(Debug|Clone|Copy|Default|Hash|(Partial)?(Eq|Ord)|Serialize|Deserialize)"
)
_CATCH_ALL = ("__getattr__", "__getattribute__", "__new__", "method_missing", "__call", "__callStatic", "__get")
# Languages whose nodes do not show all names: the compiler writes more, or any library may extend a type.
_OPEN = OUTLINE_TIER | {"kotlin", "swift"}
_DEFINES_NAMES = r"^(builtins\.(globals|locals|vars|setattr|exec)|sys\.modules|pkg_resources\.declare_namespace)\b"
_COMPUTED_BASE = re.compile(r"\bmetaclass\b|\bextends [\w.]+\(|^class \w+\(.*\(")
# A compiler makes classes of these in any package.
_SCHEMAS = (".proto", ".thrift", ".avsc", ".xsd", ".wsdl", ".g4", ".resx")
_COMMON_JS = (".js", ".cjs", ".cts", ".d.ts")
_BUILT = re.compile(r"/(dist|build|lib|es|esm|cjs|umd)/|\.(s?css|less|json|wasm|svg|png)$")


class Absence:
    """What one build shows of the modules and types in which a lookup has failed."""

    def __init__(self, lake: Lake, repo: str, build: str) -> None:
        nodes = scan(lake, "nodes", repo, build).select("node_hash", "name", "symbol", "kind", "path", "signature")
        self._nodes = {row["node_hash"]: row for row in nodes.collect().iter_rows(named=True)}
        self._macros = {node["name"] for node in self._nodes.values() if node["kind"] == "macro"}
        files = scan(lake, "files", repo, build).select("path", "language", "status").collect().rows()
        self._paths = [path for path, _, _ in files]
        self._unread = {path: language for path, language, status in files if status != "indexed" or language in _OPEN}
        self._entries = {entry for path in self._paths for entry in _entries(path)}
        self._stems = {stem for _, stem in self._entries}
        self._has_schemas = any(path.endswith(_SCHEMAS) for path in self._paths)

        self._held: dict[str, set[str]] = defaultdict(set)
        self._holders: dict[str, str] = {}
        self._bases: dict[str, list[str]] = defaultdict(list)
        self._subtypes: dict[str, list[str]] = defaultdict(list)
        self._open_types: set[str] = set()
        edges = scan(lake, "edges", repo, build).select("source_hash", "target_hash", "edge_type", "path")
        structure = edges.filter(
            pl.col("edge_type").is_in(["contains", "member_of", "extends", "implements", "decorates"])
        )
        for source, target, edge_type, _ in structure.collect().iter_rows():
            self._add(source, target, edge_type)

        unresolved = scan(lake, "unresolved", repo, build).select("source_hash", "edge_type", "path")
        unknown_bases = unresolved.filter(pl.col("edge_type").is_in(["extends", "implements", "decorates"]))
        self._open_types.update(unknown_bases.collect()["source_hash"])
        self._open_files = set(self._unread)
        for source, symbol in _uses_of(_DEFINES_NAMES, nodes, edges):
            node = self._nodes[source]
            if node["kind"] == "file" or symbol.startswith("builtins.globals"):
                self._open_files.add(node["path"])
            elif source in self._holders and symbol.startswith(("builtins.setattr", "builtins.vars")):
                self._open_types.add(self._holders[source])
        # In Rust such a call is a macro, which may define items. In JavaScript it may add to `module.exports`.
        top_level = (
            pl.concat([edges.drop("target_hash"), unresolved])
            .filter(pl.col("edge_type") == "calls", pl.col("path").str.contains(r"\.(rs|c?js)$"))
            .join(
                nodes.filter(pl.col("kind").is_in(["file", "module"])),
                left_on="source_hash",
                right_on="node_hash",
                how="semi",
            )
        )
        self._open_files.update(top_level.collect()["path"])

    def _add(self, source: str, target: str, edge_type: str) -> None:
        if edge_type == "contains":
            self._held[source].add(self._nodes[target]["name"])
        elif edge_type == "member_of":
            self._held[target].add(self._nodes[source]["name"])
            self._holders[source] = target
        elif edge_type == "decorates":
            if not self._is_plain(source):
                self._open_types.add(target)
        elif not self._is_plain(target):
            self._bases[source].append(target)
            self._subtypes[target].append(source)

    def _is_plain(self, node: str) -> bool:
        return self._nodes[node]["kind"] == "external" and bool(_PLAIN.fullmatch(self._nodes[node]["symbol"]))

    def module_lacks(self, language: str, listed: Mapping[str, str], name: str, is_last: bool) -> bool:
        """`listed` has the module's rows of `exports`, as nodes by name. The name is not among them."""
        names = {one.removesuffix("?") for one in listed}
        if "." not in names or not names.isdisjoint((name, "__getattr__", "__path__")):
            return False
        module = self._nodes[listed["."]]
        if module["kind"] == "package":
            paths = {self._nodes[node]["path"] for one, node in listed.items() if not one.endswith("()")}
            return self._package_lacks(language, {posixpath.dirname(path) for path in paths if path}, name, is_last)
        path = module["path"]
        if path in self._open_files or name in self._macros:
            return False
        if language == "typescript":  # after `module.exports = x` or `export = x`, the module has the members of `x`
            is_value = "default" in names and (path.endswith(_COMMON_JS) or names == {".", "default"})
            return not is_value and name != "default"
        if language == "python" and posixpath.basename(path).startswith("__init__."):
            # A submodule may be compiled, be a folder, or be made by the build, as `_version` is.
            return not name.startswith("_") and (posixpath.dirname(path), name) not in self._entries
        return not name.startswith("__")

    def _package_lacks(self, language: str, folders: set[str], name: str, is_last: bool) -> bool:
        if not folders or language == "swift" or any(self._has_unread(folder, language) for folder in folders):
            return False
        if language == "go":
            return True
        # Any library may add a package or namespace below this one.
        is_type = name[:1].isupper() if language == "java" else is_last
        return is_type and not self._has_schemas and name not in self._stems

    def _has_unread(self, folder: str, language: str) -> bool:
        """Whether source code of a package was not read in full. Kotlin and Scala keep theirs in a parallel folder."""
        package = re.split("/(?:java|kotlin)/", folder)[-1]
        return any(
            posixpath.dirname(path) == folder or (language == "java" and posixpath.dirname(path).endswith(package))
            for path, written_in in self._unread.items()
            if written_in in (language, "kotlin", "scala", "groovy") and "src/test/" not in path
        )

    def type_lacks(self, language: str, owner: str, name: str) -> bool:
        """Whether neither a type, nor its ancestors, nor a subtype that a value of it may be, can have a member."""
        kind, signature = self._nodes[owner]["kind"], self._nodes[owner]["signature"] or ""
        if re.fullmatch(_IMPLICIT_MEMBERS.get(language, ""), name) or (kind == "enum" and name in _ENUM_MEMBERS):
            return False
        if language == "csharp" and "static" not in signature.split():  # any library may have an extension method
            return False
        lineage = reachable([owner], self._bases.__getitem__)
        family = reachable(reachable([owner], self._subtypes.__getitem__), self._bases.__getitem__)
        names = {held for one in family for held in self._held[one]}
        is_held = name in names or (language == "php" and name.lower() in map(str.lower, names))
        return not is_held and all(self._is_closed(language, one) for one in lineage)

    def _is_closed(self, language: str, owner: str) -> bool:
        node = self._nodes[owner]
        return (
            node["kind"] in CLASS_KINDS
            and owner not in self._open_types
            and node["path"] not in self._open_files
            and self._held[owner].isdisjoint(_CATCH_ALL)
            and not _COMPUTED_BASE.search(node["signature"] or "")
            and not (language in ("go", "csharp") and self._has_unread(posixpath.dirname(node["path"]), language))
        )

    def lacks_path(self, language: str, subpath: str) -> bool:
        """Whether no file or folder could be the module that an import such as `corp/billing/tax` names."""
        is_built = language == "typescript" and _BUILT.search(subpath)
        return not is_built and posixpath.basename(subpath).partition(".")[0] not in self._stems


def _uses_of(pattern: str, nodes: pl.LazyFrame, edges: pl.LazyFrame) -> list[tuple[str, str]]:
    """Each node that uses an external name which matches, with that name."""
    wanted = nodes.filter(pl.col("kind") == "external", pl.col("symbol").str.contains(pattern))
    uses = edges.filter(pl.col("edge_type") != "imports").join(wanted, left_on="target_hash", right_on="node_hash")
    return uses.select("source_hash", "symbol").collect().rows()


def _entries(path: str) -> list[tuple[str, str]]:
    """The file and each folder above it, as the folder that holds it and its name without a suffix."""
    parts = path.rstrip("/").split("/")
    return [("/".join(parts[:depth]), part.partition(".")[0]) for depth, part in enumerate(parts)]
