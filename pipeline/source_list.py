"""Adds, removes and lists the sources in codelake.toml, which are the repositories that the schedule builds."""

from contextlib import suppress
from typing import Any

import msgspec
import tomlkit

from pipeline.errors import CodelakeError, UsageError
from pipeline.indexing import checked_origin, plan_now
from pipeline.lake.config import Config, Source, edit_config, read_config
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.refs import read_ref
from pipeline.sources.origin import Origin, locate, redacted

COLUMNS = ("repo", "location", "branch", "subfolder", "day", "commit")


def partition_name(name: str) -> str:
    if "..." in valid_name(name):
        raise UsageError(f"{name!r} cannot be a source's name, since Dagster reads '...' as a range: choose another")
    return name


def add_source(lake: Lake, name: str, source: Source) -> Origin:
    """Record a source that can be read, and return where it is. Adding one again changes nothing."""
    source = redacted(source)
    _refuse_taken_name(read_config(lake), partition_name(name), source)
    origin = checked_origin(lake, name, source, scheduled=True)
    url = plan_now(lake, name, source, origin=origin).url
    while True:  # finding a URL may take a clone, too long to hold the lake's lock for
        config = read_config(lake)
        _refuse_taken_name(config, name, source)
        _refuse_taken_url(lake, config, name, url)
        with edit_config(lake) as document:
            if read_config(lake).sources == config.sources:
                if name not in config.sources:
                    sources = document.setdefault("sources", tomlkit.table(is_super_table=True))
                    sources[name] = msgspec.to_builtins(source)
                return origin


def _refuse_taken_name(config: Config, name: str, source: Source) -> None:
    if name in config.sources and redacted(config.sources[name]) != source:
        raise UsageError(f"the source {name} exists with other settings: remove it first, or name this one with --repo")


def _refuse_taken_url(lake: Lake, config: Config, name: str, url: str) -> None:
    for other, source in config.sources.items():
        if other != name and _url(lake, source) == url:
            raise UsageError(f"the source {other} already has the URL {url}: remove it, or pass another --url")


def _url(lake: Lake, source: Source) -> str | None:
    with suppress(CodelakeError):
        return locate(lake, source, refresh=False, scheduled=True).url
    return redacted(source).url  # an unreachable source must not keep others from being added


def remove_source(lake: Lake, name: str) -> None:
    with edit_config(lake) as document:
        sources = document.get("sources", {})
        if name not in sources:
            raise UsageError(f"there is no source {valid_name(name)}: `codelake source list` shows them")
        del sources[name]


def list_sources(lake: Lake) -> list[tuple[Any, ...]]:
    """Rows of `COLUMNS`; the day and commit are those of the current build."""
    rows = []
    for name, source in sorted(read_config(lake).sources.items()):
        ref = read_ref(lake, name)
        built = (ref.day, ref.commit) if ref else (None, None)
        rows.append((name, redacted(source).location, source.branch, source.subfolder, *built))
    return rows
