"""Stores the rules' outcomes on the current builds as a layer, for the views `violations` and `rule_status`.

Each repository with violations has a part, and the rest is in the part of `OWNER`. A part's id is the hash of its rows,
so a run writes only what has changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import msgspec
import polars as pl

from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.catalog import Catalog
from pipeline.lake.frames import schema_of
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.lake.layers import ensure_part, remove_layer, write_pointer, writing_layers
from pipeline.lake.records import Layer
from pipeline.lake.rules_sql import inputs_of, is_query, named_repos
from pipeline.lake.schema.rules import OWNER, RULES
from pipeline.rules.definitions import Tables, lake_rules
from pipeline.rules.evaluation import evaluate, version
from pipeline.rules.outcomes import Outcome

_NAME = "all"
# After a build, a query that reads more repositories than this is left for `check`. In a bucket each costs requests.
_QUICK_IN_FOLDER, _QUICK_IN_BUCKET = 20, 1

Rows = dict[str, list[dict[str, Any]]]  # by table


def publish_outcomes(lake: Lake, *, is_quick: bool = False) -> dict[str, Outcome | None]:
    """Evaluate the lake's rules on the current builds, and store the outcomes.

    If it `is_quick`, a query whose inputs are unchanged is not run again, and one over many repositories gets None.
    """
    with writing_layers(lake, RULES):
        tables, catalog, known = lake_rules(lake), Catalog.of(lake), Cache(lake, RULES)
        inputs = {name: inputs_of(table, catalog.refs, catalog.layers) for name, table in tables.items()}
        entries = {name: key(version(), name, inputs[name]) for name in tables if is_query(tables[name])}
        outcomes = dict.fromkeys(tables) | {name: known.get(entries[name], Outcome) for name in entries if is_quick}
        most = _QUICK_IN_BUCKET if lake.url else _QUICK_IN_FOLDER
        due = {
            name: table
            for name, table in tables.items()
            if not (is_quick and name in entries and (outcomes[name] or len(named_repos(table) or catalog.refs) > most))
        }
        for outcome in evaluate(lake, due, catalog.refs):
            outcomes[outcome.rule] = outcome
            if outcome.rule in entries and not outcome.error:
                known.put(entries[outcome.rule], outcome)
        published = next((layer.parts for layer in catalog.layers if layer.scope == RULES), {})
        if parts := _rows(filter(None, outcomes.values()), inputs):
            _publish(lake, parts, published if is_quick else {})
        elif published:
            remove_layer(lake, RULES, _NAME)
    if parts or published:
        collect(lake, OWNER)
    return outcomes


def outcome_tables(lake: Lake, tables: Tables, catalog: Catalog) -> dict[str, pl.DataFrame]:
    """Evaluate rules on any builds, and store nothing. Gives the layer's tables for a `Connection`'s `in_memory`."""
    inputs = {name: inputs_of(table, catalog.refs, catalog.layers) for name, table in tables.items()}
    parts = _rows(evaluate(lake, tables, catalog.refs), inputs)
    frames = [
        {name: rows.with_columns(repo=pl.lit(repo)) for name, rows in _frames(own).items()}
        for repo, own in parts.items()
    ]
    return {name: pl.concat(own[name] for own in frames) for name in frames[0]}


def _rows(outcomes: Iterable[Outcome], inputs: Mapping[str, str]) -> dict[str, Rows]:
    parts: dict[str, Rows] = defaultdict(lambda: {"violations": [], "rule_status": []})
    for outcome in outcomes:
        status = {"rule": outcome.rule, "inputs": inputs[outcome.rule], "error": outcome.error}
        parts[OWNER]["rule_status"].append(status | {"capped": outcome.capped})
        for violation in () if outcome.error else outcome.violations:
            parts[violation.repo or OWNER]["violations"].append(msgspec.structs.asdict(violation))
    return parts


def _publish(lake: Lake, parts: Mapping[str, Rows], stored: Mapping[str, str]) -> None:
    ids = {repo: key(RULES, msgspec.json.encode(rows).decode()) for repo, rows in parts.items()}
    for repo, part in ids.items():
        if stored.get(repo) != part:
            ensure_part(lake, RULES, repo, part, partial(_frames, parts[repo]))
    write_pointer(lake, Layer(RULES, _NAME, ids))


def _frames(rows: Rows) -> dict[str, pl.DataFrame]:
    return {table: pl.DataFrame(own, schema_of(table)) for table, own in rows.items()}
