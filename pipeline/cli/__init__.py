"""The `codelake` command. Each module of `commands` adds its commands, and imports lazily what they need."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from pipeline.display import printable
from pipeline.errors import CodelakeError, InputError
from pipeline.lake.failures import explain

if TYPE_CHECKING:
    import typer

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # imports make many objects and no garbage


def build_app(command: str = "") -> "typer.Typer":
    """With the name of a command, the others are left out, which starts faster."""
    import pkgutil

    import typer  # here, so that Ctrl-C is heeded while it loads

    from pipeline.cli import commands, options

    app = typer.Typer(
        help="Turn repositories into a graph of code in Parquet, and ask it questions.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(options.leading_options)  # without it, an app of one command is that command
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for module in sorted(modules, key=lambda name: name != command):
        import_module(f"{commands.__name__}.{module}").register(app)
        named = [each for each in app.registered_commands if each.callback and each.callback.__name__ == command]
        if named:
            app.registered_commands, app.registered_groups = named, []
            break
    app.registered_commands.sort(key=lambda each: each.callback.__name__ if each.callback else "")
    return app


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Polars' allocator otherwise gives each thread an arena, whose pages no other can reuse.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,oversize_threshold:0")
    atexit.register(gc.freeze)  # spares the last collection
    try:
        with _stoppable():
            build_app(*sys.argv[1:2])(prog_name="codelake")
    except CodelakeError as error:
        _fail(str(error), error.exit_code)
    except BrokenPipeError:  # as in `codelake sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(explain(error), InputError.exit_code)


@contextmanager
def _stoppable() -> Iterator[None]:
    """Every request to stop unwinds as Ctrl-C does, and ends in one line, whatever a library makes of it on the way."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    in_charge = threading.current_thread() is threading.main_thread()
    heeded = [number for number in STOP_SIGNALS if in_charge and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    except BaseException as end:
        if not received or (isinstance(end, SystemExit) and not end.code):
            raise
        _fail(f"stopped by {signal.Signals(received[0]).name}; what was published is intact", 128 + received[0])
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _fail(message: str, exit_code: int) -> NoReturn:
    line_start = "\r\x1b[K" if sys.stderr.isatty() else ""  # over a progress line
    print(f"{line_start}codelake: {printable(message)}", file=sys.stderr)
    sys.exit(exit_code)
