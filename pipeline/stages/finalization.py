"""Stage 6: commits the draft as a build, adds its layers, moves the refs, updates the catalog, and runs gc.

A past day is not stored whole. It goes into the draft's batch, which a backfill shares among many days.
"""

from datetime import UTC, datetime
from pathlib import Path

from pipeline.advisories.comparing import compare_after_build
from pipeline.build.draft import Draft
from pipeline.build.layers.authorship import authorship_layer
from pipeline.build.layers.commit_log import commit_log_layer
from pipeline.build.layers.cross_repo import link_repositories
from pipeline.build.publishing import publish
from pipeline.lake.catalog import write_catalog
from pipeline.lake.gc.collect import collect
from pipeline.lake.records import Build, Ref
from pipeline.lake.schema import registry_key
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.lake.schema.commit_log import COMMIT_LOG
from pipeline.sources.blame import History
from pipeline.sources.git import Git


def run(draft: Draft) -> None:
    lake, job = draft.lake, draft.job
    build = draft.stored_build() or _commit(draft)
    draft.ref = ref = ref_of(draft, build, _layers_from_git(draft, build))
    if draft.shares_batch:
        return
    if job.is_past:
        from pipeline.build.past_days import publish_days  # imports Polars

        with draft.timed("publish"):
            publish_days(lake, draft.batch, [(ref, draft.state.notes)])
        has_new_day = False  # that is compacted already
    else:
        has_new_day = publish(draft, ref)
        with draft.timed("cross_repo"):
            link_repositories(lake, job.repo)
        compare_after_build(lake, job.repo)
        with draft.timed("catalog"):
            write_catalog(lake)
    if not job.for_review:
        with draft.timed("collect"):
            collect(lake, job.repo, has_new_day=has_new_day)


def _layers_from_git(draft: Draft, build: Build) -> dict[str, list[str]]:
    job = draft.job
    if not job.source.blame:
        return {}
    if not job.git or not job.commit:
        draft.state.notes.append("no authorship or commit log: the folder has no git history")
        return {}
    history = History(Git(Path(job.git)), job.commit, job.subfolder, working_tree=draft.state.commit is None)
    with draft.timed("authorship"):
        authors = authorship_layer(draft, build, history)
    with draft.timed("commit_log"):
        return {AUTHORSHIP: authors, COMMIT_LOG: commit_log_layer(draft, history)}


def _commit(draft: Draft) -> Build:
    # These import Polars, which an unchanged run never needs.
    from pipeline.build.commit import commit_build, quarantine_invalid_rows
    from pipeline.stages import fts, snapshot

    for table in ("merkle",) if draft.job.is_past else ("merkle", "postings"):
        draft.tables.read(table)  # raises if an earlier stage has not run
    with draft.timed("validate"):
        if quarantine_invalid_rows(draft):
            snapshot.run(draft)
            fts.run(draft)
    with draft.timed("write"):
        return commit_build(draft)


def ref_of(draft: Draft, build: Build, layers: dict[str, list[str]]) -> Ref:
    job = draft.job
    return Ref(
        repo=job.repo,
        url=job.url,
        location=job.folder or job.source.location,
        build=build.id,
        snapshot_hash=build.snapshot_hash,
        node_count=build.rows["nodes"],
        edge_count=build.rows["edges"],
        day=job.day,
        published_at=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=draft.state.commit,
        layers=layers,
        fingerprint=build.fingerprint,
        branch=job.source.branch,
        place=job.place,
        planned_at=job.planned_at,
        release=build.release,
        registry=registry_key(),
        shares_log=bool(layers.get(COMMIT_LOG)) and job.tip not in (None, job.commit),
    )
