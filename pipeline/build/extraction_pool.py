"""Spreads batches of files over extraction workers. A worker that dies loses only the file that it was parsing."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue

from pipeline.build.extraction_worker import SourceFile, extract_files
from pipeline.errors import InputError
from pipeline.processes import Child, reusable_child

log = logging.getLogger(__name__)


class _Worker:
    """One place in the pool. Its child process is started on first use, and replaced after a failure."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._cleanup = ExitStack()
        self._cancelled = False

    def extract(self, files: list[SourceFile]) -> Iterator[tuple[str, bytes | None]]:
        while files and not self._cancelled:
            child = self._child = self._child or self._start()
            results = child.stream(extract_files, files)
            try:
                for encoded in results:
                    yield files.pop(0).path, encoded
            except Exception:  # whether it died or raised, the other files can still be parsed
                self.release()
                if files and not self._cancelled:
                    log.warning("a worker failed on %s", files[0].path, exc_info=True)
                    yield files.pop(0).path, None

    def _start(self) -> Child:
        try:
            return self._cleanup.enter_context(reusable_child())
        except OSError as error:
            raise InputError(f"cannot start an extraction worker ({error.strerror}): try fewer --workers") from error

    def cancel(self) -> None:
        self._cancelled = True
        if child := self._child:
            child.kill()

    def release(self) -> None:
        self._child = None
        self._cleanup.close()


def extract_batches(
    batches: list[list[str]],
    read: Callable[[str], SourceFile | None],
    done: Callable[[str, bytes | None], None],
    workers: int,
    meanwhile: Callable[[], None],
) -> None:
    """Parse batches of paths, and run `meanwhile` on this thread while the workers are busy.

    `read` loads a path, or returns None to skip it. `done` receives the path and its encoded facts, or None if the
    worker died on it. Both are called from several threads, one for each worker.
    """
    pool = [_Worker() for _ in range(min(workers, len(batches)))]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in pool:
        idle.put(worker)

    def work(batch: list[str]) -> None:
        worker = idle.get()
        try:
            for path, encoded in worker.extract(list(filter(None, map(read, batch)))):
                done(path, encoded)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(max(1, len(pool)))
    try:
        outcomes = threads.map(work, batches)
        meanwhile()
        list(outcomes)
    except BaseException:
        for worker in pool:
            worker.cancel()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in pool:
            worker.release()
