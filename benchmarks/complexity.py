"""Compares `nodes.complexity` with lizard's, function by function, on some checkouts.

    pip install lizard
    python benchmarks/complexity.py CHECKOUT... [--show 10]

Two functions are the same if they have one name and end on one line. lizard lists some anonymous functions apart,
where codelake counts them for the function around them, so their decisions are added to that one first.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import lizard

import codelake

FUNCTIONS = """
SELECT language, path, list((name, start_line, end_line, complexity)) AS functions
FROM nodes WHERE complexity IS NOT NULL GROUP BY ALL ORDER BY ALL
"""
ANONYMOUS = re.compile(r"|\(anonymous\)|anonymous__\d+")


class Pair(NamedTuple):
    place: str
    ours: int
    theirs: int


def pairs_in(file: Path, functions: list[tuple[str, int, int, int]]) -> Iterator[Pair]:
    found = lizard.analyze_file(str(file)).function_list
    extra: dict[tuple[str, int], int] = defaultdict(int)
    for unnamed in (each for each in found if ANONYMOUS.fullmatch(each.name)):
        around = [one for one in functions if one[1] <= unnamed.start_line and unnamed.end_line <= one[2]]
        if around:
            name, _, end, _ = max(around, key=lambda one: one[1])
            extra[name, end] += unnamed.cyclomatic_complexity - 1
    theirs = {(each.name.replace("::", ".").rpartition(".")[2], each.end_line): each for each in found}
    for name, start, end, complexity in functions:
        if same := theirs.get((name, end)):
            yield Pair(f"{file}:{start} {name}", complexity, same.cyclomatic_complexity + extra[name, end])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--show", type=int, default=0, help="list this many of each language's largest differences")
    options = parser.parse_args()
    pairs: dict[str, list[Pair]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int)
    for checkout in options.checkouts:
        with tempfile.TemporaryDirectory() as lake:
            command = [sys.executable, "-m", "pipeline.cli", "index", checkout, "--skip-blame", "--lake", lake]
            subprocess.run(command, check=True, capture_output=True)
            with codelake.connect(lake) as graph:
                rows = graph.duckdb().execute(FUNCTIONS).fetchall()
        for language, path, functions in rows:
            totals[language] += len(functions)
            pairs[language] += pairs_in(checkout / path, functions)
    print("| language | functions | compared | equal | within 1 | correlation |\n|---|---|---|---|---|---|")
    for language, own in sorted(pairs.items()):
        if len({pair.ours for pair in own}) > 1:
            shares = (sum(abs(pair.ours - pair.theirs) <= gap for pair in own) / len(own) for gap in (0, 1))
            correlation = statistics.correlation([pair.ours for pair in own], [pair.theirs for pair in own])
            cells = (f"{totals[language]:,}", f"{len(own):,}", *(f"{share:.1%}" for share in shares))
            print(f"| {language} | {' | '.join(cells)} | {correlation:.3f} |")
    for own in pairs.values():
        for pair in sorted(own, key=lambda pair: -abs(pair.ours - pair.theirs))[: options.show]:
            print(f"{pair.place}: {pair.ours}, lizard {pair.theirs}")


if __name__ == "__main__":
    main()
