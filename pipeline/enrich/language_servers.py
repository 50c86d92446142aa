"""The enricher behind `--enrich`: asks each language's server for the definition at every site."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.build.draft import Draft
from pipeline.enrich.lsp.servers import Assignment, assign, version
from pipeline.errors import InputError
from pipeline.lake.config import config_address, read_config
from pipeline.sources.git import Git

if TYPE_CHECKING:
    from pipeline.enrich.evidence import Evidence, Workspace


def profile(draft: Draft) -> dict[str, str]:
    assignments, gaps = _assign(draft, [listed.path for listed in draft.state.files if listed.status == "indexed"])
    if not assignments:
        cause = "; ".join(gaps) or "it has no source files"
        raise InputError(f"no language server can enrich {draft.job.repo} ({cause}): install one, or pass --no-enrich")
    draft.state.notes += [f"not enriched: {gap}" for gap in gaps]
    return {name: version(server) for name, server, _ in assignments}


def gather(workspace: "Workspace") -> "Evidence":
    from pipeline.enrich.evidence import Evidence
    from pipeline.enrich.lsp.definitions import ask_definitions

    draft, resolutions = workspace.draft, []
    assignments, _ = _assign(draft, workspace.files)
    # Dagster may run discovery in another process, and a server may have been replaced since.
    expected = {name: value for name, value in draft.state.profile.items() if name.startswith("enrich.")}
    everything, _ = _assign(draft, [listed.path for listed in draft.state.files if listed.content_hash])
    if expected != {f"enrich.{name}": version(server) for name, server, _ in everything}:
        raise InputError("the language servers changed during the run, so nothing was published: index again")
    for assignment in assignments:
        resolutions += ask_definitions(assignment, workspace)
    return Evidence.of("lsp_resolved", resolutions)


def _assign(draft: Draft, paths: Iterable[str]) -> tuple[list[Assignment], list[str]]:
    config, file = read_config(draft.lake), config_address(draft.lake)
    runs_programs = config.language_servers or any(source.enrich for source in config.sources.values())
    if runs_programs and draft.job.git and Git(Path(draft.job.git)).try_run("ls-files", "--", str(file)):
        raise InputError(
            f"{file} is committed in the indexed repository, which must not choose what is run: use another --lake"
        )
    return assign(config.language_servers, paths, draft.lake.root)
