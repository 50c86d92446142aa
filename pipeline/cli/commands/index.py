"""`codelake index`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from pipeline.cli import source_flags as flags
from pipeline.cli.options import DEFAULT_LAKE, LakeOption, WorkersOption
from pipeline.cli.output import note
from pipeline.errors import UsageError


def index(
    location: flags.LocationArgument = ".",
    repo: flags.RepoOption = None,
    url: flags.UrlOption = None,
    branch: flags.BranchOption = None,
    subfolder: flags.SubfolderOption = None,
    commit: Annotated[
        str | None, Option(metavar="REV", help="Build this commit, and leave the current build as it is.")
    ] = None,
    files: Annotated[
        str | None, Option(metavar="A,B", help="Read these files again even if their timestamps are unchanged.")
    ] = None,
    exclude: flags.ExcludeOption = None,
    no_gitignore: flags.NoGitignoreOption = False,
    edge_types: flags.EdgeTypesOption = None,
    skip_blame: flags.SkipBlameOption = False,
    enrich: flags.EnrichOption = False,
    enrich_concurrency: flags.EnrichConcurrencyOption = None,
    scip: flags.ScipOption = None,
    full: flags.FullOption = False,
    no_enrich: flags.NoEnrichOption = False,
    workers: WorkersOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Index a repository and publish its graph."""
    from msgspec.structs import replace

    from pipeline import indexing
    from pipeline.cli.reporting import ProgressLine, report
    from pipeline.lake.records import CURRENT
    from pipeline.python_gc import python_gc_paused
    from pipeline.rules.after_build import update_rules

    given = flags.source_settings(url, branch, subfolder, exclude, no_gitignore, edge_types, skip_blame)
    given |= flags.enrichment_settings(enrich, enrich_concurrency, scip, full, no_enrich)
    opened, name, source = flags.choose_source(lake, location, repo, given)

    def recording() -> AbstractContextManager[None]:
        return nullcontext() if commit else indexing.recording_failure_now(opened, name, source)

    with recording():
        origin = indexing.checked_origin(opened, name, source)
        job = indexing.plan_now(opened, name, source, commit, origin)
    job = replace(job, workers=workers or job.workers, reread=_paths_inside(job.folder, files))
    with opened.repo_lock(name), python_gc_paused():  # also paused between the stages
        refs = flags.claim_name(opened, name, origin, is_chosen=repo is not None, moves_current=not commit)
        with recording():
            draft = indexing.index(opened, job if commit else replace(job, refs=refs), ProgressLine())
        report(draft)
    if not commit and CURRENT in refs and (text := update_rules(opened)):
        note(f"note: {text}")


def _paths_inside(folder: str | None, files: str | None) -> tuple[str, ...]:
    if files is None:
        return ()
    if folder is None:
        raise UsageError("--files names files of a working tree, so it cannot go with a commit, branch or URL")
    paths = [Path(folder, name).resolve() for name in flags.listed(files)]
    if outside := [path for path in paths if not path.is_relative_to(folder)]:
        raise UsageError(f"--files names {outside[0]}, which is outside {folder}")
    return tuple(path.relative_to(folder).as_posix() for path in paths)
