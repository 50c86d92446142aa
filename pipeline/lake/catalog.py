"""Generates the SQL that defines a lake's views and macros, both for `catalog.sql` and for our own connections.

A table's view, and the view of its history, are generated from the registry. The other views and the macros are the
files in `sql/views` and `sql/macros`, each named after the one object that it defines. Those files may use these
placeholders:

- `$visible('table')`: the table's published parts, without the other tables that share its view.
- `$timeline('table')`: its rows on all days, with `valid_from` and `valid_to`; see `HistorySql.timeline`.
- `$past_refs` and `$past_events`: the refs of the days and commits, and the stored edge events.
- `$files('glob')`: the lake's files that match. The first `*` is the repository.
- `$sources`: each source's settings, current ref and last failure; see `sources_sql`.
- `$rules`: the rules of codelake.toml, with what their stored results must be made from; see `rules_sql`.
- `$edge_weights`: the rows of `EDGE_WEIGHTS`.
- `$lake_is_here`: true, or an error if a saved `catalog.sql` is used from another folder, where `$files` would
  silently match nothing.
"""

import glob
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from pipeline.lake import layout
from pipeline.lake.config import StoredConfig
from pipeline.lake.history import CHAINED, Head, read_heads
from pipeline.lake.history_sql import HistorySql
from pipeline.lake.lake import FORMAT_VERSION, Lake
from pipeline.lake.parquet_sql import ParquetSql, names_of, no_rows, quote
from pipeline.lake.parts import predates
from pipeline.lake.past.tables import VALIDITY, past_table
from pipeline.lake.reading import shared_log_file, table_file
from pipeline.lake.records import Layer, Ref
from pipeline.lake.refs import current_refs, read_layers, repositories
from pipeline.lake.rules_sql import rules_sql
from pipeline.lake.schema import TABLES, registry_key
from pipeline.lake.schema.commit_log import COMMIT_LOG
from pipeline.lake.sources_sql import sources_sql
from pipeline.lake.table import BUILD, Column, Table
from pipeline.vocabulary import EDGE_WEIGHTS

SQL_FOLDER = Path(__file__).parents[2] / "sql"
REPO_COMMENT = "The repository's name in this lake."
IN_MEMORY = "in_memory_"
HISTORY = "_history"  # ends the name of the view of a table's past

_LAST_LINE_OF_0_1_0 = b"RESET VARIABLE history_repo;\n"
_WEIGHTS = ", ".join(map(repr, EDGE_WEIGHTS.items()))
_LAKE_IS_HERE = (
    "EXISTS (FROM read_csv('./format', auto_detect = false, header = false, columns = {version: 'VARCHAR'}))"
)
_WORD = re.compile(r"\w+")
_PROSE = re.compile(r"'[^']*'|--.*|^COMMENT ON [^']*", re.MULTILINE)
_CALLED = re.compile(r'\b(\w+)"?\s*(?:\(|--|/\*)')
_PLACEHOLDER = re.compile(r"\$(\w+)(?:\('([^']*)'\))?")


@cache
def _sql_files() -> dict[str, Path]:
    return {file.stem: file for kind in ("views", "macros") for file in sorted((SQL_FOLDER / kind).glob("*.sql"))}


@cache
def _macro_names() -> set[str]:
    return {name for name, file in _sql_files().items() if file.parent.name == "macros"}


@cache
def _needs(name: str) -> list[str]:
    """The words of a file that may name other views or macros. Its placeholders stand for files, and so name none."""
    return mentioned(_PROSE.sub("", _sql_files()[name].read_text(encoding="utf-8").replace("$", "placeholder_")))


def _history_views() -> dict[str, Table]:
    return {table.name + HISTORY: table for table in TABLES.values() if table.has_history}


