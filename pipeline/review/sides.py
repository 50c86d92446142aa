"""Builds the two sides of a change, unless the lake has them. No ref is moved."""

from collections.abc import Callable

from msgspec.structs import replace

from pipeline import indexing
from pipeline.build.draft import Job, Progress
from pipeline.build.fingerprint import fingerprint, profile
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build
from pipeline.lake.records import COMMITS, Ref
from pipeline.lake.refs import read_ref
from pipeline.sources.origin import Origin
from pipeline.stages.finalization import ref_of

Announce = Callable[[str], Progress | None]  # is told what is about to be built


def plain_source(source: Source) -> Source:
    """A review needs no authorship. It runs no language server or compiler, since a change may come from anyone."""
    return replace(source, blame=False, enrich=False, scip=None, full=False, edge_types=())


def build_side(lake: Lake, repo: str, origin: Origin, commit: str | None, announce: Announce) -> Ref:
    """The build of a commit, or of the working tree if that is None."""
    job = replace(indexing.plan_now(lake, repo, origin.source, commit, origin), refs=(), for_review=True)
    if commit and (ref := _stored(lake, job)):
        return ref
    draft = indexing.index(lake, job, announce(commit[:12] if commit else "the working tree"))
    build = draft.stored_build()
    assert build
    return ref_of(draft, build, {})


def _stored(lake: Lake, job: Job) -> Ref | None:
    ref = read_ref(lake, job.repo, f"{COMMITS}/{job.commit}")
    is_usable = ref and ref.fingerprint == fingerprint(profile(job)) and read_build(lake, job.repo, ref.build)
    return replace(ref, layers={}) if ref and is_usable else None
