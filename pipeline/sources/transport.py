"""Runs the git commands that talk to a server. None can ask for a password, and none waits for ever."""

import os
import re
import selectors
import signal
import time
from pathlib import Path

from pipeline import processes
from pipeline.errors import InputError
from pipeline.sources.git import GitError, environment, failure_cause

_SILENCE_SECONDS = 120
_POLL_SECONDS = 0.02
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
# Git reports the progress of a small fetch only if it keeps the pack.
_SETTINGS = {"credential.interactive": "false", "fetch.unpackLimit": "1"}
_PROGRESS = re.compile(
    rb"Cloning into |From | [ *+=t-] |[A-Z][a-z ]+: +\d"
)  # how git's own lines start when all is well


def run_transport(folder: Path, *words: str) -> bytes:
    """Run a git command that uses the network. Pass `--progress`, because it is killed if it stays silent too long."""
    variables = environment(_SETTINGS) | _NO_PROMPT
    variables.pop("SSH_ASKPASS", None)  # a desktop's dialog, which git also opens for HTTP
    try:
        # In a new session there is no terminal on which ssh or a credential helper could ask.
        process = processes.start(["git", "-C", str(folder), *words], env=variables, new_session=True)
    except FileNotFoundError as error:
        raise InputError("git is not on PATH: install it") from error
    with process:
        try:
            output, errors = _read_until_exit(process)
        finally:
            if process.poll() is None:
                processes.signal_group(process.pid, signal.SIGKILL)
    if process.returncode:
        lines = (line for line in errors.splitlines() if line.strip() and not _PROGRESS.match(line))
        cause = failure_cause(b"\n".join(lines), process.returncode)
        raise GitError(f"git {words[0]} failed: {cause}", cause)
    return output


def _read_until_exit(process: processes.Process) -> tuple[bytes, bytes]:
    """Read stdout and stderr until git exits. Their end may never come: a shared ssh connection can keep them open."""
    assert process.stdout and process.stderr
    received = {pipe.fileno(): bytearray() for pipe in (process.stdout, process.stderr)}
    chosen = os.environ.get("GIT_HTTP_LOW_SPEED_TIME", "")  # git's own variable, here for every transport
    limit, heard_at = (chosen.isdecimal() and int(chosen)) or _SILENCE_SECONDS, time.monotonic()
    with selectors.DefaultSelector() as pipes:
        for number in received:
            pipes.register(number, selectors.EVENT_READ)
        while time.monotonic() < heard_at + limit:
            has_ended = process.poll() is not None
            ready = pipes.select(0 if has_ended else _POLL_SECONDS)
            if has_ended and not ready:
                output, errors = map(bytes, received.values())
                return output, errors
            for pipe, _ in ready:
                heard_at = time.monotonic()
                if data := os.read(pipe.fd, 2**16):
                    received[pipe.fd] += data
                else:
                    pipes.unregister(pipe.fd)
    cause = f"the server was silent for {limit} s"
    raise GitError(cause, cause)
