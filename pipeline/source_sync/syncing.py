"""Runs syncs: lists each owner's repositories, and then edits codelake.toml once."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from pipeline.errors import CodelakeError, InputError, UsageError
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import Config, Sync, edit_config, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import one_line
from pipeline.lake.refs import current_refs, repositories
from pipeline.source_sync.client import PAGE_SIZE
from pipeline.source_sync.failures import record_syncs
from pipeline.source_sync.hosts import Api, Repository, Target, list_repositories
from pipeline.source_sync.plan import Change, Known, Listing, Plan, is_chosen
from pipeline.sources.git import Git
from pipeline.sources.origin import is_remote
from pipeline.toml_tables import section, set_table


@dataclass
class Report:
    changes: list[Change] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # the repositories that are no sources, by reason
    problems: dict[str, CodelakeError] = field(default_factory=dict)  # by sync

    def raise_problems(self) -> None:
        if self.problems:
            kind = type(next(iter(self.problems.values())))
            raise kind("; ".join(f"{name}: {error}" for name, error in self.problems.items()))


def sync_sources(
    lake: Lake,
    target: Target | None = None,
    given: Mapping[str, Any] = {},
    *,
    force: bool = False,
    dry_run: bool = False,
    tell: Callable[[str], None],
) -> Report:
    """Run one sync, with the fields of `Sync` that are `given`, or all that are remembered.

    A sync that fails changes nothing, and does not stop the others.
    """
    config, report, listings = read_config(lake, with_retired=True), Report(), []
    names = [str(target)] if target else list(config.syncs)
    if not names:
        raise UsageError("codelake.toml remembers no sync: run `codelake source sync github:ORG` or `gitlab:GROUP`")
    for name in names:
        try:
            listings.append(_list(config, name, replace(config.syncs.get(name, Sync()), **given), tell))
        except CodelakeError as error:
            report.problems[name] = error
    try:
        if listings:
            known = Known(current_refs(lake), repositories(lake), _remotes(lake, config))
            plan = (
                Plan(config, known, listings, force=force) if dry_run else _apply(lake, config, known, listings, force)
            )
            report.changes, report.left_out = plan.changes, plan.left_out
            report.problems |= {name: InputError(why) for name, why in plan.held.items()}
    except Exception as error:
        if not dry_run:
            record_syncs(lake, names, dict.fromkeys(config.syncs.keys() & names, one_line(error)))
        raise
    if not dry_run:
        causes = {name: one_line(error) for name, error in report.problems.items() if name in config.syncs}
        record_syncs(lake, names, causes)
    return report


def _list(config: Config, name: str, sync: Sync, tell: Callable[[str], None]) -> Listing:
    if str(target := Target.parse(name)) != name:
        raise UsageError(f"codelake.toml must spell this sync {target}: rename its table")
    api = Api.from_environment(target.kind)
    if sync.host and sync.host != api.host:  # there, the same name may be a stranger's
        raise InputError(
            f"it was synced from {sync.host}, but the environment names {api.host}: set GH_HOST or GITLAB_HOST as"
            " before, or change its `host` in codelake.toml"
        )
    if sync.needs_token and not api.token:
        raise InputError(
            f"it was synced with a token, and without one private repositories look deleted: set {api.token_name}"
        )
    ids = {source.host_id for source in config.sources.values() if source.sync == name and not source.retired}

    def is_new(repository: Repository) -> bool:
        return repository.id not in ids and is_chosen(target, sync, repository.path)

    found = list_repositories(api, target, is_new, tell)
    if len(found) >= PAGE_SIZE and ids - {repository.id for repository in found}:
        # A deletion between two pages moves another repository to a page that was already read.
        found = sorted({own.id: own for own in found + list_repositories(api, target, is_new, tell)}.values())
    return Listing(target, replace(sync, host=api.host, needs_token=bool(api.token)), found)


def _remotes(lake: Lake, config: Config) -> dict[str, str]:
    remotes = {}
    for name, source in config.sources.items():
        with suppress(CodelakeError, OSError, RuntimeError, ValueError):  # a broken source fails its own run
            if not is_remote(source.location) and (folder := lake.local_path(source.location)).is_dir():
                remotes[name] = Git(folder).try_run("config", "--get", "remote.origin.url") or ""
    return remotes


def _apply(lake: Lake, earlier: Config, known: Known, listings: list[Listing], force: bool) -> Plan:
    with edit_config(lake) as document:
        config = read_config(lake, with_retired=True)  # it may have been edited while the hosts answered
        if config.syncs != earlier.syncs:
            raise InputError("the syncs in codelake.toml changed meanwhile: run this again")
        plan = Plan(config, known, listings, force=force)
        syncs = {str(listing.target): listing.sync for listing in listings}
        _write(document, "syncs", syncs, config.syncs)
        _write(document, "sources", plan.sources, config.sources)
    if plan.changes:
        write_catalog(lake)
    return plan


def _write(document: Any, key: str, wanted: Mapping[str, object], before: Mapping[str, object]) -> None:
    if changed := {name: settings for name, settings in wanted.items() if settings != before.get(name)}:
        tables = section(document, key)
        for name, settings in changed.items():
            set_table(tables, name, msgspec.to_builtins(settings), msgspec.to_builtins(before.get(name)))