@dataclass(frozen=True)
class Catalog:
    lake: Lake
    refs: list[Ref]
    layers: list[Layer]
    parquet: ParquetSql
    is_current: bool  # else the refs may name builds that have to be restored
    history_of: str | None = None  # the one repository that the views of the past show
    in_memory: frozenset[str] = frozenset()  # tables whose rows come from the relation `IN_MEMORY + name`

    @classmethod
    def of(cls, lake: Lake, refs: list[Ref] | None = None, *, parquet: ParquetSql | None = None) -> "Catalog":
        shown = current_refs(lake) if refs is None else refs
        layers = [layer for layer in read_layers(lake) if layer.outlives_members or not layer.is_outdated(shown)]
        parquet = parquet or ParquetSql(glob.escape(lake.sql_address("")), is_portable=False)
        return cls(lake, shown, layers, parquet, refs is None, refs[0].repo if refs and len(refs) == 1 else None)

    @staticmethod
    def names() -> list[str]:
        return list(dict.fromkeys([*(table.view for table in TABLES.values()), *_history_views(), *_sql_files()]))

    def statements(self, names: Iterable[str], done: set[str]) -> Iterator[tuple[str, str]]:
        """Yield (name, SQL) for each name that the catalog has and `done` lacks, with its dependencies first."""
        for name in names:
            if name in done:
                continue
            if name in _sql_files():
                done.add(name)
                text = self.expand(_sql_files()[name].read_text(encoding="utf-8"))
                yield from self.statements(_needs(name), done)
                yield name, text
            elif name in TABLES and TABLES[name].view == name:
                done.add(name)
                yield name, self._table_view(TABLES[name])
            elif name.endswith(HISTORY) and name in _history_views():
                done.add(name)
                yield name, self._history_view(_history_views()[name])

    def expand(self, sql: str) -> str:
        """Fill in the placeholders of our own SQL. Any other `$name` stays, as a parameter."""
        return _PLACEHOLDER.sub(self._filled, sql)

    def parts(self, table: Table) -> list[tuple[str, str]]:
        """The (repository, id) of each visible part of a table."""
        if table.scope == BUILD:
            return [(ref.repo, ref.build) for ref in self.refs]
        with_refs = [(ref.repo, part) for ref in self.refs for part in ref.layers.get(table.scope, ())]
        return with_refs + [part for layer in self.layers if layer.scope == table.scope for part in layer.parts.items()]

    @cached_property
    def history(self) -> HistorySql:
        """The histories as they were when they were first needed."""
        found = read_heads(self.lake, [self.history_of] if self.history_of else repositories(self.lake))
        heads = {repo: head for repo, head in found.items() if isinstance(head, Head)}
        # A damaged head must not keep the other repositories from being published.
        start = "" if self.parquet.prefix else self.lake.store.address("")
        damaged = {repo: str(error).replace(start, "") for repo, error in found.items() if repo not in heads}
        return HistorySql(self.lake, self.parquet, heads, damaged, self._complete)

    @cached_property
    def sources(self) -> str:
        return sources_sql(self._settings.config, self.parquet.prefix)

    @cached_property
    def rules(self) -> str:
        return rules_sql(self._settings, self.refs, self.layers, self.parquet)

    @cached_property
    def _settings(self) -> StoredConfig:
        return StoredConfig.of(self.lake)

    @cached_property
    def _complete(self) -> set[tuple[str, str]]:
        """The repository and id of the parts that are stored whole with all of today's tables, as their records say."""
        registry = registry_key()
        refs = [ref for ref in self.refs if self.is_current and ref.registry == registry]
        layers = [layer for layer in self.layers if layer.registry == registry]
        of_refs = {(ref.repo, ref.part(scope)) for ref in refs for scope in CHAINED}
        return of_refs.union(*(layer.parts.items() for layer in layers))

    def is_as(self, newer: "Catalog") -> bool:
        """Whether the views that it has given out still show what a newer catalog's would."""
        given = vars(self).keys() & {"history", "sources", "rules"}
        return self == newer and all(getattr(self, name) == getattr(newer, name) for name in given)

    def _published(self, view: Table, tables: list[Table]) -> str:
        names = names_of(view.columns)
        given = [
            f"SELECT repo, {names} FROM {IN_MEMORY}{table.name}" for table in tables if table.name in self.in_memory
        ]
        files = [
            file
            for table in tables
            if table.name not in self.in_memory
            for repo, part in dict.fromkeys(self.parts(table))
            if (file := self._file(table, repo, part))
        ]
        source = files and self.parquet.of_files(files, view.columns)
        return " UNION ALL ".join([f"SELECT repo, {names} FROM {source}" if source else no_rows(view.columns), *given])

    def cut_log(self, table: Table, repo: str) -> str | None:
        """The local file to read in place of the stored part, if that is a commit log which goes on past its ref."""
        ref = self._sharing_logs.get(repo) if table.scope == COMMIT_LOG else None
        return shared_log_file(self.lake, table, ref) if ref else None

    @cached_property
    def _sharing_logs(self) -> dict[str, Ref]:
        return {ref.repo: ref for ref in self.refs if ref.shares_log}

    def _file(self, table: Table, repo: str, part: str) -> str | None:
        if cut := self.cut_log(table, repo):
            return glob.escape(cut)
        if (repo, part) in self._complete:
            return self.parquet.prefix + layout.table_key(table.name, repo, part)
        if not self.is_current:
            file = table_file(self.lake, table, repo, part)
            return file and glob.escape(file)
        return (
            None
            if predates(self.lake, table, repo, part)
            else self.parquet.prefix + layout.table_key(table.name, repo, part)
        )

    def _table_view(self, view: Table) -> str:
        body = self._published(view, [table for table in TABLES.values() if table.view == view.name])
        return _view(view.name, body, view.description, view.columns)

    def _history_view(self, view: Table) -> str:
        tables = [table for table in TABLES.values() if table.view == view.name and table.scope in CHAINED]
        description = f"The rows of `{view.name}` on all built days, each with the days on which it was there."
        columns = (*past_table(view).columns, *VALIDITY)
        return _view(view.name + HISTORY, f"FROM {self.history.history(tables)}", description, columns)

    def _filled(self, placeholder: re.Match[str]) -> str:
        argument = placeholder[2]
        match placeholder[1]:
            case "visible":
                return f"({self._published(TABLES[argument], [TABLES[argument]])})"
            case "timeline":
                return self.history.timeline(TABLES[argument])
            case "past_refs":
                return self.history.refs()
            case "past_events":
                return self.history.events()
            case "files":
                before, _, after = argument.partition("*")
                repo = quote(self.history_of) if self.history_of else "coalesce(getvariable('history_repo'), '*')"
                return f"{quote(self.parquet.prefix + before)} || {repo} || {quote(after)}"
            case "sources":
                return self.sources
            case "rules":
                return self.rules
            case "edge_weights":
                return _WEIGHTS
            case "lake_is_here":
                return "true" if self.parquet.prefix else _LAKE_IS_HERE
        return placeholder[0]


