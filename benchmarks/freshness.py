"""Time the check for a stale index, a second worktree, and the MCP server: `python benchmarks/freshness.py REPO FILE`.

REPO is a git repository, which is cloned into a temporary folder. FILE is a Python file in it, which is edited. Each
line gives the median of wall seconds, and of CPU seconds where the work is done by this process or a command.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import msgspec
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from pipeline.lake.cache import ReadersCache
from pipeline.lake.lake import Lake
from pipeline.lake.records import CURRENT
from pipeline.lake.refs import read_ref, write_ref
from pipeline.query.freshness.notes import TrackingConnection, concerned, stale_builds

RUNS = 5
SETTLE_SECONDS = 2.1  # until then a file's timestamps are not trusted
NUMBERS = count()


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def report(label, work, before=lambda: None, runs=RUNS):
    times = []
    for _ in range(runs):
        before()
        wall, cpu = time.perf_counter(), cpu_seconds()
        work()
        times.append((time.perf_counter() - wall, cpu_seconds() - cpu))
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{label:<52}{wall:8.3f} s wall{cpu:8.3f} s CPU", flush=True)


def run(folder, *words):
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stderr


def checker(main):
    connection = TrackingConnection(lake := Lake.open(main / ".codelake"))
    return lambda: stale_builds(connection, concerned(connection, main), partial(ReadersCache, lake), main)


def edit(file):
    file.write_text(f"{file.read_text()}\n\ndef added_{next(NUMBERS)}():\n    pass\n")


def time_checks(main, path):
    time.sleep(SETTLE_SECONDS)
    query = partial(run, main, "codelake", "search", "name")
    report("a command, with --at current", partial(query, "--at", "current"))
    report("a command", query)
    report("the check, unchanged", checker(main))
    report("the check, after a new folder", checker(main), lambda: (main / f"folder{next(NUMBERS)}").mkdir())
    time.sleep(SETTLE_SECONDS)
    report("the check, after an edit", checker(main), partial(edit, main / path))
    lake = Lake.open(main / ".codelake")
    others = [f"other{number}" for number in range(199)]
    for name in others:
        write_ref(lake, CURRENT, msgspec.structs.replace(read_ref(lake, "main"), repo=name, location=f"/srv/{name}"))
    report("the check, among 200 repositories", checker(main))
    run(lake.root / "refs", "rm", "-r", *others)


def time_server(main, path):
    client = Client(StdioServerParameters(command="codelake", args=["mcp"], env=dict(os.environ), cwd=main))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def ask():
            answer = portal.call(client.call_tool, "search", {"text": "added"}).content[0].text
            assert answer.startswith("definitions"), answer

        ask()
        report("an MCP call, unchanged", ask)
        report("an MCP call, just after an edit", ask, partial(edit, main / path))


def main(repository, path):
    os.environ.pop("CODELAKE_LAKE", None)
    with tempfile.TemporaryDirectory() as scratch:
        first, second = Path(scratch, "main"), Path(scratch, "second")
        run(scratch, "git", "clone", "-q", Path(repository).resolve(), first)
        run(first, "git", "worktree", "add", "-q", second)
        edit(second / path)
        for label, folder in (("the first worktree's first build", first), ("the second's, one file edited", second)):
            report(label, lambda folder=folder: print(run(folder, "codelake", "index").splitlines()[-2]), runs=1)
        time_checks(first, path)
        time_server(first, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
