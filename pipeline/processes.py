"""Starts, talks to and ends child processes. No other module does.

There are two kinds of child:

- A `Child` is a new Python interpreter that runs our own functions on request: `child.call(parse, data)`. It inherits
  no locks and no threads. Requests, results, exceptions and log records travel as pickles over one socket. A `Child`
  may in turn split its work with `forked`, which uses the same messages.
- A program such as git or Dagster speaks its own protocol. `run`, `start` and `start_service` start those.

A parent that is killed cannot clean up, so every child that runs our code has a watchdog: a thread that ends the child
once the parent is gone. `under_watchdog` gives one to a long-running program that is not ours.

This file imports only the standard library, because `under_watchdog` runs it as a script.
"""

import atexit
import logging
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, NoReturn, ParamSpec, Self, TypeVar

log = logging.getLogger("pipeline.processes")

P = ParamSpec("P")
T = TypeVar("T")
Process = subprocess.Popen[bytes]
PIPE, DEVNULL = subprocess.PIPE, subprocess.DEVNULL
PROGRAM_ENDED = "codelake: ended with "  # starts the last line that `under_watchdog` writes to stderr

_PARENT_VARIABLE = "CODELAKE_PARENT"  # the parent's id, since it may be dead before the child can ask the system
_WATCHDOG_POLL_SECONDS = 0.2
_PACKAGES_FOLDER = str(Path(__file__).parents[1])
_FORWARDED_LOGGERS = ("pipeline", "extractors")
_THREADED_LIBRARIES = ("polars", "duckdb", "pyarrow")
_SOCKET_BUFFER_BYTES = 2**19  # room for many results, so that a child need not wait for each to be read
_LENGTH = struct.Struct("<Q")


# Programs


class Finished(NamedTuple):
    exit_code: int
    stdout: bytes
    stderr: bytes


def start(
    command: Sequence[str],
    *,
    env: Mapping[str, str],
    cwd: Path | None = None,
    stdin: int | IO[bytes] = DEVNULL,
    stdout: int | IO[bytes] = PIPE,
    stderr: int | IO[bytes] = PIPE,
    new_session: bool = False,
) -> Process:
    """Start a program. With `new_session` it has no terminal, and leads a process group for `signal_group`."""
    process = subprocess.Popen(
        command, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=new_session
    )
    log.debug("started process %d: %s", process.pid, " ".join(command))
    return process


def run(command: Sequence[str], *, env: Mapping[str, str]) -> Finished:
    """Run a program to its end. It is killed if the wait is interrupted."""
    with start(command, env=env) as process:
        try:
            stdout, stderr = process.communicate()
        finally:
            process.kill()
    if process.returncode:
        _log_end(process.pid, process.returncode)
    return Finished(process.returncode, stdout, stderr)


def start_service(
    module: str, *arguments: str, output: IO[bytes], env: Mapping[str, str] = {}, cwd: Path | None = None
) -> Process:
    """Run one of our modules as the leader of a new process group. The module must call `start_watchdog`."""
    command, variables = _python("-m", module, *arguments), _environment(env)
    return start(command, env=variables, cwd=cwd, stdout=output, stderr=output, new_session=True)


def become(module: str, *arguments: str, env: Mapping[str, str]) -> NoReturn:
    """Replace this process with one of our modules, which keeps its id and so receives its signals."""
    os.execve(sys.executable, _python("-m", module, *arguments), _environment(env))


