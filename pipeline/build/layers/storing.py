"""Stores a layer's part that the draft's ref will name: whole, or in the batch if the draft is of a past day."""

from collections.abc import Callable

from pipeline.build.draft import Draft
from pipeline.lake.layers import Tables, ensure_part
from pipeline.lake.parts import has_part
from pipeline.lake.reading import compacted_in


def is_stored(draft: Draft, scope: str, part: str) -> bool:
    lake, repo = draft.lake, draft.job.repo
    if draft.job.is_past and (draft.batch.has(scope, part) or compacted_in(lake, scope, repo, part)):
        return True
    return has_part(lake, scope, repo, part)


def store_part(draft: Draft, scope: str, part: str, compute: Callable[[], Tables]) -> None:
    if not draft.job.is_past:
        ensure_part(draft.lake, scope, draft.job.repo, part, compute)
    elif not is_stored(draft, scope, part):
        draft.batch.add_part(scope, part, compute().get)
