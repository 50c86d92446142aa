"""Implements `codelake verify`: finds every missing or damaged file that the lake's refs and layers need."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import polars as pl

from pipeline.errors import InputError, StoreError
from pipeline.lake import layout
from pipeline.lake.catalog import is_intact_catalog, is_moved_catalog
from pipeline.lake.frames import scan_file, schema_of
from pipeline.lake.history import Head, History, format_1_keys, head_for, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.layout import build_key, history_key, ref_key, table_key
from pipeline.lake.parts import DamagedFileError, checked_table, part_tables
from pipeline.lake.records import CURRENT, Build, Layer, Ref
from pipeline.lake.refs import has_had_current, layer_keys, tip_names, worktree_key
from pipeline.lake.schema import tables_of
from pipeline.lake.table import BUILD
from pipeline.query.history.hashes import is_consistent, wrong_counts, wrong_hashes, wrong_roots
from pipeline.query.history.moments import chosen_repositories, refs_at
from pipeline.query.history.past_integrity import DAMAGED, MISSING, past_problems, problem_of

T = TypeVar("T")


class Problem(NamedTuple):
    file: str  # relative to the lake
    problem: str
    detail: str


class Audit:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self.problems: dict[str, Problem] = {}  # the first problem of each file
        self.files = 0
        self.builds: set[tuple[str, str]] = set()
        self._whole: dict[tuple[str, str], Build | None] = {}
        self._layers: set[tuple[str, str, str]] = set()

    def run(self, repo: str | None = None, at: str | None = None) -> list[Problem]:
        if at is not None:
            for ref in refs_at(self.lake, at, repo):
                self._repository(ref.repo, only=ref)
        else:
            names = chosen_repositories(self.lake, repo)
            for name in names:
                self._repository(name)
            self._pointed_layers(repo)
            self._catalog(names)
        return sorted(self.problems.values())

    def _report(self, key: str, problem: str, detail: str) -> None:
        self.problems.setdefault(key, Problem(key, problem, detail))

    def _record(self, key: str, shape: type[T]) -> T | None:
        try:
            return self.lake.read_json(key, shape)
        except StoreError:
            raise
        except (InputError, OSError):
            self._report(key, DAMAGED, "it is not the JSON that codelake wrote")
            return None

    def _repository(self, repo: str, only: Ref | None = None) -> None:
        for name in tip_names(self.lake, repo):
            if (ref := self._record(ref_key(repo, name), Ref)) and (only is None or ref.build == only.build):
                self._named_ref(ref_key(repo, name), repo, name, ref, None)
        if (history := self._history(repo)) is None:
            return
        files = {} if history.stored else format_1_keys(self.lake, repo)
        for name, ref in history.refs.items():
            if only in (None, ref):
                self._named_ref(files.get(name, history_key(repo)), repo, name, ref, history)
        self.files += sum(map(len, history.head.files.values()))
        for problem in past_problems(history, [only.build] if only else None) if history.head.pack else ():
            self._report(*problem)

    def _history(self, repo: str) -> History | None:
        key = history_key(repo)
        try:
            history = read_history(self.lake, repo)
            is_as_written = history.head == head_for(history.head.pack, history.pack, history.head.recent)
        except DamagedFileError as error:
            self._report(*problem_of(error, "the history"))
            return None
        except (InputError, ValueError):
            for own in format_1_keys(self.lake, repo).values() if not self.lake.store.has(key) else ():
                self._record(own, Ref)
            if self._record(key, Head):
                self._report(key, DAMAGED, "it names a day that is none")
            return None
        if not is_as_written:
            self._report(key, DAMAGED, "its files or days do not follow from its refs")
        elif history.stored is None and history.head.pack:
            self._report(key, MISSING, "`codelake gc` writes it again, as the last compaction left it")
        return history

    def _catalog(self, repos: list[str]) -> None:
        text, remedy = self.lake.store.get(layout.CATALOG), "the next `codelake index` or `codelake gc` writes it"
        if text is None:
            if self.builds:
                self._report(layout.CATALOG, MISSING, remedy)
        elif not is_intact_catalog(text):
            self._report(layout.CATALOG, DAMAGED, f"it was cut short or edited; {remedy}")
        elif is_moved_catalog(self.lake, text):
            self._report(layout.CATALOG, DAMAGED, f"it was written for another place; {remedy}")
        for repo in repos:
            if self._catalog_problem(repo, text or b""):
                with suppress(OSError), self.lake.repo_lock(repo):  # a writer may be between its ref and the catalog
                    pass
                if problem := self._catalog_problem(repo, self.lake.store.get(layout.CATALOG) or b""):
                    self._report(*problem)

    def _catalog_problem(self, repo: str, text: bytes) -> tuple[str, str, str] | None:
        """Checks that the catalog, which stock DuckDB reads, names the same files as the refs, which codelake reads."""
        key, remedy = ref_key(repo, CURRENT), "`codelake gc` writes it again"
        head = self._record(history_key(repo), Head) or Head()
        if text and any(file.encode() not in text for file in head.files.get("nodes", ())):
            return layout.CATALOG, DAMAGED, f"it does not show the history of {repo}; {remedy}"
        if not self.lake.store.has(key):  # no view of the past reads `exports`, so only a current build is named there
            is_lost = has_had_current(self.lake, repo) or layout.part_folder("exports", repo, "").encode() in text
            return (key, MISSING, "the repository had a current build: index it again") if is_lost else None
        ref = self._record(key, Ref)
        if ref and key not in self.problems and text and table_key("exports", repo, ref.build).encode() not in text:
            return layout.CATALOG, DAMAGED, f"it does not show the current build of {repo}; {remedy}"
        return None

    def _pointed_layers(self, repo: str | None) -> None:
        for key in layer_keys(self.lake):
            if layer := self._record(key, Layer):
                for owner, part in layer.parts.items():
                    if repo in (None, owner):
                        self._layer(layer.scope, owner, part)

    def _named_ref(self, key: str, repo: str, name: str, ref: Ref, history: History | None) -> None:
        """Checks the parts that a ref needs whole. Without a `history`, that is all of them."""
        if ref.repo != repo or name.rpartition("/")[2] not in (name, ref.day, ref.commit, worktree_key(ref.location)):
            self._report(key, DAMAGED, "a ref in it belongs to another repository, day or commit")
            return
        self.builds |= {(repo, part) for scope, part in ref.parts if scope == BUILD}
        whole = ref.parts if history is None else ref.parts & history.needed_whole
        for scope, part in sorted(whole):
            self._build(repo, part) if scope == BUILD else self._layer(scope, repo, part)
        build = (
            history.pack.builds[ref.build]
            if history and (BUILD, ref.build) not in whole
            else self._build(repo, ref.build)
        )
        said = (ref.snapshot_hash, ref.node_count, ref.edge_count, ref.url)
        if build and said != (build.snapshot_hash, build.rows["nodes"], build.rows["edges"], build.profile["url"]):
            self._report(key, DAMAGED, f"the snapshot hash, counts or URL of `{name}` are not its build's")

    def _layer(self, scope: str, repo: str, part: str) -> None:
        if (scope, repo, part) not in self._layers:
            self._layers.add((scope, repo, part))
            try:
                tables = part_tables(self.lake, scope, repo, part)
            except InputError as error:
                self._report(table_key(tables_of(scope)[0].name, repo, part), DAMAGED, str(error))
                return
            for table in tables:
                self._table(table, repo, part)

    def _table(self, table: str, repo: str, part: str, columns: Iterable[str] = ()) -> pl.DataFrame | None:
        """Returns the table's rows if its file is intact and has the recorded columns."""
        key = table_key(table, repo, part)
        self.files += 1
        try:
            content = checked_table(self.lake, table, repo, part)
            if not (lacking := sorted(set(columns).difference(pl.scan_parquet(content).collect_schema()))):
                return scan_file(content, schema_of(table)).collect()
            self._report(key, DAMAGED, f"it lacks the column {lacking[0]}, which its build recorded")
        except DamagedFileError as error:
            self._report(*problem_of(error, "a ref or layer"))
        except StoreError:
            raise
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            self._report(key, DAMAGED, "it cannot be read as that table")
        return None

    def _build(self, repo: str, part: str) -> Build | None:
        """Checks a whole build's tables, and returns its record if that is intact."""
        if (repo, part) not in self._whole:
            key = build_key(repo, part)
            build = self._record(key, Build)
            if build is None:
                self._report(key, MISSING, "a ref names it")
            elif not is_consistent(build, part):
                self._report(key, DAMAGED, "its id, fingerprint or snapshot hash does not follow from the rest")
                build = None
            names = [table.name for table in tables_of() if not build or table.name in build.rows]
            read = {name: self._table(name, repo, part, build.columns.get(name, ()) if build else ()) for name in names}
            tables = {name: rows for name, rows in read.items() if rows is not None}
            if build:
                counts, urls = {name: rows.height for name, rows in tables.items()}, {build.profile["url"]}
                for table, detail in (
                    *wrong_counts(build, counts),
                    *wrong_hashes(urls, tables),
                    *wrong_roots(build, tables),
                ):
                    self._report(table_key(table, repo, part), DAMAGED, detail)
            self._whole[repo, part] = build
        return self._whole[repo, part]