def _view(name: str, body: str, description: str, columns: Iterable[Column]) -> str:
    comments = [("repo", REPO_COMMENT), *((column.name, column.description) for column in columns)]
    return "\n".join(
        [
            f"CREATE OR REPLACE VIEW {name} AS\n{body};",
            f"COMMENT ON VIEW {name} IS {quote(description)};",
            *(f'COMMENT ON COLUMN {name}."{column}" IS {quote(text)};' for column, text in comments),
            "",
        ]
    )


def mentioned(sql: str) -> list[str]:
    """The words in some SQL that may name a view or macro. A macro must be called, since `path` is also a column."""
    called, macros = set(_CALLED.findall(sql.lower())), _macro_names()
    return [word for word in dict.fromkeys(_WORD.findall(sql.lower())) if word in called or word not in macros]


def catalog_script(lake: Lake, *, relative: bool) -> str:
    """Every view and macro, for stock DuckDB from 1.4 on. Relative paths start at the lake's folder."""
    prefix = "" if relative else glob.escape(lake.store.address(""))
    catalog = Catalog.of(lake, parquet=ParquetSql(prefix, is_portable=True))
    return "\n".join(dict(catalog.statements(catalog.names(), set())).values())


def write_catalog(lake: Lake) -> bool:
    """Update `catalog.sql` to match the refs, and return whether it changed.

    Every writer ends with this, which also repairs it after a crash.
    """
    with lake.shared_lock():
        body = f"\n{catalog_script(lake, relative=lake.url is None)}".encode()
        text = catalog_header(lake) + _checksum_line(body) + body
        if has_changed := lake.store.get(layout.CATALOG) != text:
            lake.store.put(layout.CATALOG, text)
        return has_changed


def catalog_header(lake: Lake) -> bytes:
    """DuckDB reads a bucket only by whole URLs, so a catalog there holds for one place."""
    usage = f"For the lake at {lake.url}. Download it, then run" if lake.url else "In this folder, run"
    return f"-- codelake format {FORMAT_VERSION}. {usage}: duckdb -init catalog.sql\n".encode()


def is_moved_catalog(lake: Lake, text: bytes) -> bool:
    header = text.partition(b"\n")[0] + b"\n"
    return bool(lake.url or b"://" in header) and header != catalog_header(lake)


def is_intact_catalog(text: bytes) -> bool:
    """Check a catalog against its own checksum, since each release writes different SQL.

    Release 0.1.0 wrote no checksum, so for its catalogs only the last line is checked.
    """
    _, _, rest = text.partition(b"\n")
    line, _, body = rest.partition(b"\n")
    return line + b"\n" == _checksum_line(body) if line else body.endswith(_LAST_LINE_OF_0_1_0)


def _checksum_line(body: bytes) -> bytes:
    return f"-- SHA-256 of the lines below: {hashlib.sha256(body).hexdigest()}\n".encode()
