"""Locks in a bucket. Each is a lease: an object that names its holder, and that expires unless the holder renews it.

Every change of a lease is a conditional put, and so is its release, because a delete cannot have a condition. No two
machines' clocks are compared. A lease's age comes from the server's times, or from watching it.
"""

import logging
import os
import random
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from pipeline.errors import LeaseLostError, StoreError
from pipeline.lake.bucket.client import Client, Stored
from pipeline.lake.bucket.failures import no_conditional_writes
from pipeline.lake.store import LOCKS

log = logging.getLogger(__name__)

SECONDS = 20.0  # without a renewal, after which another writer may take a lease
_RENEWALS = 5  # in that time
_SURE_SHARE = 0.6  # of that time, in which the holder need not ask whether it still has the lease
_LONGEST_POLL = 1.0
_FREE = b"{}\n"
_PROBE = f"{LOCKS}/_probe"


class _Holder(msgspec.Struct):
    token: str = ""
    process: str = ""  # for people
    renewals: int = 0  # makes each version differ


class _Lease:
    """A lease that this process has taken."""

    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name, self.key = client, name, f"{LOCKS}/{name}.json"
        self._holder = _Holder(os.urandom(16).hex(), f"{socket.gethostname()}:{os.getpid()}")
        self._stored: Stored | None = None  # None once it is lost
        self._renewed_at = (0.0, 0.0)  # the monotonic clock stands still while a machine sleeps, so both are kept
        self._changing = threading.RLock()

    def take(self, found: Stored | None) -> bool:
        started = time.monotonic(), time.time()
        self._holder.renewals += 1
        if written := self._client.swap(self.key, msgspec.json.encode(self._holder), found):
            self._stored, self._renewed_at = written, started
        return written is not None

    def renew(self) -> None:
        with self._changing:
            if self._stored and not self.take(self._stored):
                self._adopt(self._client.get(self.key))

    def _adopt(self, found: Stored | None) -> None:
        """An earlier renewal may have arrived although its reply did not."""
        self._stored = found if found and _holder_of(found).token == self._holder.token else None
        self._renewed_at = (0.0, 0.0)

    def keep_renewing(self, stopped: threading.Event) -> None:
        while not stopped.wait(SECONDS / _RENEWALS):
            try:
                self.renew()
            except StoreError as error:
                log.warning("the lease %s was not renewed: %s", self._name, error)

    def check(self, *, asks: bool) -> None:
        """Raise unless it is still held. Unless it `asks` the server, a recent renewal is proof enough."""
        while self._stored and not self._is_recent():
            self.renew()
        found = self._client.get(self.key) if asks and self._stored else self._stored
        if found is None or _holder_of(found).token != self._holder.token:
            raise LeaseLostError(
                f"another writer took over the lock {self._name} while this one was paused or cut off,"
                " so it stopped without publishing more: run it again"
            )

    def _is_recent(self) -> bool:
        monotonic, wall = self._renewed_at
        return max(time.monotonic() - monotonic, time.time() - wall) < SECONDS * _SURE_SHARE

    def release(self) -> None:
        with self._changing, suppress(StoreError):  # then it expires
            stored, self._stored = self._stored, None
            if stored:
                self._client.swap(self.key, _FREE, stored)


def _holder_of(stored: Stored) -> _Holder:
    try:
        return msgspec.json.decode(stored.content, type=_Holder)
    except (msgspec.DecodeError, UnicodeError):
        return _Holder()


class Leases:
    """The leases of one process on one lake. Its threads exclude each other too, and a holder may lock again."""

    def __init__(self, client: Client, fence: Callable[[str], None]) -> None:
        """`fence` is called with the name of a lease that was taken from another writer, before it is used."""
        self._client, self._fence = client, fence
        self._turns: dict[str, threading.RLock] = {}
        self._held: dict[str, _Lease] = {}
        self._is_server_checked = False

    def check(self, *, asks: bool) -> None:
        """Call it before each write. Raises if a lease was lost, or if the server cannot keep writers apart."""
        self._check_server()
        for lease in list(self._held.values()):
            try:
                lease.check(asks=asks)
            except LeaseLostError:
                if lease in list(self._held.values()):  # else another thread has just released it
                    raise

    def _check_server(self) -> None:
        """Some servers ignore the conditions of a put, and say nothing."""
        if not self._is_server_checked:
            other = Stored(b"", '"00000000000000000000000000000000"', "1")
            creates = (self._client.put_if(_PROBE, b"probe\n", None) for _ in range(2))
            if all(creates) or self._client.put_if(_PROBE, b"probe\n", other):
                raise no_conditional_writes(self._client.url)
            self._is_server_checked = True

    @contextmanager
    def lock(self, name: str, *, wait: bool) -> Iterator[bool]:
        turn = self._turns.setdefault(name, threading.RLock())
        if not turn.acquire(blocking=wait):
            yield False
            return
        try:
            if name in self._held:
                yield True
            elif lease := self._acquire(name, wait):
                with self._holding(name, lease):
                    yield True
            else:
                yield False
        finally:
            turn.release()

    @contextmanager
    def _holding(self, name: str, lease: _Lease) -> Iterator[None]:
        stopped = threading.Event()
        try:
            self._held[name] = lease
            threading.Thread(target=lease.keep_renewing, args=(stopped,), daemon=True).start()
            yield
        finally:
            stopped.set()
            del self._held[name]
            lease.release()

    def _acquire(self, name: str, wait: bool) -> _Lease | None:
        self._check_server()
        lease, pause = _Lease(self._client, name), 0.05
        watched: Stored | None = None
        expiry = 0.0
        while True:
            found = self._client.get(lease.key)
            is_free = found is None or not _holder_of(found).token
            if found and not is_free and found != watched:
                if watched is None:
                    log.info("waiting for the lock %s, which %s holds", name, _holder_of(found).process)
                age = 0 if watched else max(self._server_time() - found.modified - 1, 0)  # its times are whole seconds
                watched, expiry = found, time.monotonic() + SECONDS - age
            if (is_free or time.monotonic() >= expiry) and lease.take(found):
                if watched:
                    log.info("got the lock %s", name)
                if not is_free:
                    self._fence(name)  # if this fails, the lease expires, and the next writer does it
                return lease
            if not wait:
                return None
            pause = min(pause * 1.5, _LONGEST_POLL)
            time.sleep(pause * random.uniform(0.5, 1))

    def _server_time(self) -> float:
        self._client.put(_PROBE, b"probe\n")
        return found.modified if (found := self._client.get(_PROBE)) else 0
