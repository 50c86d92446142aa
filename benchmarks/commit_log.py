"""Compares the commit log, line counts and lines by author with git's own, and measures what the log costs.

    python benchmarks/commit_log.py REPOSITORY...

Each repository is cloned, and read at its HEAD. Times are CPU seconds, with those of git.
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import codelake
from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.build.fingerprint import load_versions
from pipeline.build.layers.commit_log import commit_log_layer
from pipeline.lake.cache import Cache
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.sources.blame import History
from pipeline.sources.git import Git


def git(clone: Path, *words: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *words], stdin=subprocess.DEVNULL).decode(errors="replace")


def numstat(clone: Path, *words: str) -> list[tuple[str, str, str]]:
    return re.findall(r"^([\d-]+)\t([\d-]+)\t(.*)$", git(clone, "-c", "core.quotePath=false", *words), re.MULTILINE)


def log_seconds(lake: Lake, clone: Path, revision: str) -> float:
    job = indexing.plan_now(lake, "measured", Source(str(clone)), revision)
    draft, before = Draft.start(lake, "log", job), sum(os.times()[:4])
    commit_log_layer(draft, History(Git(clone), job.commit, "", working_tree=False))
    return sum(os.times()[:4]) - before


def compare(clone: Path, lake: Lake) -> dict[str, tuple[object, object]]:
    """Ours and git's."""
    indexing.index(lake, indexing.plan_now(lake, "measured", Source(str(clone))))
    with codelake.connect(str(lake.root)) as graph:
        commits = graph.frame("commits").height
        changes = graph.sql("SELECT count(*), sum(added), sum(removed) FROM file_changes").row(0)
        lines = dict(graph.sql("SELECT path, lines FROM files WHERE lines IS NOT NULL").rows())
        authors = graph.sql("SELECT path, author_email, lines FROM file_authors").rows()
    counted = numstat(clone, "log", "--numstat", "--format=")
    sums = [sum(int(row[column]) for row in counted if row[column] != "-") for column in (0, 1)]
    empty = git(clone, "hash-object", "-t", "tree", "--stdin").strip()
    whole = {path: added for added, _, path in numstat(clone, "diff", "--numstat", empty, "HEAD")}
    blamed = Counter(
        (path, address.lower())
        for path in {row[0] for row in authors}
        for address in re.findall(r"\nauthor-mail <(.*)>", git(clone, "blame", "--line-porcelain", "HEAD", "--", path))
    )
    return {
        "commits": (commits, int(git(clone, "rev-list", "--count", "HEAD"))),
        "changes, added, removed": (tuple(map(int, changes)), (len(counted), *sums)),
        "files with equal lines": (sum(whole[path] == str(count) for path, count in lines.items()), len(lines)),
        "equal rows of file_authors": (sum(blamed[row[:2]] == row[2] for row in authors), len(blamed)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    import_module("pipeline.build.layers.commit_rows")  # so that no measurement includes loading Polars
    for repository in parser.parse_args().repositories:
        with tempfile.TemporaryDirectory() as scratch:
            clone = Path(scratch, "clone")
            git(repository, "clone", "-q", "--bare", "--shared", ".", str(clone))
            lake = Lake.open(Path(scratch, "lake"), create=True)
            load_versions(Cache(lake, "code"))
            cold, later, same = (log_seconds(lake, clone, revision) for revision in ("HEAD~1", "HEAD", "HEAD"))
            print(f"{repository}: the log takes {cold:.2f} s cold, {later:.2f} after a commit, {same:.2f} unchanged")
            for name, (ours, theirs) in compare(clone, lake).items():
                print(f"  {name}: {ours}" + ("" if ours == theirs else f", but git has {theirs}"))


if __name__ == "__main__":
    main()
