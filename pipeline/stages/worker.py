"""The extraction worker: reads requests on stdin and answers each with its facts.

It ends when its stdin closes or its parent dies, so none outlives the run that started it.
"""

import gc
import os
import posixpath
import signal
import sys
from typing import NoReturn

import msgspec

from extractors import registry
from extractors.extract import WATCHDOG_SECONDS, extract
from extractors.packed import Packed
from pipeline.stages.messages import PARENT, receive, send
from pipeline.stages.tether import end_with

MAX_FRAMES = 12_000  # about 3,000 levels of nesting


def _overdue(*_: object) -> NoReturn:
    raise TimeoutError


def serve() -> None:
    end_with(int(os.environ[PARENT]))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, _overdue)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # ends the process
    sys.setrecursionlimit(MAX_FRAMES)
    gc.set_threshold(200_000)
    while True:
        for path, data, requested in msgspec.msgpack.decode(receive(sys.stdin.buffer)):
            # The parser cancels itself at the watchdog. These stop a slow walk, and C code that hangs.
            signal.setitimer(signal.ITIMER_PROF, WATCHDOG_SECONDS * 1.5)
            signal.setitimer(signal.ITIMER_REAL, WATCHDOG_SECONDS * 12)
            facts = extract(posixpath.basename(path), data, registry.matching(path), requested=requested)
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)
            send(sys.stdout.buffer, msgspec.msgpack.encode(Packed.of(facts)))


if __name__ == "__main__":
    try:
        serve()
    except (EOFError, BrokenPipeError):
        sys.exit(0)
