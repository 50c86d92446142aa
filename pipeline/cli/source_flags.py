"""The flags that `index`, `watch` and `source add` share, and the source that they lead to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from pipeline.cli.output import note
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.lake.config import Source
    from pipeline.lake.store import Lake
    from pipeline.sources.origin import Origin

LocationArgument = Annotated[str, Argument(metavar="PATH|URL", help="A folder, or a git URL.")]
RepoOption = Annotated[str | None, Option("--repo", help="Its name in the lake; by default the folder's.")]
UrlOption = Annotated[
    str | None, Option("--url", help="Its identity in hashes; by default from go.mod, the git remote or the path.")
]
BranchOption = Annotated[str | None, Option("--branch", help="Read this branch's commits, not the working tree.")]
SubfolderOption = Annotated[str | None, Option("--subfolder", help="Index only this folder of the repository.")]
ExcludeOption = Annotated[
    list[str] | None, Option("--exclude", metavar="PATTERN", help="Leave out a gitignore-style pattern; repeatable.")
]
NoGitignoreOption = Annotated[bool, Option("--no-gitignore", help="Do not honour .gitignore files.")]
SkipBlameOption = Annotated[bool, Option("--skip-blame", help="Leave out authorship from git blame.")]
EdgeTypesOption = Annotated[str | None, Option("--edge-types", metavar="A,B", help="Keep only these edge types.")]
EnrichOption = Annotated[
    bool, Option("--enrich", help="Ask language servers, which may run the repository's build scripts.")
]
EnrichConcurrencyOption = Annotated[
    int | None, Option("--enrich-concurrency", min=1, max=256, help="Open requests to a language server; by default 8.")
]
ScipOption = Annotated[Path | None, Option("--scip", metavar="FILE", help="Take edges from this SCIP index.")]
FullOption = Annotated[bool, Option("--full", help="Take Go's edges from the Go toolchain.")]
NoEnrichOption = Annotated[
    bool, Option("--no-enrich", help="Use no language server, SCIP index or compiler, whatever else is set.")
]


def source_settings(
    url: str | None,
    branch: str | None,
    subfolder: str | None,
    exclude: list[str] | None,
    no_gitignore: bool,
    edge_types: str | None,
    skip_blame: bool,
) -> dict[str, Any]:
    """The fields of `Source` that the flags set."""
    settings = {
        "url": url,
        "branch": branch,
        "subfolder": subfolder,
        "exclude": tuple(exclude) if exclude else None,
        "gitignore": False if no_gitignore else None,
        "edge_types": listed(edge_types.lower()) if edge_types else None,
        "blame": False if skip_blame else None,
    }
    return {name: value for name, value in settings.items() if value is not None}


def enrichment_settings(
    enrich: bool, concurrency: int | None, scip: Path | None, full: bool, no_enrich: bool = False
) -> dict[str, Any]:
    if no_enrich:
        return {"enrich": False, "scip": None, "full": False}
    file = scip and str(scip.expanduser().absolute())
    settings = {"enrich": enrich, "enrich_concurrency": concurrency, "scip": file, "full": full}
    return {name: value for name, value in settings.items() if value}


def choose_source(lake: Path, location: str, repo: str | None, given: dict[str, Any]) -> tuple["Lake", str, "Source"]:
    """The flags go over what codelake.toml says of the same place. A mistake in them creates no lake."""
    from pipeline.lake.store import Lake, valid_name
    from pipeline.sources.choice import absolute_location, configured_source
    from pipeline.sources.trust import trust_if_harmless

    location = absolute_location(location)
    repo = repo if repo is None else valid_name(repo)
    opened = Lake.open(lake, create=True)
    trust_if_harmless(opened)
    return opened, *configured_source(opened, location, repo, given)


def claim_name(lake: "Lake", name: str, origin: "Origin", *, is_chosen: bool, moves_current: bool = True) -> None:
    """Only a name that the user has chosen with `--repo` may pass from other code to this source."""
    from pipeline.sources.names import other_holder, remember_checkout

    if holder := other_holder(lake, name, origin, moves_current=moves_current):
        if not is_chosen:
            raise UsageError(
                f"the name {name} is taken by {holder}: choose another with --repo, or replace it with --repo {name}"
            )
        note(f"note: the name {name} belonged to {holder}")
    if moves_current:
        remember_checkout(lake, name, origin)


def listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
