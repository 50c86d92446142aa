"""How codelake grows: with a repository's size, and with a lake's width and age. Linux only.

    python benchmarks/scale.py trees BASE [OTHER...] [--copies 10] [--runs 1] [--phases]
    python benchmarks/scale.py lake TREE PAST [--repos 100] [--runs 5] [--keep FOLDER]

`trees` indexes BASE, renamed copies of BASE as one repository, and each OTHER. The exit code is 1 unless the copies
cost at most 1.2 times BASE for each copy, in time and in memory, and every build stays under 6 GiB.

`lake` builds a lake from a small TREE, and gives each repository the past of the lake PAST, which `backfill.py --keep`
leaves. It times publishing before and after that, then queries. The exit code is 1 unless each query on one repository
takes under a second, and publishing an edit at most 1.2 times as long as in the young lake.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import aged_lake
from measuring import CODELAKE, Command, CommandError, Cost, example, measure, use_cores

from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.marks import WHOLE_LAKE, Marks, change_marks
from pipeline.lake.refs import current_refs, repositories

SLACK = 1.2
MOST_MIB = 6 * 1024
QUERY_SECONDS = 1
QUICK = ("--skip-blame", "--no-enrich")
STOCK = "import duckdb, sys; duckdb.execute(open('catalog.sql').read()).execute(sys.argv[1]).fetchall()"


def renamed_copies(tree: Path, folder: Path, count: int) -> Path:
    """Each copy's top packages get a number, in paths and in text, and each source file a last line of its own.

    So no copy's imports reach another, and no copy is spared a parse by the cache of another.
    """
    packages = [marker.parent.name for marker in (*tree.glob("*/__init__.py"), *tree.glob("src/*/__init__.py"))]
    names = re.compile(rb"\b(%s)\b" % "|".join(map(re.escape, packages)).encode() if packages else rb"(?!)")
    files = [file for file in tree.rglob("*") if file.is_file() and ".git" not in file.relative_to(tree).parts]
    for file in files:
        path, content = os.fsencode(file.relative_to(tree)), file.read_bytes()
        for number in range(count):
            renamed = rb"\g<0>%d" % number
            copy = folder / f"copy{number}" / os.fsdecode(names.sub(renamed, path))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content if b"\0" in content else names.sub(renamed, content) + b"\n" * (number + 1))
    return folder


def index_cold(tree: Path, label: str, runs: int, phases: bool) -> Cost:
    """The quickest run."""
    results = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            cost = measure([*CODELAKE, "index", tree, *QUICK, "--lake", folder], sample_every=0.2)
            (ref,) = current_refs(Lake.open(folder))
            results.append((cost, list(_phases(Path(folder), cost))))
    cost, lines = min(results, key=lambda result: result[0].seconds)
    counts = f"{ref.node_count:>11,}{ref.edge_count:>12,}"
    print(f"{label:<28}{counts}{cost.seconds:>9.1f}{cost.cpu_seconds:>9.1f}{cost.peak_mib:>8,}", flush=True)
    if phases:
        print(*lines, sep="\n", flush=True)
    return cost


def _phases(lake: Path, cost: Cost) -> Iterator[str]:
    """Each stage's time and peak memory, counted back from the run's end; `fts` runs beside `snapshot`."""
    run = json.loads(next(lake.glob("runs/*/*.json")).read_bytes())
    seconds = {timing["stage"]: timing["seconds"] for timing in run["timings"] if timing["step"] is None}
    seconds["snapshot"] = max(seconds["snapshot"], seconds.pop("fts"))
    start = datetime.fromisoformat(run["finished_at"]).timestamp() - sum(seconds.values())
    for stage, length in seconds.items():
        steps = [(t["step"], t["seconds"]) for t in run["timings"] if t["stage"] == stage and t["step"]]
        in_turn = steps if stage in ("postprocessing", "finalization") else []
        for step, taken in [*in_turn, ("", length - sum(taken for _, taken in in_turn))]:
            peak = max((mib for moment, mib in cost.memory.items() if start <= moment <= start + taken), default=0)
            if taken >= cost.seconds / 100:
                yield f"  {stage + ' ' + step:<49}{taken:>9.1f}{'':>9}{peak:>8,}"
            start += taken


def measure_trees(given: argparse.Namespace) -> bool:
    print(f"{'':<28}{'nodes':>11}{'edges':>12}{'s':>9}{'CPU s':>9}{'MiB':>8}")
    base, *others = (index_cold(tree, tree.resolve().name, given.runs, given.phases) for tree in given.trees)
    held = all(cost.peak_mib < MOST_MIB for cost in (base, *others))
    if not given.copies:
        return held
    with tempfile.TemporaryDirectory() as folder:
        copies = renamed_copies(given.trees[0], Path(folder, "copies"), given.copies)
        cost = index_cold(copies, f"{given.copies} copies", given.runs, given.phases)
    ratios = cost.seconds / base.seconds, cost.cpu_seconds / base.cpu_seconds, cost.peak_mib / base.peak_mib
    print("the copies took {:.1f} times the time, {:.1f} times the CPU and {:.1f} times the memory".format(*ratios))
    return held and cost.peak_mib < MOST_MIB and max(ratios) <= SLACK * given.copies


def quickest(label: str, costs: list[Cost]) -> float:
    seconds = min(cost.seconds for cost in costs)
    print(f"{label:<44}{seconds:>8.2f}{min(cost.cpu_seconds for cost in costs):>8.2f}", flush=True)
    return seconds


def set_last_gc(lake: Lake, owner: str, moment: float) -> None:
    def change(marks: Marks) -> None:
        marks.collected_at = marks.compacted_at = moment

    change_marks(lake, owner, change)


def publishing(scratch: Path, lake: Lake, age: str, runs: int) -> list[float]:
    def publish(repo: str, *, edited: bool = True, due: str | None = None) -> Cost:
        if edited:
            aged_lake.edit(scratch, repo, str(time.time_ns()))
        for owner in (WHOLE_LAKE, repo):
            set_last_gc(lake, owner, 0 if owner == due else time.time())
        source = (aged_lake.folder_of(scratch, repo), "--repo", repo, "--url", aged_lake.url_of(repo))
        return measure([*CODELAKE, "index", *source, *QUICK, "--lake", lake.root])

    repo = aged_lake.name_of(1)
    cases = {
        "an edit": lambda: publish(repo),
        "no change": lambda: publish(repo, edited=False),
        "an edit, compacting its repository": lambda: publish(repo, due=repo),
        "an edit, collecting the lake": lambda: publish(repo, due=WHOLE_LAKE),
        "an edit of what all import": lambda: publish(aged_lake.LIBRARY),
    }
    return [quickest(f"{age}: {case}", [action() for _ in range(runs)]) for case, action in cases.items()]


def querying(lake: Lake, runs: int) -> list[float]:
    repo = aged_lake.name_of(1)
    days = read_history(lake, repo).days
    day = list(days)[len(days) // 2]
    count = "SELECT edge_type, count(*) FROM {} WHERE repo = '" + repo + "' GROUP BY ALL"
    now, then, events = map(count.format, ("edges", f"edges_at('{day}')", "edge_events"))
    own: dict[str, Command] = {
        "sql": ["sql", now],
        "sql --at REPO:DAY": ["sql", now, "--at", f"{repo}:{day}"],
        "sql --at COMMIT": ["sql", now, "--at", f"{repo}:{days[day].commit}"],
        "sql, edges_at": ["sql", then],
        "sql, edge_events": ["sql", events],
        "search": ["search", f"{repo} entry"],
        "search --at REPO:current": ["search", f"{repo} entry", "--at", f"{repo}:current"],
        "callers": ["callers", f"{repo}_entry"],
        "search --at REPO:DAY": ["search", "parse", "--at", f"{repo}:{day}"],
        "log --repo": ["log", "--repo", repo],
    }
    commands: dict[str, Command] = {label: [*CODELAKE, *words, "--lake", lake.root] for label, words in own.items()}
    commands["stock DuckDB"] = [sys.executable, "-P", "-c", STOCK, now]
    return [quickest(label, [measure(words, cwd=lake.root) for _ in range(runs)]) for label, words in commands.items()]


def querying_all(lake: Lake) -> None:
    """What reads much of the past, once each."""
    day = next(iter(read_history(lake, aged_lake.LIBRARY).days))
    commands: dict[str, Command] = {
        "log": ["log"],
        "edges_history": ["sql", "SELECT repo, count(*) FROM edges_history WHERE edge_type = 'calls' GROUP BY ALL"],
        "edges_per_week.sql": ["sql", example("edges_per_week")],
        "sql --at DAY, the first time": ["sql", "SELECT count(*) FROM edges", "--at", day],
        "sql --at DAY, again": ["sql", "SELECT count(*) FROM edges", "--at", day],
        "gc --dry-run": ["gc", "--dry-run"],
    }
    for label, words in commands.items():
        quickest(f"all repositories: {label}", [measure([*CODELAKE, *words, "--lake", lake.root])])


def measure_lake(given: argparse.Namespace) -> bool:
    donor = Lake.open(given.past)
    past = read_history(donor, repositories(donor)[0])
    scratch = (given.keep or Path(tempfile.mkdtemp())).resolve()
    try:
        lake = Lake.open(scratch / "lake", create=True)
        aged_lake.build_today(lake, given.tree, scratch, given.repos)
        print(f"{'':<44}{'s':>8}{'CPU s':>8}")
        young = publishing(scratch, lake, "1 day", given.runs)
        aged_lake.add_past(lake, scratch, repositories(lake), past)
        old = publishing(scratch, lake, f"{len(past.days)} days", given.runs)
        queries = querying(lake, given.runs)
        querying_all(lake)
    finally:
        if not given.keep:
            shutil.rmtree(scratch)
    return max(queries) < QUERY_SECONDS and old[0] <= SLACK * young[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cores", type=int, default=2)
    parts = parser.add_subparsers(required=True)
    trees = parts.add_parser("trees")
    trees.add_argument("trees", type=Path, nargs="+")
    trees.add_argument("--copies", type=int, default=10, help="of the first tree; 0 for none")
    trees.add_argument("--runs", type=int, default=1)
    trees.add_argument("--phases", action="store_true", help="also each phase that takes a hundredth of the time")
    trees.set_defaults(measure=measure_trees)
    lake = parts.add_parser("lake")
    lake.add_argument("tree", type=Path)
    lake.add_argument("past", type=Path)
    lake.add_argument("--repos", type=int, default=100)
    lake.add_argument("--runs", type=int, default=5)
    lake.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    lake.set_defaults(measure=measure_lake)
    given = parser.parse_args()
    if given.runs < 1 or getattr(given, "repos", 2) < 2:
        parser.error("--runs takes a number from 1, and --repos from 2")
    use_cores(given.cores)
    try:
        held = given.measure(given)
    except CommandError as error:
        sys.exit(str(error))
    print(f"load {os.getloadavg()[1]:.1f}")
    sys.exit(not held)


if __name__ == "__main__":
    main()
