"""Adds, removes and lists the sources in codelake.toml, which are the repositories that the schedule builds."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from pipeline.errors import CodelakeError, UsageError
from pipeline.indexing import checked_origin, plan_now
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import Config, Source, edit_config, read_config
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.outcomes import read_failures
from pipeline.lake.refs import current_refs
from pipeline.sources.origin import Origin, locate, plain_url, redacted
from pipeline.toml_tables import remove_table, section, set_table

COLUMNS = ("repo", "location", "branch", "subfolder", "day", "commit", "team", "tags", "last_error")


def partition_name(name: str) -> str:
    if "..." in valid_name(name):
        raise UsageError(f"{name!r} cannot be a source's name, since Dagster reads '...' as a range: choose another")
    return name


def add_source(lake: Lake, name: str, source: Source) -> Origin:
    """Record a source that can be read, and return where it is. Adding one again changes only its team and tags."""
    source = redacted(source)
    _refuse_taken_name(read_config(lake, with_retired=True), partition_name(name), source)
    origin = checked_origin(lake, name, source, scheduled=True)
    url = plan_now(lake, name, source, origin=origin).url
    while True:  # finding a URL may take a clone, too long to hold the lake's lock for
        config = read_config(lake, with_retired=True)
        _refuse_taken_name(config, name, source)
        _refuse_taken_url(lake, config, name, url)
        with edit_config(lake) as document:
            if read_config(lake, with_retired=True).sources == config.sources:
                known = config.sources.get(name)
                before = msgspec.to_builtins(redacted(known)) if known else None
                set_table(section(document, "sources"), name, msgspec.to_builtins(source), before)
                break
    write_catalog(lake)
    return origin


def _refuse_taken_name(config: Config, name: str, source: Source) -> None:
    known = config.sources.get(name)
    if known and known.retired:
        raise UsageError(f"{name} is a retired source: remove it first, or name this one with --repo")
    if known and replace(redacted(known), team=source.team, tags=source.tags) != source:
        raise UsageError(f"the source {name} exists with other settings: remove it first, or name this one with --repo")


def _refuse_taken_url(lake: Lake, config: Config, name: str, url: str) -> None:
    for other, source in config.sources.items():
        if other != name and not source.retired and _url(lake, source) == url:
            raise UsageError(f"the source {other} already has the URL {url}: remove it, or pass another --url")


def _url(lake: Lake, source: Source) -> str | None:
    if source.sync and not (source.subfolder or source.branch):  # there may be thousands, and none is cloned for this
        return plain_url(source.url or source.location)
    with suppress(CodelakeError):
        return locate(lake, source, refresh=False, scheduled=True).url
    return redacted(source).url  # an unreachable source must not keep others from being added


def remove_source(lake: Lake, name: str) -> None:
    with edit_config(lake) as document:
        sources = document.get("sources", {})
        if name not in sources:
            raise UsageError(f"there is no source {valid_name(name)}: `codelake source list` shows them")
        remove_table(sources, name)
    write_catalog(lake)


def list_sources(lake: Lake) -> list[tuple[Any, ...]]:
    """Rows of `COLUMNS`; the day and commit are those of the current build. An error is left out once it is mended."""
    rows, refs, failures = [], {ref.repo: ref for ref in current_refs(lake)}, read_failures(lake)
    for name, source in sorted(read_config(lake).sources.items()):
        ref, failure = refs.get(name), failures.get(name)
        built = (ref.day, ref.commit) if ref else (None, None)
        error = failure.cause if failure and not failure.is_mended(ref) else None
        place = (redacted(source).location, source.branch, source.subfolder)
        rows.append((name, *place, *built, source.team, source.tags, error))
    return rows
