"""`--verbose`, `--help`, and the one line that a failure prints."""

import logging
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.cli.app import COMMANDS
from pipeline.lake.lake import Lake
from tests import child_functions
from tests.processes import until
from tests.workspace import COMMAND

RECORD = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} pipeline\.[\w.]+: (.*)", re.MULTILINE)


def test_verbose_tells_what_a_run_did_also_in_its_children(space):
    space.commit({"a.py": "a = 1", "b.py": "b = 2"})
    assert not RECORD.search(space.index().err)
    said = "\n".join(RECORD.findall(space.index({"a.py": "a = 3"}, "--verbose").err))
    for expected in (
        "git -C",
        "parsed 1 files; 1 came from the cache",
        "1 of 2 python files changed",
        "resolving a.py",
        "pointed shop/current at the build",
    ):
        assert expected in said
    assert not RECORD.search(space.index().err)


@pytest.mark.parametrize(
    "words", ["--verbose source list", "source --verbose list", "source list --verbose", "--verbose status --verbose"]
)
def test_verbose_adds_one_traceback_wherever_it_stands(space, words):
    outcome = space.attempt(*words.split())
    assert (outcome.code, outcome.err.count("Traceback")) == (3, 1)
    assert outcome.err.splitlines()[-1].startswith("codelake: no lake at")


def test_an_unexpected_error_in_a_child_is_one_line_until_verbose_shows_where(space, monkeypatch):
    monkeypatch.setattr("pipeline.build.resolving.resolve_languages", child_functions.throw_with_secrets)
    space.write({"a.py": "a = 1"})
    quiet, verbose = (space.attempt("index", space.repo, *flags) for flags in ((), ("--verbose",)))
    assert (quiet.code, "Traceback" in quiet.err) == (1, False)
    assert re.fullmatch("codelake: unexpected KeyError: .* --verbose for the traceback", quiet.err.splitlines()[-1])
    assert "In child process" in verbose.err and "in throw_with_secrets" in verbose.err
    assert "hunter" not in quiet.err + verbose.err


def test_a_wait_for_a_lock_is_logged(tmp_path, caplog):
    lake = Lake.open(tmp_path, create=True)

    def take_lock():
        with lake.lock("busy"):
            pass

    with caplog.at_level(logging.INFO, "pipeline"), ThreadPoolExecutor() as threads, lake.lock("busy"):
        threads.submit(take_lock)
        until(lambda: "waiting for the lock busy" in caplog.text)


def test_help_groups_every_command_by_task():
    shown = subprocess.check_output([*COMMAND, "--help"], text=True)
    for heading, names in COMMANDS.items():
        section = shown.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
        assert re.findall(r"^  (\w+)", section, re.MULTILINE) == list(names)


@pytest.mark.parametrize("code", ["from pipeline.cli import main; main()", "import codelake"])
def test_windows_is_told_to_use_wsl(code):
    like_windows = "import signal, sys; sys.platform = 'win32'; del signal.SIGHUP"
    without_modules = "sys.modules.update(fcntl=None, resource=None)"
    done = subprocess.run([sys.executable, "-c", f"{like_windows}; {without_modules}; {code}"], capture_output=True)
    assert done.returncode and b"WSL" in done.stderr.splitlines()[-1]
    assert code == "import codelake" or done.stderr.count(b"\n") == 1
