"""Writes the SQL that gives the view `sources` its rows. DuckDB cannot read TOML, so the settings stand in the SQL."""

import json

from extractors.credentials import without_credentials
from pipeline.lake import layout
from pipeline.lake.config import Config
from pipeline.lake.parquet_sql import quote
from pipeline.lake.records import CURRENT

_INVALID = "codelake.toml cannot be read, and `codelake source list` says why: mend it, then run `codelake gc`"


def sources_sql(config: Config | None, prefix: str) -> str:
    """A relation with `repo`, and as JSON each source's `settings`, its `current_ref` and its last `failure`.

    If the settings are invalid, it is reading the relation that fails, so the other views can still be defined.
    """
    return (
        f"(SELECT settings ->> 'repo' AS repo, settings, r.content AS current_ref, f.content AS failure"
        f"\nFROM (SELECT unnest(from_json({_settings(config)}, '[\"JSON\"]')) AS settings)"
        f"\n{_joined(prefix + layout.ref_key('*', CURRENT), 'r')}\n{_joined(prefix + layout.failure_key('*'), 'f')})"
    )


def _settings(config: Config | None) -> str:
    if config is None:
        return f"error({quote(_INVALID)})::VARCHAR"
    rows = [
        {"repo": name, "location": without_credentials(source.location)}
        | {key: value for key in ("branch", "subfolder", "team", "tags", "sync") if (value := getattr(source, key))}
        for name, source in sorted(config.sources.items())
    ]
    return quote(json.dumps(rows))  # one line of ASCII, whatever the users wrote


def _joined(files: str, alias: str) -> str:
    return (
        f"LEFT JOIN read_text({quote(files)}) {alias} ON split_part({alias}.filename, '/', -2) = (settings ->> 'repo')"
    )
