"""The flags that `index`, `watch` and `source add` share, and the `Source` that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from pipeline.cli.output import note
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.lake.config import Source
    from pipeline.lake.lake import Lake
    from pipeline.sources.origin import Origin

LocationArgument = Annotated[str, Argument(metavar="PATH|URL", help="A folder, or a git URL.")]
RepoOption = Annotated[
    str | None, Option("--repo", help="The repository's name in the lake; by default the folder's name.")
]
UrlOption = Annotated[
    str | None,
    Option(
        "--url", help="The URL that identifies it in node hashes; by default from go.mod, the git remote or the path."
    ),
]
BranchOption = Annotated[str | None, Option("--branch", help="Read this branch's commits, not the working tree.")]
SubfolderOption = Annotated[str | None, Option("--subfolder", help="Index only this folder of the repository.")]
ExcludeOption = Annotated[
    list[str] | None, Option("--exclude", metavar="PATTERN", help="Leave out a gitignore-style pattern; repeatable.")
]
NoGitignoreOption = Annotated[bool, Option("--no-gitignore", help="Also read what .gitignore excludes.")]
SkipBlameOption = Annotated[bool, Option("--skip-blame", help="Leave out authorship and the commit log.")]
EdgeTypesOption = Annotated[str | None, Option("--edge-types", metavar="A,B", help="Keep only these edge types.")]
EnrichOption = Annotated[
    bool, Option("--enrich", help="Check edges with language servers, which may run the repository's build scripts.")
]
EnrichConcurrencyOption = Annotated[
    int | None,
    Option(
        "--enrich-concurrency", min=1, max=256, help="The most requests in flight to a language server; by default 8."
    ),
]
ScipOption = Annotated[Path | None, Option("--scip", metavar="FILE", help="Take edges from this SCIP index.")]
FullOption = Annotated[bool, Option("--full", help="Take Go's edges from the Go toolchain.")]
NoEnrichOption = Annotated[
    bool, Option("--no-enrich", help="Use no language server, SCIP index or compiler, whatever else is set.")
]
TeamOption = Annotated[str | None, Option("--team", help="The team that owns it.")]
TagOption = Annotated[list[str] | None, Option("--tag", metavar="TAG", help="A label of your own; repeatable.")]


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


def label_settings(team: str | None, tags: list[str] | None) -> dict[str, Any]:
    """The fields `team` and `tags`, if their flags are given. An empty value clears one."""
    from pipeline.lake.config import MAX_LABEL

    for label in (team or "", *(tags or ())):
        if len(label) > MAX_LABEL or not label.isprintable():
            raise UsageError(
                f"{label[:MAX_LABEL]!r} cannot be a team or tag: use up to {MAX_LABEL} printable characters"
            )
    settings: dict[str, Any] = {} if team is None else {"team": team or None}
    return settings | ({"tags": tuple(dict.fromkeys(filter(None, tags)))} if tags else {})


def choose_source(
    lake: Path, location: str, repo: str | None, given: dict[str, Any], *, joins_worktrees: bool = True
) -> tuple["Lake", str, "Source"]:
    """Open the lake, and return it with the source's name and settings. Flags override codelake.toml.

    The location and the name are checked first, so that a typo does not create a lake.
    """
    from pipeline.lake.lake import Lake, valid_name
    from pipeline.sources.choice import absolute_location, configured_source
    from pipeline.sources.trust import trust_if_harmless

    location = absolute_location(location)
    repo = repo if repo is None else valid_name(repo)
    opened = Lake.open(lake, create=True)
    trust_if_harmless(opened)
    return opened, *configured_source(opened, location, repo, given, joins_worktrees=joins_worktrees)


def claim_name(
    lake: "Lake", name: str, origin: "Origin", *, is_chosen: bool, moves_current: bool = True
) -> tuple[str, ...]:
    """Refuse a name that belongs to other code, unless the user chose it with `--repo`.

    Returns the refs that a build of the source as it is now may move.
    """
    from pipeline.indexing import REFS_OF_NOW
    from pipeline.lake.records import WORKTREES
    from pipeline.sources.choice import is_further_worktree
    from pipeline.sources.names import other_holder, remember_checkout

    if not is_chosen and is_further_worktree(lake, name, origin.asked):
        if moves_current:
            note(f"note: this worktree of {name} gets a graph of its own, which commands that run inside it read")
        return (WORKTREES,)
    if holder := other_holder(lake, name, origin, moves_current=moves_current):
        if not is_chosen:
            raise UsageError(
                f"the name {name} is taken by {holder}: choose another with --repo, or replace it with --repo {name}"
            )
        note(f"note: the name {name} belonged to {holder}")
    if moves_current:
        remember_checkout(lake, name, origin)
    return REFS_OF_NOW


def listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