def has_ended(process: Process, *, within: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(within)
    return process.returncode is not None


def signal_group(leader: int, number: int) -> bool:
    """Signal every process in a group. Returns False if none is left."""
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        os.killpg(leader, number)
        return True
    return False


def kill_tree(process: Process) -> None:
    """Kill a program that shares our process group, together with everything that it started."""
    process.send_signal(signal.SIGSTOP)  # so that it starts nothing more
    if process.returncode is None:
        kill_descendants(process.pid)
        process.kill()
    _log_end(process.pid, process.wait())


def kill_descendants(pid: int, *, except_group: int | None = None) -> None:
    import psutil

    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(descendant.pid) != except_group:
                    descendant.kill()


def describe_exit(code: int) -> str:
    return f"exit code {code}" if code >= 0 else f"signal {-code}"


def _log_end(pid: int, code: int) -> None:
    log.debug("process %d ended with %s", pid, describe_exit(code))


def _python(*arguments: str) -> list[str]:
    # -P keeps the working directory off the module path, where a user's own `pipeline/` would shadow ours.
    return [sys.executable, "-P", *arguments]


def _child_environment() -> dict[str, str]:
    """A `Child` must load the same copy of codelake as this process, wherever that was found."""
    search_path = os.pathsep.join(filter(None, (_PACKAGES_FOLDER, os.environ.get("PYTHONPATH"))))
    return _environment({"PYTHONPATH": search_path})


def _environment(more: Mapping[str, str]) -> dict[str, str]:
    # PYTHONSAFEPATH is -P for the interpreters that Dagster starts in turn.
    return {**os.environ, "PYTHONSAFEPATH": "1", _PARENT_VARIABLE: str(os.getpid()), **more}


# The watchdog


def start_watchdog(*, group_signal: int | None = None) -> None:
    """Kill this process once its parent is gone. A group leader passes the signal to send to its whole group."""
    parent = int(os.environ[_PARENT_VARIABLE])

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCHDOG_POLL_SECONDS)
        if group_signal is None:
            os._exit(1)
        os.killpg(os.getpid(), group_signal)

    threading.Thread(target=watch, daemon=True).start()


def under_watchdog(command: Sequence[str]) -> list[str]:
    """Wrap a command so that all that it starts is killed when it ends, or when this process does.

    Start the result as the leader of a new process group.
    """
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), *command]


def _run_under_watchdog(parent: str, *command: str) -> None:
    os.environ[_PARENT_VARIABLE] = parent
    start_watchdog(group_signal=signal.SIGKILL)
    try:
        print(f"\n{PROGRAM_ENDED}{describe_exit(subprocess.call(command))}", file=sys.stderr, flush=True)
    except OSError as error:
        print(f"\n{PROGRAM_ENDED}{error.strerror}", file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


# Messages


class ChildDiedError(Exception):
    """A child ended before it had answered."""

    def __init__(self, exit_code: int, last_line: str = "") -> None:
        super().__init__(exit_code, last_line)
        self.exit_code = exit_code  # negative for a signal
        self.last_line = last_line  # of what it printed

    def __str__(self) -> str:
        return f"a child process ended with {describe_exit(self.exit_code)} {self.last_line}".strip()


class _ClosedError(Exception):
    """The process at the other end of a channel is gone."""


class _Request(NamedTuple):
    work: Callable[[], Iterable[Any]]
    in_fork: bool
    log_level: int
    preload: Sequence[str]


class _Reply(NamedTuple):
    """A request is answered by any number of items and log records, and then by one `error` or `end`."""

    kind: Literal["item", "log", "error", "end"]
    value: Any = None


class _Channel:
    """One end of a socket that carries pickles, each preceded by its length."""

    def __init__(self, end: socket.socket) -> None:
        with suppress(OSError):  # the system may allow less
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BUFFER_BYTES)
        self._socket, self._reader, self._sending = end, end.makefile("rb"), threading.Lock()

    def send(self, message: _Request | _Reply) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        try:
            with self._sending:
                self._socket.sendall(_LENGTH.pack(len(data)) + data)
        except ConnectionError as error:
            raise _ClosedError from error

    def receive(self) -> Any:
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        return pickle.loads(self._read(length))

    def _read(self, size: int) -> bytes:
        with suppress(ConnectionError):
            if len(data := self._reader.read(size)) == size:
                return data
        raise _ClosedError

    def close(self) -> None:
        self._reader.close()
        self._socket.close()


def _receive_items(channel: _Channel) -> Iterator[Any]:
    """The parent's side of one request: yields its items, logs its records and raises its error."""
    while (reply := channel.receive()).kind != "end":
        if reply.kind == "item":
            yield reply.value
        elif reply.kind == "log":
            logging.getLogger(reply.value["name"]).handle(logging.makeLogRecord(reply.value))
        else:
            raise reply.value


