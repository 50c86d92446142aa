"""`codelake source add`, `remove` and `list`."""

import sys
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
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Add a repository to codelake.toml."""
    from pipeline.credentials import without_credentials
    from pipeline.source_list import add_source
    from pipeline.sources.origin import is_remote, locate

    given = flags.source_settings(url, branch, subfolder, exclude, no_gitignore, edge_types, skip_blame)
    given |= flags.enrichment_settings(enrich, enrich_concurrency, scip, full)
    if is_remote(location) and without_credentials(location) != location:
        note("note: the URL's credentials are neither used nor stored; git's credential helper or SSH agent is asked")
    opened, name, source = flags.choose_source(lake, location, repo, given, joins_worktrees=False)
    if repo is None:
        flags.claim_name(opened, name, locate(opened, source, refresh=False, scheduled=True), is_chosen=False)
    origin = add_source(opened, name, source)
    note(f"{name} is a source, with the URL {origin.url}")
    for text in origin.notes:
        note(f"note: {text}")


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
    from pipeline.lake.lake import Lake
    from pipeline.source_list import remove_source

    if purge:
        _purge(Lake.open(lake), repo, dry_run=dry_run, asks=not yes and sys.stdin.isatty())
    elif dry_run:
        raise UsageError("--dry-run shows what a purge would delete: add --purge")
    else:
        remove_source(Lake.open(lake), repo)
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
    """List the sources, with the day and commit of each one's current build."""
    from pipeline.lake.lake import Lake
    from pipeline.source_list import COLUMNS, list_sources

    show((COLUMNS, list_sources(Lake.open(lake))), style)
