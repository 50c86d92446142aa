"""The tool `review`. It stands apart from the others, since it adds builds to the lake."""

from typing import Annotated

from pydantic import Field

from pipeline.errors import InputError, UsageError
from pipeline.lake.lake import Lake
from pipeline.mcp.building import review_text
from pipeline.mcp.project import Project
from pipeline.mcp.tools import Budget, Repo
from pipeline.processes import Child, ChildDiedError
from pipeline.query.context import CHARACTERS_PER_TOKEN

Revisions = Annotated[
    str | None,
    Field(
        max_length=1_000,
        description="`BASE...HEAD` for commits, or `BASE` alone for the working tree against its merge base with BASE."
        " `HEAD` reviews the uncommitted edits. By default BASE is the default branch.",
    ),
]


class ReviewTool:
    def __init__(self, project: Project) -> None:
        self._project = project

    def review(self, revisions: Revisions = None, repo: Repo = None, budget: Budget = 4_000) -> str:
        """Review a change on both of its sides: what it breaks, what it reaches, and which tests to run.

        It finds removed or renamed symbols that are still used, calls that no longer fit, and new violations of the
        lake's architecture rules. Ask it before you finish.
        It builds the sides that the lake lacks. If that outlasts the call, ask again: finished builds are kept.
        """
        trees = [tree for tree in self._project.trees() if tree.ref]
        if not trees:
            raise UsageError("this server keeps no working tree indexed: run `codelake review` in the checkout")
        chosen = [tree for tree in trees if repo in (None, tree.repo)]
        if len(chosen) != 1:
            raise UsageError(f"name the `repo` to review: choose from {', '.join(tree.repo for tree in trees)}")
        lake, tree, length = Lake.open(self._project.lake), chosen[0], budget * CHARACTERS_PER_TOKEN
        try:
            with Child() as child:
                text = child.call(review_text, lake, tree.repo, tree.source, revisions, length)
        except ChildDiedError as death:
            raise InputError(f"the review did not finish, as {death}: try `codelake review --verbose`") from death
        return text if len(text) <= length else f"{text[: length - 40]}…\nLeft out: the rest. Raise `budget`."
