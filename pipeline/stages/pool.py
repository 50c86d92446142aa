"""Batches of files in, their encoded facts out, from worker processes whose death costs one file."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import msgspec

from pipeline.errors import InputError
from pipeline.stages.messages import PARENT, receive, send

Request = tuple[str, bytes, bool]  # the path, the content, and whether to read it even if it looks generated
Reply = tuple[str, bytes | None]  # None if the worker died on the file

# -P keeps the working directory off the path, where a `pipeline/` of the user's would shadow ours.
_COMMAND = (sys.executable, "-P", "-m", "pipeline.stages.worker")
_PIPE_BYTES = 2**19  # a batch's facts, so that a worker need not wait for them to be read
_HOME = str(Path(__file__).parents[2])


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def extract(self, requests: list[Request]) -> Iterator[Reply]:
        while requests and not self._stopped:
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            try:
                send(process.stdin, msgspec.msgpack.encode(requests))
                while requests:
                    yield requests[0][0], receive(process.stdout)
                    del requests[0]
            except (EOFError, BrokenPipeError):
                self.release()
                yield requests.pop(0)[0], None

    def stop(self) -> None:
        self._stopped = True
        if process := self._process:
            process.kill()

    def release(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(BrokenPipeError), process:
                pass


def _start() -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(filter(None, (_HOME, os.environ.get("PYTHONPATH"))))
    try:
        return subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
            env=os.environ | {"PYTHONPATH": search_path, PARENT: str(os.getpid())},
        )
    except OSError as error:
        raise InputError(f"cannot start an extraction worker ({error.strerror}): try fewer --workers") from error


def extract_batches(
    batches: list[list[str]],
    read: Callable[[str], Request | None],
    done: Callable[[Reply], None],
    workers: int,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """`read` and `done` are called from one thread a worker; a file that `read` gives None for is left out."""
    pool = [_Worker() for _ in range(min(workers, len(batches)))]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in pool:
        idle.put(worker)

    def work(batch: list[str]) -> None:
        worker = idle.get()
        try:
            for reply in worker.extract(list(filter(None, map(read, batch)))):
                done(reply)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(max(1, len(pool)))
    try:
        outcomes = threads.map(work, batches)
        meanwhile()
        list(outcomes)
    finally:
        for worker in pool:
            worker.stop()
        threads.shutdown(cancel_futures=True)
        for worker in pool:
            worker.release()
