"""Runs the chosen enrichers on a resolved graph, and merges their evidence into it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from pipeline.build.draft import Draft
from pipeline.enrich import chosen_enrichers
from pipeline.enrich.evidence import NAMING_TYPES, PLACE, Workspace
from pipeline.enrich.merging import merge, with_best_provenance
from pipeline.errors import InputError
from pipeline.graph import Graph
from pipeline.sources.commit_tree import CommitTree
from pipeline.sources.git import Git


def enrich(draft: Draft, graph: Graph) -> Graph:
    files = {listed.path: listed for listed in draft.state.files if listed.status in ("indexed", "partial")}
    with _folder(draft) as folder:
        workspace = Workspace(draft, folder, files, _sites(graph))
        for enricher in chosen_enrichers(draft.job.source).values():
            graph = merge(graph, enricher.gather(workspace), workspace)
        for name in files:  # raises if a file has changed, since evidence about it would land on the wrong names
            workspace.read(name)
    return with_best_provenance(graph)


def _sites(graph: Graph) -> pl.DataFrame:
    sites = pl.concat(
        frame.filter(pl.col("edge_type").is_in(NAMING_TYPES)).select(*PLACE, resolved=resolved)
        for frame, resolved in ((graph.unresolved, False), (graph.sites, True))
    )
    return sites.drop_nulls().group_by(PLACE).min().sort("resolved", *PLACE)


@contextmanager
def _folder(draft: Draft) -> Iterator[Path]:
    job = draft.job
    if job.folder is not None:
        yield Path(job.folder)
        return
    assert job.git and job.commit
    with TemporaryDirectory(prefix="codelake-") as temporary:
        top = Path(temporary, job.repo).resolve()
        # The whole commit, since a subfolder's build files may stand above it.
        with closing(CommitTree(Git(Path(job.git)), job.commit, "")) as tree:
            try:
                _copy(tree, top)
            except OSError as error:
                raise InputError(f"cannot copy the commit {job.commit[:12]} to {top}: {error.strerror}") from error
        yield top / job.subfolder


def _copy(tree: CommitTree, top: Path) -> None:
    """Copy a commit's regular files. Links are left out, so that nothing leads out of the copy."""
    pending = [""]
    while pending:
        folder = pending.pop()
        (top / folder).mkdir()
        for name, kind in tree.entries(folder):
            path = f"{folder}/{name}" if folder else name
            if name in ("", ".", "..") or name.lower() == ".git":
                continue
            if kind == "folder":
                pending.append(path)
            elif kind == "file":
                (top / path).write_bytes(tree.read(path))
