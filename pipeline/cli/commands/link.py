"""`codelake link`."""

from typing import Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.cli.output import note
from pipeline.errors import UsageError


def link(
    project: Annotated[str, Argument(help="The project's name.")],
    repos: Annotated[list[str] | None, Argument(help="Its repositories; by default those in codelake.toml.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the project, but not its repositories.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Join repositories into a project. Their HTTP calls are linked to routes, and their flows are traced."""
    from pipeline.lake.lake import Lake
    from pipeline.projects.linking import link_project, remove_project

    if remove and repos:
        raise UsageError("--remove forgets a whole project: to drop a repository, link the project without it")
    if remove:
        remove_project(Lake.open(lake), project)
        note(f"{project} is no longer a project")
        return
    rows = link_project(Lake.open(lake), project, repos or ())
    calls = rows["api_links"] + rows["unlinked_calls"]
    note(f"{project}: {rows['api_links']} of {calls} HTTP calls reach a route; {rows['name_links']} links by name")
    if rows["unlinked_calls"]:
        note('for the others and why: codelake sql "FROM unlinked_calls"')
