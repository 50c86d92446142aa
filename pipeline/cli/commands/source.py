"""`codelake source add`, `sync`, `remove` and `list`."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from pipeline.cli import source_flags as flags
from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption
from pipeline.cli.output import note, show
from pipeline.errors import InputError, UsageError

if TYPE_CHECKING:
    from pipeline.lake.lake import Lake


def add(
    location: flags.LocationArgument,
    repo: flags.RepoOption = None,
    url: flags.UrlOption = None,
    branch: flags.BranchOption = None,
    subfolder: flags.SubfolderOption = None,
    exclude: flags.ExcludeOption = None,
    no_gitignore: flags.NoGitignoreOption = False,
    edge_types: flags.EdgeTypesOption = None,
    skip_blame: flags.SkipBlameOption = False,
    enrich: flags.EnrichOption = False,
    enrich_concurrency: flags.EnrichConcurrencyOption = None,
    scip: flags.ScipOption = None,
    full: flags.FullOption = False,
    team: flags.TeamOption = None,
    tag: flags.TagOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Add a repository to codelake.toml."""
    from extractors.credentials import without_credentials
    from pipeline.source_list import add_source
    from pipeline.sources.origin import is_remote, locate

    given = flags.source_settings(url, branch, subfolder, exclude, no_gitignore, edge_types, skip_blame)
    given |= flags.enrichment_settings(enrich, enrich_concurrency, scip, full) | flags.label_settings(team, tag)
    if is_remote(location) and without_credentials(location) != location:
        note("note: the URL's credentials are neither used nor stored; git's credential helper or SSH agent is asked")
    opened, name, source = flags.choose_source(lake, location, repo, given, joins_worktrees=False)
    if repo is None:
        flags.claim_name(opened, name, locate(opened, source, refresh=False, scheduled=True), is_chosen=False)
    origin = add_source(opened, name, source)
    note(f"{name} is a source, with the URL {origin.url}")
    for text in origin.notes:
        note(f"note: {text}")


def sync(
    target: Annotated[
        str | None,
        Argument(metavar="[github:ORG|gitlab:GROUP]", help="By default, every sync that codelake.toml remembers."),
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Take only the repositories that match; repeatable.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Leave out the repositories that match; repeatable.")
    ] = None,
    ssh: Annotated[bool | None, Option("--ssh/--https", help="How git reads them; at first, over HTTPS.")] = None,
    team: flags.TeamOption = None,
    tag: flags.TagOption = None,
    force: Annotated[
        bool, Option("--force", help="Retire the sources that the host no longer lists, however many they are.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Add and retire sources to match a GitHub organisation or a GitLab group. The flags are remembered."""
    from pipeline.lake.lake import Lake
    from pipeline.source_sync.hosts import Target
    from pipeline.source_sync.plan import Change
    from pipeline.source_sync.syncing import sync_sources
    from pipeline.sources.trust import trust_if_harmless

    given = flags.label_settings(team, tag) | ({} if ssh is None else {"ssh": ssh})
    given |= {name: tuple(filter(None, own)) for name, own in (("include", include), ("exclude", exclude)) if own}
    if not all(pattern.isprintable() for pattern in (*(include or ()), *(exclude or ()))):
        raise UsageError("a pattern has a control character or is not UTF-8: write it like 'api-*'")
    if given and target is None:
        raise UsageError("these flags are the settings of one sync: name it, like github:ORG")
    chosen = None if target is None else Target.parse(target)
    opened = Lake.open(lake, create=chosen is not None)
    if not dry_run:
        trust_if_harmless(opened)
    report = sync_sources(opened, chosen, given, force=force, dry_run=dry_run, tell=note)
    if report.changes or style is not Format.TABLE:
        show((Change._fields, report.changes), style)
    counts = Counter(change.action for change in report.changes)
    note(", ".join(f"{count:,} {action}" for action, count in counts.items()) or "no source has changed")
    if report.left_out:
        note(f"left out: {', '.join(f'{count:,} {why}' for why, count in report.left_out.items())}")
    if dry_run:
        note("this was a dry run, so codelake.toml is as it was")
    report.raise_problems()


def remove(
    repo: Annotated[str, Argument(help="The source's name.")],
    purge: Annotated[
        bool, Option("--purge", help="Also delete its builds and its history, for good. A terminal is asked first.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what --purge would delete.")] = False,
    yes: Annotated[bool, Option("--yes", help="Purge without asking.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Take a repository out of codelake.toml. Its builds stay in the lake, unless they are purged."""
    from pipeline.lake.config import read_config
    from pipeline.lake.lake import Lake
    from pipeline.source_list import remove_source

    opened = Lake.open(lake)
    if (source := read_config(opened).sources.get(repo)) and source.sync:
        note(f"note: the sync {source.sync} adds {repo} again, unless its `exclude` names it")
    if purge:
        _purge(opened, repo, dry_run=dry_run, asks=not yes and sys.stdin.isatty())
    elif dry_run:
        raise UsageError("--dry-run shows what a purge would delete: add --purge")
    else:
        remove_source(opened, repo)
        note(f"{repo} is no longer a source; its builds stay in the lake, unless you run this with --purge")


def _purge(lake: "Lake", repo: str, *, dry_run: bool, asks: bool) -> None:
    from pipeline import purging

    days, commits, files, size, projects = purging.what_goes(lake, repo)
    span = f" ({days[0]} to {days[-1]})" if days else ""
    stored = f"{files:,} files, {size / 1e6:,.1f} MB"
    note(f"purging {repo} deletes {len(days):,} days{span} and {commits:,} commits: {stored}")
    if projects:
        note(f"it also leaves the projects {', '.join(projects)}")
    if dry_run:
        return
    if asks and not confirm("This cannot be undone. Go on?", err=True):
        raise UsageError("nothing was deleted")
    if problems := purging.purge(lake, repo):
        raise InputError("; ".join(problems))
    note(f"{repo} is no longer in the lake; what is cached of it expires after `cache_days`, or delete cache/")


def list_(style: FormatOption = Format.TABLE, lake: LakeOption = DEFAULT_LAKE) -> None:
    """List the sources, with each one's current build, team, tags and error."""
    from pipeline.lake.lake import Lake
    from pipeline.source_list import COLUMNS, list_sources

    show((COLUMNS, list_sources(Lake.open(lake))), style)
