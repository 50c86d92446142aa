"""Sends the requests for one prefix of a bucket, through obstore, which retries them and pages through listings."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from obstore.exceptions import AlreadyExistsError, BaseError, NotModifiedError, PreconditionError
from obstore.store import ObjectStore, S3Store, from_url

from pipeline.errors import DeniedError, StoreError
from pipeline.lake.bucket import failures

if TYPE_CHECKING:
    from obstore import GetOptions, PutMode
    from obstore.store import RetryConfig

log = logging.getLogger(__name__)

T = TypeVar("T")
# For lost connections and the statuses 408, 429 and 5xx. The waits are random, and add up to about ten seconds.
RETRIES: "RetryConfig" = {
    "max_retries": 8,
    "retry_timeout": timedelta(seconds=90),
    "backoff": {"init_backoff": timedelta(seconds=0.2), "max_backoff": timedelta(seconds=5), "base": 3},
}
_ATTEMPTS = 4
_PARTS_AT_ONCE = 4  # of a large upload; each has 30 seconds for its 5 MiB


class Stored(NamedTuple):
    """One version of an object."""

    content: bytes
    etag: str
    generation: str | None = None  # Google's conditional puts go by this
    modified: float = 0  # by the server's clock; 0 in the result of a put


class Listed(NamedTuple):
    key: str
    size: int
    etag: str


class Client:
    """Every method raises `StoreError` if its request fails."""

    def __init__(self, url: str) -> None:
        self.url = url
        scheme, _, bucket, *segments = url.split("/")
        self._bucket, self._prefix = f"{scheme}//{bucket}", "".join(f"{segment}/" for segment in segments)

    @cached_property
    def _objects(self) -> ObjectStore:
        failures.check_environment(self.url)
        try:
            # With `client_options`, it would ignore the environment's, such as AWS_ALLOW_HTTP and the proxy.
            if self.url.startswith("s3:"):  # a bulk delete hides a refusal in a reply with the status 200
                return S3Store.from_url(self._bucket, retry_config=RETRIES, config={"disable_bulk_delete": True})
            return from_url(self._bucket, retry_config=RETRIES)
        except (BaseError, ValueError, OSError):
            pass
        raise failures.unusable_environment(self.url)

    def _send(self, action: str, key: str, request: Callable[[ObjectStore, str], T]) -> T | None:
        """Returns None if the key is absent."""
        log.debug("%s %s/%s", action, self.url, key)
        objects = self._objects
        for _ in range(_ATTEMPTS):
            try:
                return request(objects, self._prefix + key)
            except (BaseError, FileNotFoundError) as error:
                is_absent = isinstance(error, FileNotFoundError) and not failures.lacks_bucket(error)
                if is_absent and action != "write":
                    return None
                failure = failures.explained(error, self.url, action)
                if not failures.is_left_to_retry(error):
                    break
        raise failure  # outside the handler, so that it has no context

    def get(self, key: str, known: Stored | None = None) -> Stored | None:
        """If the object is still the `known` one, its content is not sent again."""

        def request(objects: ObjectStore, path: str) -> Stored | None:
            options: GetOptions = {"if_none_match": known.etag} if known else {}
            try:
                reply = objects.get(path, options=options)
            except NotModifiedError:
                return known
            meta = reply.meta
            return Stored(bytes(reply.bytes()), meta["e_tag"] or "", meta["version"], meta["last_modified"].timestamp())

        return self._send("read", key, request)

    def get_range(self, key: str, start: int, end: int) -> tuple[bytes, int] | None:
        """The bytes that the object has in the range, and its size."""

        def request(objects: ObjectStore, path: str) -> tuple[bytes, int]:
            try:
                reply = objects.get(path, options={"range": (start, end)})
            except BaseError as error:
                if failures.status_of(error) == 416 and start == 0:
                    return b"", 0
                raise
            size = reply.meta["size"]
            return bytes(reply.bytes()), size

        return self._send("read", key, request)

    def has(self, key: str) -> bool:
        return self._send("read", key, lambda objects, path: objects.head(path)) is not None

    def put(self, key: str, content: bytes | Path) -> None:
        self._send("write", key, lambda objects, path: objects.put(path, content, max_concurrency=_PARTS_AT_ONCE))

    def put_if(self, key: str, content: bytes, expected: Stored | None) -> Stored | None:
        """One conditional put. Returns None if the server refuses it."""
        mode: Any = "create"
        if expected is not None:
            mode = {"e_tag": expected.etag} | ({"version": expected.generation} if expected.generation else {})

        def request(objects: ObjectStore, path: str) -> Stored | None:
            try:
                reply = objects.put(path, content, mode=cast("PutMode", mode), use_multipart=False)
            except (AlreadyExistsError, PreconditionError) as error:
                if failures.lacks_bucket(error):
                    raise
                return None
            return Stored(content, reply["e_tag"] or "", reply["version"])

        return self._send("write", key, request)

    def swap(self, key: str, content: bytes, expected: Stored | None) -> Stored | None:
        """Replace the `expected` version, and return the new one; or None if another writer was first.

        A put whose reply was lost may have worked, and S3 may refuse both of two puts that overlap. So after a failure,
        what is stored decides.
        """
        failure = StoreError(f"{self.url}/{key} keeps refusing a conditional write: try again later")
        for _ in range(_ATTEMPTS):
            try:
                if written := self.put_if(key, content, expected):
                    return written
            except DeniedError:
                raise
            except StoreError as error:
                failure = error
            found = self.get(key)
            if found and found.content == content:
                return found
            if (found and found.content) != (expected and expected.content):
                return None
            expected = found
        raise failure

    def delete(self, key: str) -> None:
        self._send("delete", key, lambda objects, path: objects.delete(path))

    def below(self, folder: str) -> list[Listed]:
        """Every key below a folder, sorted."""
        found = self._send("list", folder, lambda objects, path: objects.list(path, chunk_size=1000).collect()) or []
        return sorted(Listed(meta["path"][len(self._prefix) :], meta["size"], meta["e_tag"] or "") for meta in found)

    def names(self, folder: str) -> list[str]:
        found = self._send("list", folder, lambda objects, path: objects.list_with_delimiter(path))
        paths = [*found["common_prefixes"], *(meta["path"] for meta in found["objects"])] if found else []
        # A console shows an empty folder by storing an object that is named like it.
        return sorted({path.rpartition("/")[2] for path in paths if path != (self._prefix + folder).rstrip("/")})
