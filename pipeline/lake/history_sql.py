"""Writes the SQL that reads repositories' histories: their refs, edge events, and rows with the days that they hold.

It names each file and each recent ref, so a reader sees one state of each history, and lists no folder. The days since
the last compaction are still whole builds. The SQL gives their rows intervals too, so it is right at any moment, and
compaction only makes it faster.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pipeline.lake.history import Head, Stretch
from pipeline.lake.lake import Lake
from pipeline.lake.layout import table_key
from pipeline.lake.parquet_sql import ParquetSql, names_of, no_rows, quote
from pipeline.lake.parts import predates
from pipeline.lake.past.tables import REFS, VALIDITY, past_table
from pipeline.lake.records import ref_for_sql
from pipeline.lake.schema import TABLES
from pipeline.lake.table import Column, Table

CHOSEN = "repo = coalesce(getvariable('history_repo'), repo)"  # a user may restrict the history to one repository
_FOR_EVER = "DATE 'infinity'"

Row = Sequence[str | None]


@dataclass(frozen=True)
class HistorySql:
    lake: Lake
    parquet: ParquetSql
    heads: Mapping[str, Head]  # by repository
    damaged: Mapping[str, str]  # for each of the other repositories, why its head cannot be read
    complete: Container[tuple[str, str]]  # the repository and id of the parts that are known to have all tables

    def refs(self) -> str:
        """`repo`, `name` and JSON `content` of each ref of a day or commit."""
        rows = [
            (repo, name, ref_for_sql(ref)) for repo, head in self.heads.items() for name, ref in head.recent.items()
        ]
        recent = [f"SELECT repo, name, content FROM {_values(rows, 'repo, name, content')}"] if rows else []
        packed = []
        if source := self._packed(REFS, self.heads, REFS.columns):
            replaced = [row[:2] for row in rows if self.heads[row[0]].pack]
            without = f" ANTI JOIN {_values(replaced, 'repo, name')} USING (repo, name)" if replaced else ""
            packed.append(f"SELECT repo, name, content FROM {source}{without}")
        return self._union(REFS.columns, [*packed, *recent])

    def events(self) -> str:
        table = TABLES["edge_events"]
        keys = [table_key(table.name, repo, part) for repo, head in self.heads.items() for part in head.whole_events]
        sources = [self._packed(table, self.heads, table.columns), keys and self.parquet.of_keys(keys, table.columns)]
        selects = [f"SELECT repo, {names_of(table.columns)} FROM {source}" for source in sources if source]
        return self._union(table.columns, selects)

    def timeline(self, table: Table) -> str:
        """The table's rows with `valid_from` and `valid_to`. A row's days may be spread over several intervals."""
        return self._union((*past_table(table).columns, *VALIDITY), self._pieces(table, self.heads))

    def history(self, tables: Sequence[Table]) -> str:
        """The rows of some tables with the same columns. Each has one interval for each unbroken run of days."""
        selects = []
        for table in tables:
            broken = {repo: head for repo, head in self.heads.items() if _is_in_pieces(table, head)}
            selects += self._pieces(table, {repo: head for repo, head in self.heads.items() if repo not in broken})
            if pieces := self._pieces(table, broken):
                selects.append(_joined(names_of(past_table(table).columns), "\nUNION ALL ".join(pieces)))
        return self._union((*past_table(tables[0]).columns, *VALIDITY), selects)

    def _union(self, columns: Sequence[Column], selects: Sequence[str]) -> str:
        failures = [_failing(repo, columns, reason) for repo, reason in self.damaged.items()]
        union = "\nUNION ALL ".join([*selects, *failures]) or no_rows(columns)
        return f"(FROM ({union}) WHERE {CHOSEN})"

    def _packed(self, table: Table, heads: Mapping[str, Head], columns: Sequence[Column]) -> str | None:
        keys = [key for head in heads.values() for key in head.files.get(table.name, ())]
        return self.parquet.of_keys(keys, columns) if keys else None

    def _pieces(self, table: Table, heads: Mapping[str, Head]) -> list[str]:
        columns = past_table(table).columns
        names, selects = names_of(columns), []
        cut = {repo: head for repo, head in heads.items() if table.scope in head.whole}
        uncut = {repo: head for repo, head in heads.items() if repo not in cut}
        if source := self._packed(table, uncut, (*columns, *VALIDITY)):
            selects.append(f"SELECT repo, {names}, valid_from, valid_to FROM {source} WHERE valid_from IS NOT NULL")
        if source := self._packed(table, cut, (*columns, *VALIDITY)):
            gaps = [(repo, *gap) for repo, head in cut.items() for gap in _between(head.whole[table.scope])]
            selects.append(
                f"SELECT repo, {names}, greatest(valid_from, since::DATE) AS valid_from,"
                f" least(valid_to, until::DATE) AS valid_to"
                f" FROM {source} AS packed JOIN {_values(gaps, 'repo, since, until')} USING (repo)"
                f" WHERE packed.valid_from < coalesce(until::DATE, {_FOR_EVER})"
                f" AND since::DATE < coalesce(packed.valid_to, {_FOR_EVER})"
            )
        whole = [
            (repo, stretch.part, stretch.first, stretch.until)
            for repo, head in cut.items()
            for stretch in head.whole[table.scope]
            if stretch.part
            and ((repo, stretch.part) in self.complete or not predates(self.lake, table, repo, stretch.part))
        ]
        if whole:
            keys = dict.fromkeys(table_key(table.name, repo, part) for repo, part, *_ in whole)
            selects.append(
                f"SELECT repo, {names}, since::DATE AS valid_from, until::DATE AS valid_to"
                f" FROM {self.parquet.of_keys(keys, table.columns)}"
                f" JOIN {_values(whole, 'repo, build, since, until')} USING (repo, build)"
            )
        return selects


def _failing(repo: str, columns: Sequence[Column], reason: str) -> str:
    """Fails any query that may read the repository. With null columns, a filter would drop the row before its error."""
    error = f"error({quote(reason)})"
    values = ", ".join(f'{error}::{column.type} AS "{column.name}"' for column in columns)
    return f"SELECT {quote(repo)} AS repo, {values} WHERE {error} IS NULL"


def _is_in_pieces(table: Table, head: Head) -> bool:
    stretches = head.whole.get(table.scope, [])
    return len(stretches) + bool(head.files.get(table.name)) > 1


def _between(stretches: Sequence[Stretch]) -> list[tuple[str, str | None]]:
    """The ranges of days that are left to the pack."""
    starts = ["0001-01-01", *(stretch.until for stretch in stretches)]
    ends = [*(stretch.first for stretch in stretches), None]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start is not None and start != end]


def _values(rows: Iterable[Row], names: str) -> str:
    listed = (", ".join("NULL::VARCHAR" if text is None else quote(text) for text in row) for row in rows)
    return "(VALUES\n    (" + "),\n    (".join(listed) + f")\n) AS listed({names})"


def _joined(names: str, pieces: str) -> str:
    """Each start of a row's interval cancels one end of the same day. The rest pair up in order."""

    def left(own: str, other: str) -> str:
        cancelled = f"len(list_filter({other}, lambda other: other = day))"
        return f"unnest(list_filter({own}, lambda day, nth: nth - list_position({own}, day) >= {cancelled}))"

    return (
        f"SELECT repo, {names}, valid_from, nullif(valid_to, {_FOR_EVER}) AS valid_to FROM ("
        f"SELECT repo, {names}, {left('starts', 'ends')} AS valid_from, {left('ends', 'starts')} AS valid_to FROM ("
        f"SELECT repo, {names}, list_sort(list(valid_from)) AS starts,"
        f" list_sort(list(coalesce(valid_to, {_FOR_EVER}))) AS ends FROM ({pieces}) GROUP BY repo, {names}))"
    )