def _send_items(channel: _Channel, work: Callable[[], Iterable[Any]]) -> None:
    """The child's side of one request."""
    try:
        for item in work():
            channel.send(_Reply("item", item))
    except Exception as error:
        channel.send(_Reply("error", _with_traceback_as_note(error)))
    else:
        channel.send(_Reply("end"))


def _with_traceback_as_note(error: Exception) -> Exception:
    """A copy that survives pickling, which would drop the traceback and cannot rebuild every exception."""
    note = f"In child process {os.getpid()}:\n{''.join(traceback.format_exception(error))}"
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(note)
    return copy


class _SendToParent(logging.Handler):
    """Sends a child's log records to its parent, whose own handlers then show them."""

    def __init__(self, channel: _Channel) -> None:
        super().__init__()
        self.channel = channel

    def emit(self, record: logging.LogRecord) -> None:
        fields = {name: getattr(record, name) for name in ("name", "levelno", "levelname", "created", "msecs")}
        self.channel.send(_Reply("log", fields | {"process": record.process, "msg": self.format(record)}))


def _become_child(channel: _Channel) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides what ends
    start_watchdog()
    for logger in map(logging.getLogger, _FORWARDED_LOGGERS):
        for inherited in logger.handlers:
            if isinstance(inherited, _SendToParent):
                inherited.channel.close()  # while a fork holds it open, the grandparent cannot see the parent die
        logger.handlers = [_SendToParent(channel)]


# Python children


