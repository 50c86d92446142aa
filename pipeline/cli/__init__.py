"""The `codelake` command. `app` lists the commands, and `main` turns every failure into one line and an exit code."""

import atexit
import gc
import logging
import os
import sys
from typing import NoReturn

from pipeline import logs
from pipeline.cli.verbose import VERBOSE
from pipeline.display import printable
from pipeline.errors import NEEDS_WSL, CodelakeError, InputError, UsageError, describe_os_error

log = logging.getLogger(__name__)

_UNEXPECTED_ERROR = 1  # the exit code
_UNEXPECTED_IN_CI = 5  # a CI job takes the 1 of `review` and `check` for a finding
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # imports make many objects and no garbage


def main() -> None:
    logs.silence()
    if sys.platform == "win32":
        _fail(NEEDS_WSL, UsageError.exit_code)
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Polars' allocator otherwise gives each thread an arena, whose pages no other thread can reuse.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,oversize_threshold:0")
    atexit.register(gc.freeze)  # skips Python's last collection
    try:
        _run_command()
    except CodelakeError as error:
        _fail(str(error), error.exit_code)
    except BrokenPipeError:  # as in `codelake sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(describe_os_error(error), InputError.exit_code)
    except Exception as error:
        remedy = "the traceback is above" if VERBOSE.is_on else "run it again with --verbose for the traceback"
        code = (
            _UNEXPECTED_IN_CI
            if next((word for word in sys.argv[1:] if word[:1] != "-"), "") in ("review", "check")
            else _UNEXPECTED_ERROR
        )
        _fail(f"unexpected {logs.masked(f'{type(error).__name__}: {error}')[:300]}; {remedy}", code)
    finally:
        VERBOSE.turn_off()


def _run_command() -> None:
    from pipeline.cli.signals import stoppable  # cannot be imported on Windows

    with stoppable():
        from pipeline.cli.app import build_app  # here, so that Ctrl-C is handled while Typer loads

        build_app(*sys.argv[1:2])(prog_name="codelake")


def _fail(message: str, exit_code: int) -> NoReturn:
    log.error("the command failed", exc_info=True)
    line_start = "\r\x1b[K" if sys.stderr.isatty() else ""  # overwrites a progress line
    print(f"{line_start}codelake: {printable(message)}", file=sys.stderr)
    sys.exit(exit_code)
