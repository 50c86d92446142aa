"""Measures what the history of a repository costs: to backfill, to store and to query. Linux only.

    python benchmarks/backfill.py PATH [--days 365] [--skip-blame] [--keep FOLDER]

A scratch clone gets the last commits of PATH again, dated one a day, so every day has a change. The exit code is 1
unless five of the days equal their cold builds, a day takes at most a quarter of a cold build's CPU time, and the
weekly trend of the most called function takes under a second.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from measuring import CODELAKE, Command, CommandError, Cost, example, measure, use_cores

from pipeline.lake.lake import Lake
from pipeline.lake.parquet_sql import quote
from pipeline.lake.records import COMMITS
from pipeline.lake.refs import read_ref

REPO = "measured"
SAMPLES = 5
MEGABYTE = 10**6
MOST_CALLED = """
SELECT qualified_name FROM nodes JOIN edges ON target_hash = node_hash JOIN sites USING (edge_hash)
WHERE edge_type = 'calls' AND kind IN ('function', 'method') GROUP BY ALL ORDER BY count(*) DESC, qualified_name LIMIT 1
"""


def run(*words: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}), check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def codelake(lake: Path, *words: str | Path) -> Command:
    return [*CODELAKE, *words, "--lake", lake]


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


def stored(lake: Path, folder: str = "") -> str:
    files = [file for file in (lake / folder).rglob("*") if file.is_file()]
    sizes = [file.stat().st_size for file in files if folder or not file.is_relative_to(lake / "cache")]
    return f"{sum(sizes) / MEGABYTE:.1f} MB in {len(sizes):,} files"


def show(label: str, cost: Cost) -> Cost:
    memory = f"{cost.peak_mib:>8,} MiB" if cost.memory else ""
    print(f"{label:<36}{cost.seconds:>9.2f} s{cost.cpu_seconds:>9.2f} CPU s{memory}", flush=True)
    return cost


def cold_builds(clone: Path, lake: Path, commits: list[str], flags: list[str]) -> tuple[Cost, bool]:
    """The cheapest of them, and whether each has the snapshot hash that the backfill gave its commit."""
    costs, same = [], True
    for commit in commits:
        with tempfile.TemporaryDirectory() as folder:
            costs.append(measure(codelake(Path(folder), "index", clone, "--repo", REPO, "--commit", commit, *flags)))
            cold, warm = (read_ref(Lake.open(each), REPO, f"{COMMITS}/{commit}") for each in (folder, lake))
            same &= cold is not None and warm is not None and cold.snapshot_hash == warm.snapshot_hash
            size = stored(Path(folder))
    print(f"the last build alone: {size}; equal to the cold builds: {same}")
    return show("a cold build", min(costs, key=lambda cost: cost.cpu_seconds)), same


def queries(lake: Path, day: date) -> Cost:
    """Returns the cost of the trend."""

    def best(label: str, *words: str) -> Cost:
        return show(label, min((measure(codelake(lake, *words)) for _ in range(3)), key=lambda cost: cost.seconds))

    (name,) = json.loads(run(*codelake(lake, "sql", MOST_CALLED, "--format=json")))[0].values()
    trend = example("deprecated_call_sites").replace("'payments.charge'", quote(name))
    for words in (("callers", name, "--at", str(day)), ("search", "parse", "--at", str(day))):
        show(f"{words[0]} --at, the first time", measure(codelake(lake, *words)))
        best(f"{words[0]} --at, again", *words)
    best("log", "log")
    best("hotspots", "sql", "FROM hotspots ORDER BY score DESC LIMIT 10")
    show("verify", measure(codelake(lake, "verify")))
    rows = json.loads(run(*codelake(lake, "sql", trend, "--format=json")))
    print(f"the trend of {name} has {len(rows)} rows, from {rows[0]['sites']} to {rows[-1]['sites']} sites")
    return best("the weekly trend", "sql", trend)


def measure_history(source: Path, scratch: Path, count: int, flags: list[str]) -> bool:
    days = [datetime.now(UTC).date() - timedelta(count - offset) for offset in range(count)]
    clone, lake = scratch / "clone.git", scratch / "lake"
    commits = one_commit_a_day(source, clone, days)
    run(*codelake(lake, "source", "add", clone, "--repo", REPO, *flags))
    with (lake / "codelake.toml").open("a") as settings:
        settings.write("\n[retention]\ngrace_minutes = 0\n")

    past = show(
        "the backfill", measure(codelake(lake, "backfill", f"--from={days[0]}", f"--to={days[-2]}"), sample_every=2)
    )
    show("one more night", measure(codelake(lake, "backfill", f"--from={days[-1]}")))
    run(*codelake(lake, "gc"))
    print(f"{count} days: {stored(lake)}, of which the past is {stored(lake, 'past')}; cache {stored(lake, 'cache')}")
    sampled = [commits[(count - 1) * number // (SAMPLES - 1)] for number in range(SAMPLES)]
    cold, same = cold_builds(clone, lake, sampled, flags)
    share = past.cpu_seconds / (count - 1) / cold.cpu_seconds
    print(f"a day takes {share:.2f} of a cold build's CPU time")
    return queries(lake, days[-max(2, count // 10)]).seconds < 1 and same and share <= 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--skip-blame", action="store_true")
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    given = parser.parse_args()
    if given.days < SAMPLES:
        parser.error(f"--days takes a number from {SAMPLES}")
    use_cores(2)
    flags = ["--skip-blame"] if given.skip_blame else []
    with tempfile.TemporaryDirectory() as scratch:
        try:
            held = measure_history(given.path, (given.keep or Path(scratch)).resolve(), given.days, flags)
        except CommandError as error:
            sys.exit(str(error))
    print(f"load {os.getloadavg()[1]:.1f}")
    sys.exit(not held)


if __name__ == "__main__":
    main()
