"""Runs the tutorial's `sh` blocks in order. A `text` block is the output of the block before it; `...` is any text."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from tests.assets.test_up import SCHEDULES, ask, free_port
from tests.processes import started, until

ROOT = Path(__file__).parents[1]
STEPS = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    *steps, (last, _) = STEPS
    script = "".join(f"{commands}printf '\\0'\n" for commands, _ in steps)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"HOME": str(tmp_path), "PATH": path}
    done = subprocess.run(["bash", "-ec", script], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    printed = zip(steps, done.stdout.split("\0"), strict=False)
    answers = [(shown, output) for (_, shown), output in printed if shown]
    assert len(answers) >= 5
    for shown, output in answers:
        assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), output

    # The last command runs until it is stopped, so it gets a free port and a process of its own.
    space, port = SimpleNamespace(folder=tmp_path, lake=tmp_path / "codelake-tutorial/.codelake"), free_port()
    with started(space, *last.split()[1:], "--port", port) as server:
        until(lambda: f":{port}" in server.said() or server.poll() is not None)
        (repository,) = ask(port, SCHEDULES)["repositoriesOrError"]["nodes"]
        assert {"name": "nightly", "scheduleState": {"status": "RUNNING"}} in repository["schedules"]
        server.terminate()
        server.wait()
