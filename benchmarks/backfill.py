"""Measures the time and storage of backfilling a repository's last commits, against a cold build of each.

    python benchmarks/backfill.py PATH [--commits 30] [--skip-blame]

A backfill builds one commit a day, so a scratch clone gets the same commits, dated one a day. The exit code is 1
unless both ways give the same snapshot hashes and the backfill takes under half the time, on the clock and in CPU.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from pipeline.lake.lake import Lake
from pipeline.lake.records import COMMITS
from pipeline.lake.refs import read_ref

REPO = "measured"
MEGABYTE = 10**6


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        before, started = os.times(), time.perf_counter()
        yield
        after = os.times()
        self.seconds += time.perf_counter() - started
        self.cpu_seconds += after.children_user + after.children_system - before.children_user - before.children_system


def run(*words: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}), check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def codelake(lake: Path, *words: str | Path) -> str:
    return run(sys.executable, "-P", "-m", "pipeline.cli", *words, "--lake", lake)


def one_commit_a_day(source: Path, clone: Path, days: list[date]) -> list[str]:
    """The last first-parent commits again, with their trees, authors and merged branches."""
    run("git", "clone", "--quiet", "--bare", source, clone)
    log = run("git", "-C", clone, "log", "--first-parent", f"-{len(days)}", "--format=%T%x00%P%x00%an%x00%ae")
    if len(log.splitlines()) < len(days):
        sys.exit(f"{source} has fewer than {len(days)} first-parent commits")
    commits: list[str] = []
    for day, line in zip(days, reversed(log.splitlines()), strict=True):
        tree, parent_list, name, address = line.split("\0")
        parents = commits[-1:] + parent_list.split()[bool(commits) :]
        who = {"NAME": name, "EMAIL": address, "DATE": f"{day}T12:00:00+00:00"}
        env = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER") for field, value in who.items()}
        links = [word for parent in parents for word in ("-p", parent)]
        commits.append(run("git", "-C", clone, "commit-tree", tree, *links, "-m", str(day), env=env))
    run("git", "-C", clone, "update-ref", "HEAD", commits[-1])
    return commits


def megabytes(folders: list[Path]) -> float:
    return sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file()) / MEGABYTE


def report(label: str, cost: Cost, lakes: list[Path]) -> None:
    tables = megabytes([lake / "tables" for lake in lakes])
    times = f"{cost.seconds:7.1f} s {cost.cpu_seconds:7.1f} CPU s"
    print(f"{label:<9}{times} {tables:7.1f} MB of tables {megabytes(lakes):7.1f} MB in all", flush=True)


def measure(source: Path, scratch: Path, count: int, flags: list[str]) -> bool:
    days = [date.today() - timedelta(count + 1 - offset) for offset in range(count)]
    clone, lake = scratch / "clone.git", scratch / "lake"
    commits = one_commit_a_day(source, clone, days)

    warm = Cost()
    with warm.counting():
        codelake(lake, "source", "add", clone, "--repo", REPO, *flags)
        rows = json.loads(codelake(lake, "backfill", f"--from={days[0]}", f"--to={days[-1]}", "--format=json"))
    report("backfill", warm, [lake])

    cold, lakes = Cost(), {commit: scratch / commit for commit in commits}
    with cold.counting():
        for commit, empty in lakes.items():
            codelake(empty, "index", clone, "--repo", REPO, "--commit", commit, *flags)
    report("cold", cold, list(lakes.values()))

    refs = [read_ref(Lake.open(folder), REPO, f"{COMMITS}/{commit}") for commit, folder in lakes.items()]
    same = [(row["commit"], row["snapshot_hash"]) for row in rows] == [(r.commit, r.snapshot_hash) for r in refs if r]
    clock, cpu = warm.seconds / cold.seconds, warm.cpu_seconds / cold.cpu_seconds
    print(f"{count} commits, {sum(row['outcome'] == 'built' for row in rows)} distinct builds; equal snapshots: {same}")
    print(f"the backfill took {clock:.0%} of the time and {cpu:.0%} of the CPU; load {os.getloadavg()[1]:.1f}")
    return same and max(clock, cpu) < 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--skip-blame", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        held = measure(given.path, Path(scratch), given.commits, ["--skip-blame"] if given.skip_blame else [])
    sys.exit(not held)


if __name__ == "__main__":
    main()
