"""Compares the two builds of a change: the files that were edited, and the nodes that only one of them has."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from extractors.registry import program_of
from pipeline.lake.reading import scan
from pipeline.lake.statements import statement
from pipeline.query.changes.edit import Edit
from pipeline.query.changes.touching import module_names
from pipeline.query.changes.version import Version
from pipeline.query.source_text import IndexedFiles
from pipeline.query.symbols import Seed
from pipeline.review.links import Side

_UNNESTED = ("file", "package", "route", "page")  # a dot in their symbols does not separate a member from its owner
_READ = ("indexed", "partial")


class Node(NamedTuple):
    node_hash: str
    node_id: int
    name: str
    symbol: str
    qualified_name: str
    kind: str
    language: str | None
    path: str
    start_line: int
    end_line: int
    is_test: bool
    signature: str | None
    body_hash: str | None

    @property
    def program(self) -> str | None:
        """The language of the program that it is a part of."""
        return self.language and program_of(self.language)

    @property
    def bare_symbol(self) -> str:
        """Without the suffix that tells overloads apart."""
        return self.symbol if self.kind in _UNNESTED else self.symbol.partition("(")[0]

    @property
    def owner(self) -> str:
        """The symbol of the definition around it; empty at the top level."""
        return "" if self.kind in _UNNESTED else self.bare_symbol.rpartition(".")[0]


def query(side: Side, name: str, **values: Any) -> list[dict[str, Any]]:
    """Runs `sql/review/<name>.sql` on one side. `$repo` is the reviewed repository."""
    sql = statement(f"review/{name}")
    return side.connection.query(sql, values | ({"repo": side.ref.repo} if "$repo" in sql else {})).records()


def table(side: Side, name: str) -> pl.LazyFrame:
    return scan(side.connection.lake, name, side.ref.repo, side.ref.build)


def nodes_where(side: Side, condition: pl.Expr) -> list[Node]:
    """The nodes that have a place. A package has none, and gets its name as its path."""
    path = pl.coalesce("path", pl.when(kind="package").then("symbol"))
    placed = table(side, "nodes").with_columns(path, pl.col("start_line", "end_line").fill_null(1))
    found = placed.filter(pl.col("path").is_not_null(), condition).select(Node._fields)
    return list(map(Node._make, found.sort("path", "start_line", "symbol", "kind").collect().iter_rows()))


def seeds_of(side: Side, nodes: Iterable[Node]) -> set[Seed]:
    return {Seed(side.ref.repo, node.node_id) for node in nodes}


@dataclass(frozen=True)
class Comparison:
    base: Side
    head: Side
    base_files: IndexedFiles
    head_files: IndexedFiles
    changed: list[str]  # the paths that git lists

    @property
    def repo(self) -> str:
        return self.head.ref.repo

    @cached_property
    def files(self) -> pl.DataFrame:
        """Each listed file with its columns in the head, and those in the base with the suffix `_base`."""
        base, head = table(self.base, "files"), table(self.head, "files")
        both = head.join(base, on="path", how="full", coalesce=True, suffix="_base")
        # A file that git does not list was neither added nor deleted, but is in a folder that one side ignores.
        is_unlisted = ~pl.col("path").is_in(self.changed) & ~pl.col("path").str.ends_with("/")
        ignored = pl.when(is_unlisted).then(pl.lit("skipped"))
        return both.with_columns(pl.col("status", "status_base").fill_null(ignored)).sort("path").collect()

    @cached_property
    def edits(self) -> dict[str, Edit]:
        """The changed files that were read on every side that has them."""
        is_read = pl.all_horizontal(pl.col("status", "status_base").is_in(_READ).fill_null(value=True))
        changed = self.files.filter(pl.col("content_hash").ne_missing(pl.col("content_hash_base")), is_read)
        return {path: Edit.between(*self.versions(path)) for path in changed["path"]}

    @cached_property
    def unchanged(self) -> set[str]:
        return set(self.files.filter(pl.col("content_hash") == pl.col("content_hash_base"))["path"])

    @cached_property
    def module_names(self) -> set[str]:
        return module_names(self.head.connection, self.repo)

    def versions(self, path: str) -> tuple[Version, Version]:
        return self.version(self.base_files, path), self.version(self.head_files, path)

    @staticmethod
    def version(files: IndexedFiles, path: str) -> Version:
        return Version(path, files.lines(path) or [], files.languages.get(path))

    @cached_property
    def newly_partial(self) -> set[str]:
        """The files that gained a syntax error, and so may only seem to lack a definition."""
        return set(self.files.filter(pl.col("status_base").ne_missing("partial"), status="partial")["path"])

    @cached_property
    def removed(self) -> list[Node]:
        """The nodes that only the base has. A file that can no longer be read has not lost its definitions."""
        unread = self.files.filter(~pl.col("status").is_in(_READ))["path"]
        return nodes_where(self.base, self._is_missing_from(self.head) & ~pl.col("path").is_in(unread.implode()))

    @cached_property
    def added(self) -> list[Node]:
        return nodes_where(self.head, self._is_missing_from(self.base))

    @cached_property
    def kept(self) -> list[tuple[Node, Node]]:
        """Both versions of each node of an edited file that both sides have."""
        is_edited = pl.col("path").is_in(list(self.edits))
        before = {node.node_hash: node for node in nodes_where(self.base, is_edited)}
        return [
            (before[node.node_hash], node) for node in nodes_where(self.head, is_edited) if node.node_hash in before
        ]

    @staticmethod
    def _is_missing_from(side: Side) -> pl.Expr:
        return ~pl.col("node_hash").is_in(table(side, "nodes").select("node_hash").collect().to_series().implode())
