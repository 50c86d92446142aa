"""`codelake watch`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from pipeline.cli import source_flags as flags
from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.cli.output import note
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.build.draft import Draft


def watch(
    folder: Annotated[str, Argument(metavar="PATH", help="A working tree.")] = ".",
    repo: flags.RepoOption = None,
    url: flags.UrlOption = None,
    subfolder: flags.SubfolderOption = None,
    exclude: flags.ExcludeOption = None,
    no_gitignore: flags.NoGitignoreOption = False,
    edge_types: flags.EdgeTypesOption = None,
    skip_blame: flags.SkipBlameOption = False,
    enrich: flags.EnrichOption = False,
    enrich_concurrency: flags.EnrichConcurrencyOption = None,
    full: flags.FullOption = False,
    no_enrich: flags.NoEnrichOption = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Index a working tree again whenever it changes."""
    from pipeline.sources.origin import is_remote, locate
    from pipeline.watching import Watcher

    if is_remote(folder):
        raise UsageError("a git URL has no working tree to watch: name a folder, or schedule it with `codelake up`")
    given = flags.source_settings(url, None, subfolder, exclude, no_gitignore, edge_types, skip_blame)
    # A SCIP index is not offered, because the first edit would make it stale.
    given |= flags.enrichment_settings(enrich, enrich_concurrency, None, full, no_enrich)
    opened, name, source = flags.choose_source(lake, folder, repo, given)
    refs = flags.claim_name(opened, name, locate(opened, source), is_chosen=repo is not None)
    watcher = Watcher(opened, name, source, refs)
    note(f"watching {source.location}; Ctrl-C stops it")
    watcher.run(_report, lambda failure: note(f"codelake: {failure}; still watching"))


def _report(draft: "Draft") -> None:
    from pipeline.lake.records import CURRENT
    from pipeline.rules.after_build import update_rules

    state, build = draft.state, draft.stored_build()
    assert build
    seconds = sum(timing.seconds for timing in state.timings if not timing.step)
    counts = ", ".join(f"{build.rows[table]:,} {table}" for table in ("nodes", "edges"))
    note(f"{draft.job.repo} published in {seconds:.2f} s: {counts}; {state.counts.get('parsed', 0):,} files parsed")
    if CURRENT in draft.job.refs and (text := update_rules(draft.lake)):
        note(f"note: {text}")
