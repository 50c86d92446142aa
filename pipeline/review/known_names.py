"""What the two sides of a change define and mention, for judging whether a name may still mean something."""

import re
from collections.abc import Mapping
from functools import cached_property

import polars as pl

from extractors.registry import program_of
from pipeline.review.comparison import Comparison, Node, nodes_where, query, table
from pipeline.review.links import Side

_WORD = re.compile(r"[\w$-]+")
_OVERRIDE = re.compile(r"@Override\b|\boverride\b")
_HEAD_LINES = 5
_LEADING_PARAMETERS = re.compile(r" (?:/\{[^/]*\})+(?=/)")

Names = set[tuple[str | None, str]]  # each with the language of its program


class KnownNames:
    def __init__(self, comparison: Comparison, successors: Mapping[Node, Node]) -> None:
        self._comparison = comparison
        self._renamed = {(before.path, before.symbol): after.symbol for before, after in successors.items()}

    def is_defined(self, node: Node) -> bool:
        """Whether anything in the head has the node's name."""
        return (node.program, node.name) in self._head_names

    def is_library_name(self, node: Node, name: str) -> bool:
        """Whether the base already used a library's or a global name like this."""
        return (node.program, name) in self._base_externals

    def has_symbol(self, node: Node) -> bool:
        return (node.program, node.symbol) in self._head_symbols

    def owner_now(self, node: Node) -> str | None:
        """The symbol that a member's type has in the head, unless the type is gone too."""
        owner = self._renamed.get((node.path, node.owner), node.owner)
        return owner if (node.program, owner) in self._head_symbols else None

    def is_marked_override(self, node: Node) -> bool:
        edit = self._comparison.edits.get(node.path)
        head = edit.old.lines[node.start_line - 1 : node.end_line][:_HEAD_LINES] if edit else []
        return any(map(_OVERRIDE.search, head))

    def may_remain(self, node: Node) -> bool:
        """Whether the head may have the node in a form that the graph does not show."""
        if node.kind == "route":  # its prefix may now be computed
            return _LEADING_PARAMETERS.sub(" ", node.symbol) in self._routes_behind_parameters
        if node.path in self._comparison.newly_partial:
            return True
        edit = self._comparison.edits.get(node.path)
        if edit is None or node.language not in ("python", "ruby") or not node.owner:
            return False
        # A macro may define it, as `delegate :total` does.
        added = "\n".join(edit.new.lines[line - 1] for hunk in edit.hunks for line in hunk.new)
        quote = r"(?<![\w:]):" if node.language == "ruby" else r"setattr\(.*['\"]"
        return re.search(rf"{quote}{re.escape(node.name)}(?![\w?!])", added) is not None

    def is_new_dependency(self, external: str) -> bool:
        return not self.new_in_manifests.isdisjoint(_WORD.findall(external.lower())[:1])

    @cached_property
    def withdrawn(self) -> list[Node]:
        """The base's nodes with a name that some file no longer offers to importers."""
        names = {name for edit in self._comparison.edits.values() for name in edit.withdrawn}
        return nodes_where(self._comparison.base, pl.col("symbol").is_in(names))

    @cached_property
    def built_on_library(self) -> set[str]:
        return {row["symbol"] for row in query(self._comparison.head, "built_on_library")}

    @cached_property
    def redeclared(self) -> set[tuple[str, str]]:
        """The path and symbol of each definition whose head was edited, or that became another kind."""
        edited = [old for old, new in self._comparison.kept if old.signature != new.signature]
        replaced = [old for old in self._comparison.removed if (old.path, old.symbol) not in self._renamed]
        return {(old.path, old.symbol) for old in edited + replaced}

    @cached_property
    def new_in_manifests(self) -> set[str]:
        """The words that the change adds to the files that declare dependencies."""
        found: set[str] = set()
        for edit in self._comparison.edits.values():
            if edit.new.is_manifest:
                old, new = (set(_WORD.findall("\n".join(side.lines).lower())) for side in (edit.old, edit.new))
                found |= {word.replace("-", "_") for word in new - old} | (new - old)
        return found

    @cached_property
    def _routes_behind_parameters(self) -> set[str]:
        added = (node.symbol for node in self._comparison.added if node.kind == "route")
        return {_LEADING_PARAMETERS.sub(" ", symbol) for symbol in added if _LEADING_PARAMETERS.search(symbol)}

    @cached_property
    def _head_names(self) -> Names:
        return _names(self._comparison.head, "name")

    @cached_property
    def _head_symbols(self) -> Names:
        return _names(self._comparison.head, "symbol")

    @cached_property
    def _base_externals(self) -> Names:
        return _names(self._comparison.base, "name", external=True)


def _names(side: Side, column: str, *, external: bool = False) -> Names:
    nodes = table(side, "nodes").filter((pl.col("kind") == "external") == external)
    names = nodes.select("language", column).unique().collect()
    return {(language and program_of(language), name) for language, name in names.iter_rows()}