class Child:
    """A new Python interpreter that runs functions for this process, one at a time.

    Functions, arguments and results must pickle. An exception is raised again here, with the child's traceback as a
    note. If the child dies, `ChildDiedError` is raised. It imports the modules in `preload` while it waits for work.
    """

    def __init__(self, *preload: str) -> None:
        command = _python("-c", "from pipeline.processes import serve; serve()", *preload)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._process = start(command, env=_child_environment(), stdin=theirs.fileno(), stderr=subprocess.STDOUT)
            self._channel = _Channel(ours.dup())
        self._is_busy = self._was_killed = False
        self._last_line = ""
        self._preload: list[str] = []
        self._output_reader = threading.Thread(target=self._read_output, daemon=True)
        self._output_reader.start()

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        result: T
        (result,) = self._request(partial(_only_result, partial(function, *args, **kwargs)), in_fork=False)
        return result

    def stream(self, function: Callable[P, Iterable[T]], /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        """Start a generator in the child at once. Its items arrive as they are made."""
        return self._request(partial(function, *args, **kwargs), in_fork=False)

    def stream_in_fork(self, function: Callable[P, Iterable[T]], /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        """Like `stream`, in a fork of the child. The fork exits, which is faster than freeing millions of objects."""
        return self._request(partial(function, *args, **kwargs), in_fork=True)

    def preload(self, modules: Iterable[str]) -> None:
        """Have the child import modules before its next request, so that its forks need not each load them."""
        self._preload += modules

    @property
    def is_idle(self) -> bool:
        return not self._is_busy and not self._was_killed and self._process.poll() is None

    def kill(self) -> None:
        """May be called from any thread. One that waits for an answer then gets `ChildDiedError`."""
        self._was_killed = True
        self._process.kill()

    def close(self) -> None:
        was_running = self._process.returncode is None
        self.kill()
        self._process.wait()
        self._channel.close()
        if was_running:
            log.debug("stopped process %d", self._process.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, work: Callable[[], Iterable[Any]], *, in_fork: bool) -> Iterator[Any]:
        self._is_busy = True
        preload, self._preload = self._preload, []
        with suppress(_ClosedError):  # reading the answer reports it
            self._channel.send(_Request(work, in_fork, log.getEffectiveLevel(), preload))
        return self._answer()

    def _answer(self) -> Iterator[Any]:
        try:
            yield from _receive_items(self._channel)
        except _ClosedError:
            if not has_ended(self._process, within=1):
                self.kill()
            _log_end(self._process.pid, self._process.wait())
            self._output_reader.join(1)
            raise ChildDiedError(self._process.returncode, self._last_line) from None
        self._is_busy = False

    def _read_output(self) -> None:
        """Keeps the pipe from filling up, and remembers the last line in case the child dies."""
        assert self._process.stdout
        with self._process.stdout as output:
            for line in filter(None, (raw.decode(errors="replace").rstrip() for raw in output)):
                self._last_line = line[:300]
                log.debug("process %d printed: %s", self._process.pid, line)


def _only_result(function: Callable[[], T]) -> list[T]:
    return [function()]


def serve() -> None:
    """The main loop of a `Child`, whose stdin is the socket to its parent."""
    channel = _Channel(socket.socket(fileno=sys.stdin.fileno()))
    _become_child(channel)
    for module in sys.argv[1:]:
        import_module(module)
    with suppress(_ClosedError):
        while True:
            _serve_request(channel, channel.receive())


def _serve_request(channel: _Channel, request: _Request) -> None:
    for name in _FORWARDED_LOGGERS:
        logging.getLogger(name).setLevel(request.log_level)
    with suppress(Exception):  # the work reports it, when it imports the module itself
        for module in request.preload:
            import_module(module)
    if not request.in_fork:
        _send_items(channel, request.work)
        return

    def answer() -> None:
        start_watchdog()
        _send_items(channel, request.work)

    try:
        fork = _fork(answer)
    except (OSError, RuntimeError) as error:
        channel.send(_Reply("error", _with_traceback_as_note(error)))
        return
    if code := _wait_for(fork):  # it may have left half a message behind, so the channel is of no more use
        sys.exit(f"its fork ended with {describe_exit(code)}")


_spare: list[Child] = []  # at most one, kept for the next `reusable_child`


def start_spare_child(*preload: str) -> None:
    """Start the child that `reusable_child` hands out next, so that it loads while this process does other work."""
    if not _spare:
        with suppress(OSError):  # `reusable_child` tries again, and reports it
            _spare.append(Child(*preload))


@contextmanager
def reusable_child() -> Iterator[Child]:
    """A child that is kept for the next caller if it ends up idle. That saves starting Python and importing again."""
    try:
        child = _spare.pop()
    except IndexError:
        child = Child()
    if not child.is_idle:
        child.close()
        child = Child()
    try:
        yield child
    finally:
        if child.is_idle and not _spare:
            _spare.append(child)
        else:
            child.close()


@atexit.register
def close_spare_child() -> None:
    while _spare:
        _spare.pop().close()


# Forks


@contextmanager
def forked(function: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Run a function in a fork, which sees all of this process's objects. Gives a function that waits for the result.

    Use it only inside a `Child`: it refuses to fork a process that has loaded Polars, DuckDB or pyarrow.
    """
    ours, theirs = map(_Channel, socket.socketpair())
    exit_code: int | None = None

    def answer() -> None:
        ours.close()
        _become_child(theirs)
        _send_items(theirs, partial(_only_result, function))

    def wait_for_result() -> T:
        nonlocal exit_code
        try:
            result: T = next(_receive_items(ours))
        except _ClosedError:
            exit_code = _wait_for(fork)
            raise ChildDiedError(exit_code) from None
        return result

    try:
        fork = _fork(answer)
    except BaseException:
        ours.close()
        raise
    finally:
        theirs.close()
    log.debug("forked process %d", fork)
    try:
        yield wait_for_result
    finally:
        ours.close()
        if exit_code is None:
            os.kill(fork, signal.SIGKILL)
            _wait_for(fork)


def _fork(main: Callable[[], None]) -> int:
    """Run `main` in a fork, and return the fork's id."""
    # A fork has none of its parent's threads, so it would wait for ever on their locks and queues.
    if loaded := [name for name in _THREADED_LIBRARIES if name in sys.modules]:
        raise RuntimeError(f"cannot fork a process that has loaded {loaded[0]}")
    parent = os.getpid()
    if pid := os.fork():
        return pid
    try:
        os.environ[_PARENT_VARIABLE] = str(parent)
        main()
        os._exit(0)
    finally:
        os._exit(1)


def _wait_for(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    _run_under_watchdog(*sys.argv[1:])
