"""A draft in; a published build out: seal it, add its layers, move the refs, link, and write the catalog."""

from datetime import UTC, datetime

from pipeline.errors import UsageError
from pipeline.lake.catalog import write_catalog
from pipeline.lake.refs import CURRENT, Build, Ref, current_refs, read_build, read_ref, write_ref
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.lake.schema.history import EVENTS
from pipeline.lake.store import Lake
from pipeline.stages.authorship import authorship_layer
from pipeline.stages.cross_repo import link_repositories
from pipeline.stages.draft import Draft


def run(draft: Draft) -> None:
    build = draft.stored_build()
    if build is None:
        from pipeline.stages.sealing import seal  # imports Polars, which an unchanged repository never needs

        build = seal(draft)
    with draft.timed("events"):
        layers = {EVENTS: _events(draft, build)}
    with draft.timed("authorship"):
        layers[AUTHORSHIP] = authorship_layer(draft, build)
    with draft.timed("publish"):
        _publish(draft, build, layers)
    with draft.timed("cross_repo"):
        link_repositories(draft.lake)
    with draft.timed("catalog"):
        write_catalog(draft.lake)


def _events(draft: Draft, build: Build) -> list[str]:
    before = read_ref(draft.lake, draft.job.repo)
    if before is None or CURRENT not in draft.job.refs or not read_build(draft.lake, before.repo, before.build):
        return []
    if before.build == build.id:
        return before.layers.get(EVENTS, [])
    from pipeline.stages.events import store_events

    return [store_events(draft.lake, before.repo, before.build, build.id)]


def _publish(draft: Draft, build: Build, layers: dict[str, list[str]]) -> None:
    job, commit = draft.job, draft.state.commit
    ref = Ref(
        repo=job.repo,
        url=job.url,
        location=job.folder or job.source.location,
        build=build.id,
        snapshot_hash=build.snapshot_hash,
        node_count=build.rows["nodes"],
        edge_count=build.rows["edges"],
        day=job.day,
        published_at=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=commit,
        layers=layers,
    )
    names = {f"commits/{commit}": commit, f"days/{job.day}": "day" in job.refs, CURRENT: CURRENT in job.refs}
    with draft.lake.shared_lock():
        refuse_shared_url(draft.lake, job.repo, job.url)
        for name in filter(names.get, names):
            write_ref(draft.lake, name, ref)


def refuse_shared_url(lake: Lake, repo: str, url: str) -> None:
    """Node hashes start from the URL, so two repositories with one URL would share them."""
    for other in current_refs(lake):
        if other.url == url and other.repo != repo:
            raise UsageError(f"{other.repo} already has the URL {url}: pass --repo {other.repo}, or another --url")
