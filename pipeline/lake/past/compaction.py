"""Writes a repository's next pack from its last one, a batch of new parts, and the parts that are stored whole.

Only new files are written, and one put of the head publishes them. So a kill leaves the history as it was, and a reader
keeps the files that it knows until their grace period is over. The caller holds the repository's lock.
"""

import logging
import time
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from pipeline.errors import InputError
from pipeline.lake.frames import scan_file, schema_of
from pipeline.lake.history import CHAINED, SIDE, Chain, History, Pack
from pipeline.lake.layout import build_key, table_key
from pipeline.lake.marks import release
from pipeline.lake.parts import DamagedFileError, checked_table, predates
from pipeline.lake.past.batch import Batch
from pipeline.lake.past.chains import agree_on, moves_into, new_chain
from pipeline.lake.past.files import scan_plain, scan_rows, write_plain, write_rows
from pipeline.lake.past.intervals import END, START, joined, moved
from pipeline.lake.past.tables import REFS, past_tables
from pipeline.lake.records import Build, Ref, ref_for_sql
from pipeline.lake.schema import TABLES
from pipeline.lake.schema.history import EVENTS, events_part
from pipeline.lake.table import BUILD, Table

log = logging.getLogger(__name__)

# This many ended rows get a file of their own, which later days do not rewrite. That bounds the work of a night.
SETTLE_ROWS = 500_000


class Compacted(NamedTuple):
    builds: int  # that were stored whole
    is_finished: bool  # False if the time ran out before the last of them
    problems: list[str]  # with parts that therefore stay whole


def compact(history: History, refs: Mapping[str, Ref], seconds: float, batch: Batch | None = None) -> Compacted:
    """Make `refs` the repository's days and commits. Whole parts are taken in, from the earliest, for some seconds."""
    batch = batch or Batch()
    compacted = _take_in_whole_parts(history, refs, batch, time.monotonic() + seconds)
    old, files, settled, chains = history.pack, {}, dict[str, tuple[int, int]](), {}
    for scope in CHAINED:
        chains[scope] = _chain(history, batch, refs, scope)
        for table in past_tables(scope):
            files[table.name], spans = _write_table(history, batch, table, chains[scope])
            settled |= spans
    events, files["edge_events"] = _write_events(history, batch, refs)
    listed = {"name": list(refs), "content": list(map(ref_for_sql, refs.values()))}
    files[REFS.name] = write_plain(history, REFS, pl.DataFrame(listed).sort("name"))
    known = old.builds | batch.builds
    builds = {part: replace(known[part], columns={}) for part in chains[BUILD].values()}
    pack = Pack(old.generation + 1, files, settled, chains, events, builds, dict(sorted(refs.items())))
    _release_replaced(history, pack)
    history.publish_pack(pack)
    log.info("compacted %s: %d builds, of which %d are new", history.repo, len(builds), len(batch.builds))
    return compacted


def _take_in_whole_parts(history: History, refs: Mapping[str, Ref], batch: Batch, deadline: float) -> Compacted:
    builds, problems = 0, dict[tuple[str, str], str]()
    for ref in sorted(refs.values(), key=lambda ref: (ref.day, ref.published_at)):
        for scope, part in sorted(ref.parts - history.packed.keys() - problems.keys()):
            if batch.has(scope, part):
                continue
            if scope == BUILD and builds and time.monotonic() > deadline:
                return Compacted(builds, False, list(problems.values()))
            try:
                _take_in(history, batch, scope, part)
                builds += scope == BUILD
            except InputError as error:
                problems[scope, part] = str(error)
    return Compacted(builds, True, list(problems.values()))


def _take_in(history: History, batch: Batch, scope: str, part: str) -> None:
    lake, repo = history.lake, history.repo

    @cache
    def read(table: str) -> pl.DataFrame | None:
        if predates(lake, TABLES[table], repo, part):
            return None
        try:
            return scan_file(checked_table(lake, table, repo, part), schema_of(table)).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise DamagedFileError(lake, table_key(table, repo, part)) from error

    if scope != BUILD:
        batch.add_part(scope, part, read)
    elif build := lake.read_json(build_key(repo, part), Build):
        batch.add_build(build, read)
    else:
        raise DamagedFileError(lake, build_key(repo, part), is_missing=True)


def _chain(history: History, batch: Batch, refs: Mapping[str, Ref], scope: str) -> Chain:
    old = history.pack.chains.get(scope, {})
    return new_chain(old, refs, scope, lambda part: (scope, part) in history.packed or batch.has(scope, part))


def _write_table(
    history: History, batch: Batch, table: Table, chain: Chain
) -> tuple[list[str], dict[str, tuple[int, int]]]:
    """Returns the keys of the table's files, and the spans of the settled ones."""
    pack = history.pack
    old, keys = pack.chains.get(table.scope, {}), pack.files.get(table.name, [])
    settled = {
        key: pack.settled[key] for key in keys if key in pack.settled and agree_on(old, chain, *pack.settled[key])
    }
    if chain == old:
        return keys, settled
    moves = moves_into(chain, old, batch.positions[table.scope])
    rewritten = scan_rows(history, table, [key for key in keys if key not in settled]).collect()
    pieces = [moved(rewritten, [*moves.kept, *moves.copied])]
    sources = [source for move in moves.copied for source in move.sources]
    for key, (start, end) in settled.items():
        if any(start <= source < end for source in sources):
            pieces.append(moved(scan_rows(history, table, [key]).collect(), moves.copied))
    if (added := batch.rows(table.name)) is not None:
        pieces.append(moved(added, moves.added))
    rows = joined(pl.concat(pieces))
    # Rows that end on the last day are not settled, since that day is often built again.
    has_ended = pl.col(END) < max((at for at in chain if at < SIDE), default=0)
    if (ended := rows.filter(has_ended)).height >= SETTLE_ROWS:
        span = ended.select(pl.min(START), pl.max(END)).row(0)
        settled |= dict.fromkeys(write_rows(history, table, ended), (span[0], span[1]))
        rows = rows.filter(~has_ended)
    return [*settled, *write_rows(history, table, rows)], settled


def _write_events(history: History, batch: Batch, refs: Mapping[str, Ref]) -> tuple[list[str], list[str]]:
    """Returns the ids of the parts that the pack holds, and the keys of their files."""
    needed = {part for ref in refs.values() for part in ref.layers.get(EVENTS, ())}
    kept = needed.intersection(history.pack.events)
    added, keys = sorted((needed - kept) & batch.events.keys()), history.pack.files.get("edge_events", [])
    if not added and len(kept) == len(history.pack.events):
        return history.pack.events, keys
    stored, pair = scan_plain(history, schema_of("edge_events"), keys).collect(), ["from_build", "to_build"]
    pairs = stored.select(pair).unique()
    pairs = pairs.filter(pl.Series([events_part(*builds) in kept for builds in pairs.rows()], dtype=pl.Boolean))
    rows = pl.concat([stored.join(pairs, on=pair, how="semi"), *(batch.events[part] for part in added)])
    order = ["path", "source_hash", "edge_hash", *pair]
    return sorted(kept.union(added)), write_plain(history, TABLES["edge_events"], rows.sort(order))


def _release_replaced(history: History, pack: Pack) -> None:
    kept = {key for keys in pack.files.values() for key in keys}
    files = {key for keys in history.pack.files.values() for key in keys} - kept
    items = [*files, *(part for _, part in history.needed_whole), *filter(None, [history.head.pack])]
    release(history.lake, ((history.repo, item) for item in items))
