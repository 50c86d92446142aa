"""Times `callers`, `search` and a depth-3 `impact` on a lake, on a warm connection and as whole commands.

    python benchmarks/queries.py LAKE [--symbol NAME]... [--text WORDS]... [--runs 15]

The default questions suit a lake of Django. The exit code is 1 unless each median is under 50 ms on a warm
connection, and each command's is under 3 times that of `python -c "import duckdb"`, which runs in turn with it.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake

WARM_MILLISECONDS = 50
TIMES_THE_IMPORT = 3
SYMBOLS = ["django.utils.text.slugify", "QuerySet.filter", "django.urls.base.reverse"]
TEXTS = ["password reset token", "cache middleware"]
COMMANDS = {"callers": "callers", "search": "search", "impact": "affected"}  # by macro; depth 3 is the default


def milliseconds(runs: int, *actions: Callable[[], object]) -> list[float]:
    """The median of each action, after one round that warms the caches."""

    def once(action: Callable[[], object]) -> float:
        started = time.perf_counter()
        action()
        return (time.perf_counter() - started) * 1000

    rounds = [[once(action) for action in actions] for _ in range(runs + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def python(*words: str | Path) -> None:
    done = subprocess.run([sys.executable, "-P", *words], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)


def measure(connection: Connection, macro: str, text: str, runs: int) -> bool:
    query = partial(connection.query, f"FROM {macro}($text)", {"text": text})
    command = partial(python, "-m", "pipeline.cli", COMMANDS[macro], text, "--lake", connection.lake.root)
    (warm,) = milliseconds(runs, query)
    whole, bare = milliseconds(runs, command, partial(python, "-c", "import duckdb"))
    rows = len(query().rows)
    print(f"{macro:<8}{text:<28}{rows:>6}{warm:>9.1f}{whole:>12.0f}{bare:>11.0f}{whole / bare:>7.2f}", flush=True)
    return rows > 0 and warm < WARM_MILLISECONDS and whole < TIMES_THE_IMPORT * bare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lake", type=Path)
    parser.add_argument("--symbol", action="append")
    parser.add_argument("--text", action="append")
    parser.add_argument("--runs", type=int, default=15)
    given = parser.parse_args()
    connection = Connection(Lake.open(given.lake))
    symbols = given.symbol or SYMBOLS
    questions = {"callers": symbols, "search": given.text or TEXTS, "impact": symbols}
    print(f"{'':<36}{'rows':>6}{'warm ms':>9}{'command ms':>12}{'import ms':>11}{'ratio':>7}")
    held = [measure(connection, macro, text, given.runs) for macro, texts in questions.items() for text in texts]
    print(f"load {os.getloadavg()[0]:.1f}")
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
