"""Real processes that are stopped, killed or denied space at a chosen point."""

import signal
import sys

import pytest

from tests.processes import members, started, until
from tests.workspace import DIGEST

OLD, NEW = {"a.py": "def old(): old()"}, {"a.py": "def new(): new()", "b.py": "import a\na.new()"}

PRELUDE = """
import logging, resource, sys
from pipeline.cli import main
from tests.child_functions import hang, hang_in_two_shares, log
log.addHandler(logging.StreamHandler())
"""
POINTS = {
    "worker": "from pipeline.build import extraction_pool; extraction_pool.extract_files = hang",
    "resolver": "from pipeline.build import resolving; resolving.resolve_languages = hang_in_two_shares",
    "moved in": "from pipeline.build import commit; commit.write_build = hang",
}


def altered(change):
    return [sys.executable, "-P", "-c", f"{PRELUDE}{change}\nmain()"]


def assert_recovers(space, before):
    assert space.sql(DIGEST) == before
    space.index()
    assert ("b.py::", "a.py::new") in space.edges("calls")


@pytest.mark.parametrize(
    ("point", "number"),
    [
        ("worker", signal.SIGINT),
        ("worker", signal.SIGKILL),
        ("resolver", signal.SIGTERM),
        ("resolver", signal.SIGKILL),
        ("moved in", signal.SIGKILL),
    ],
)
def test_a_signal_leaves_the_last_build_and_no_process(space, point, number):
    space.index(OLD)
    before = space.sql(DIGEST)
    with started(space, "index", space.write(NEW), command=altered(POINTS[point])) as run:
        until(lambda: "ready" in run.said())
        run.send_signal(number)
        code = run.wait()
        until(lambda: not members(run.pid))
    if number != signal.SIGKILL:
        assert code == 128 + number and "Traceback" not in run.said()
        assert run.said().endswith(f"codelake: stopped by {number.name}; what was published is intact\n")
    assert_recovers(space, before)


def test_a_write_that_finds_no_room_ends_in_one_line(space):
    space.index(OLD)
    before = space.sql(DIGEST)
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); sys.dont_write_bytecode = True"
    with started(space, "index", space.write(NEW), command=altered(limit)) as run:
        assert run.wait() == 3
    last = run.said().splitlines()[-1]
    assert last.startswith("codelake: cannot write") and str(space.lake) in last and "Traceback" not in run.said()
    assert not list(space.lake.glob("work/shop/*"))
    assert_recovers(space, before)
