"""The code that runs in the MCP server's child processes: building a working tree, and reviewing a change."""

from msgspec.structs import replace

from pipeline import indexing
from pipeline.errors import InputError
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.lake.records import CURRENT
from pipeline.python_gc import python_gc_paused
from pipeline.rules.after_build import update_rules
from pipeline.sources.names import other_holder, remember_checkout
from pipeline.sources.origin import locate
from pipeline.sources.trust import trust_if_harmless


def build(lake: Lake, repo: str, source: Source, head: str) -> None:
    """Move only `head`. The day's ref stays, since an agent's every edit would add to the history that is kept."""
    trust_if_harmless(lake)
    if lake.is_short_of_space():
        raise InputError(f"the disk of {lake.root} is nearly full: make room, as with `codelake gc`")
    with lake.repo_lock(repo), python_gc_paused():
        if head == CURRENT:
            origin = locate(lake, replace(source, url=None))  # with a URL, any code would pass for the same
            if holder := other_holder(lake, repo, origin):
                raise InputError(f"the name {repo} is taken by {holder}: run `codelake index --repo NAME` once")
            remember_checkout(lake, repo, origin)
        indexing.index(lake, replace(indexing.plan_now(lake, repo, source), refs=(head,)))
    if head == CURRENT:
        update_rules(lake)


def review_text(lake: Lake, repo: str, source: Source, revisions: str | None, max_characters: int) -> str:
    from pipeline.review.markdown import as_markdown  # slow to load, and a build does not need them
    from pipeline.review.reviewing import review

    with python_gc_paused():
        return as_markdown(review(lake, repo, source, revisions), max_characters)
