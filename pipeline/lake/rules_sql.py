"""Writes the SQL that tells the view `rule_status` which rules exist, and which stored results are up to date.

A result is stored with a hash of its inputs. The catalog holds the hash that it must have now.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.identity import key
from pipeline.lake import layout
from pipeline.lake.config import StoredConfig
from pipeline.lake.parquet_sql import ParquetSql, quote
from pipeline.lake.records import Layer, Ref
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.lake.schema.rules import RULES

# The scopes that a rule's query cannot read: an empty table there means only that nobody has filled it yet.
CLOSED_SCOPES = (RULES, ANALYSIS)

_UNREADABLE = "codelake.toml cannot be read: `codelake check` says why"
_SHAPE = json.dumps(
    {"repos": ["VARCHAR"], "rules": [dict.fromkeys(("rule", "reason", "inputs"), "VARCHAR") | {"repos": ["VARCHAR"]}]}
)


def rule_tables(section: Any) -> Mapping[str, Any]:
    """Each rule's table by its name. If the section is not a table itself, it counts as one rule with a mistake."""
    return section if isinstance(section, dict) else {RULES: [section]}


def named_repos(table: Any) -> list[str] | None:
    """The repositories that a rule is limited to, whatever mistakes it has."""
    repos = table.get("repos") if isinstance(table, dict) else None
    repos = [repos] if isinstance(repos, str) else repos
    return repos if repos and isinstance(repos, list) and all(isinstance(repo, str) for repo in repos) else None


def is_query(table: Any) -> bool:
    return isinstance(table, dict) and "sql" in table


def reason_of(table: Any) -> str | None:
    reason = table.get("reason") if isinstance(table, dict) else None
    return " ".join(reason.split()) or None if isinstance(reason, str) else None


def inputs_of(table: Any, refs: Sequence[Ref], layers: Sequence[Layer]) -> str:
    """A hash of a rule and of the builds. A query can also read the layers, so they count for it too."""
    parts = []
    if is_query(table):
        repos = named_repos(table)
        refs = [ref for ref in refs if repos is None or ref.repo in repos]
        parts = [part for ref in refs for _, part in ref.parts]
        parts += [part for layer in layers if layer.scope not in CLOSED_SCOPES for part in layer.parts.values()]
    return key(json.dumps(table, sort_keys=True), *sorted(f"{ref.repo}={ref.build}" for ref in refs), *sorted(parts))


def rules_sql(stored: StoredConfig, refs: Sequence[Ref], layers: Sequence[Layer], parquet: ParquetSql) -> str:
    """A relation of one row: the `settings`, why they are `unreadable`, and whether the file `is_edited` since."""
    tables = rule_tables(stored.config.rules) if stored.config else {}
    rules = [
        {"rule": name, "reason": reason_of(table), "repos": named_repos(table)}
        | {"inputs": inputs_of(table, refs, layers)}
        for name, table in tables.items()
    ]
    settings = quote(json.dumps({"repos": [ref.repo for ref in refs], "rules": rules}))  # one line of ASCII
    unreadable = quote(_UNREADABLE) if stored.config is None else "NULL::VARCHAR"
    is_edited = _is_edited(stored.content, parquet.prefix) if parquet.is_portable else "false"
    return (
        f"(SELECT from_json({settings}, '{_SHAPE}') AS settings, {unreadable} AS unreadable, {is_edited} AS is_edited)"
    )


def _is_edited(content: bytes, prefix: str) -> str:
    """DuckDB cannot read TOML, so it compares the file's hash. A file without the word `rules` has none."""
    mark = hashlib.sha256(content).hexdigest() if RULES.encode() in content.replace(b"\0", b"") else ""
    has_rules = rf"contains(replace(content::VARCHAR, '\x00', ''), '{RULES}')"
    file = quote(f"{prefix}{layout.CONFIG[:-1]}[{layout.CONFIG[-1]}]")  # a pattern, since the file may be absent
    return f"(SELECT coalesce(max(sha256(content)), '') <> '{mark}' FROM read_blob({file}) WHERE {has_rules})"
