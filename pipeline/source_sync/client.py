"""Reads pages from a host's REST API, waits as its rate limits ask, and sends the token to that one address only."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import count
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import requests

from pipeline.errors import InputError, LimitError

log = logging.getLogger(__name__)

T = TypeVar("T")
PAGE_SIZE = 100  # the most that either host gives
MAX_PAGES = 200
MAX_WAIT_SECONDS = 15 * 60  # in all, for one listing
_ATTEMPTS, _REDIRECTS, _TIMEOUT_SECONDS = 4, 5, 60
_DEFAULT_PORTS = {"https": 443, "http": 80}


class Client:
    """`base` is the API's URL. `token_name` is the variable that holds the token, or should; messages name it."""

    def __init__(self, base: str, token: str, token_name: str, tell: Callable[[str], None]) -> None:
        self._base, self._token, self._token_name, self._tell = base, token, token_name, tell
        self._address = urlsplit(base)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "codelake"
        self._session.auth = self._sign  # this also keeps requests from signing in with ~/.netrc
        self._pause = self._waited = 0.0

    def close(self) -> None:
        self._session.close()

    def get(self, path: str, *, accept: Collection[int] = ()) -> requests.Response:
        """A response whose status is 200 or one of `accept`."""
        return self._follow(self._base + path, accept)

    def pages(self, first: requests.Response, shape: type[T]) -> Iterator[list[T]]:
        """Each page of a listing, by the `Link` headers."""
        response = first
        for _ in range(MAX_PAGES):
            yield self.decode(response, list[shape])  # type: ignore[valid-type]
            if (link := response.links.get("next")) is None:
                return
            response = self._follow(self._own(response.url, link["url"]), ())
        raise LimitError(f"a sync lists at most {MAX_PAGES * PAGE_SIZE:,} repositories: sync the subgroups one by one")

    def decode(self, response: requests.Response, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{self._base} does not answer as the API should ({error}): check its address") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _own(self, page: str, link: str) -> str:
        """The URL of a link, if it is the API's. It is rebuilt, so that no parser can read another host in it."""
        own = self._address
        with suppress(ValueError):
            to, port = urlsplit(urljoin(page, link)), _DEFAULT_PORTS[own.scheme]
            if (to.scheme, to.hostname, to.port or port) == (own.scheme, own.hostname, own.port or port):
                return f"{own.scheme}://{own.netloc}/{to.path.lstrip('/')}?{to.query}"
        raise InputError(f"{self._base} points to another address, which is not followed: use the host's own name")

    def _follow(self, url: str, accept: Collection[int]) -> requests.Response:
        for _ in range(_REDIRECTS):
            response = self._request(url)
            if response.status_code == 200 or response.status_code in accept:
                return response
            if not response.is_redirect:
                raise InputError(f"{self._base} answered {response.status_code}: {self._remedy(response.status_code)}")
            url = self._own(url, response.headers["Location"])
        raise InputError(f"{self._base} redirects more than {_REDIRECTS} times: check its address")

    def _remedy(self, status: int) -> str:
        if status in (401, 403):
            return f"{'renew the token in' if self._token else 'set'} {self._token_name}, with the right to read"
        return "try again later" if status >= 500 or status == 429 else "check its address"

    def _request(self, url: str) -> requests.Response:
        """Tries again after a lost connection, an error of the server, or a rate limit."""
        for attempt in count():
            self._wait()
            is_last, self._pause = attempt == _ATTEMPTS - 1, 2.0**attempt
            log.debug("GET %s", url)
            try:
                response = self._session.get(url, allow_redirects=False, timeout=_TIMEOUT_SECONDS)
            except (requests.RequestException, ValueError) as error:
                if is_last or isinstance(error, requests.exceptions.SSLError | ValueError):
                    raise InputError(f"cannot reach {self._base} ({_trouble(error)})") from None
                continue
            asked = _asked_pause(response)
            is_limited = response.status_code == 429 or (
                response.status_code == 403 and (asked is not None or b"rate limit" in response.content.lower())
            )
            if is_limited and is_last:
                raise self._limit_error()
            if is_limited:  # without a header, GitHub asks for a minute, and for longer each time
                self._pause = max(asked, self._pause) if asked is not None else 60 * self._pause
            elif response.status_code >= 500 and not is_last:
                self._pause = max(asked or 0, self._pause)
            else:
                self._pause = asked or 0
                break
        return response

    def _wait(self) -> None:
        if self._waited + self._pause > MAX_WAIT_SECONDS:
            raise self._limit_error()
        if self._pause >= 10:
            self._tell(f"waiting {self._pause:.0f} s for the rate limit of {self._address.netloc}")
        if self._pause:
            time.sleep(self._pause)
        self._waited += self._pause

    def _limit_error(self) -> LimitError:
        remedy = "try again later" if self._token else f"set {self._token_name}, which raises it"
        return LimitError(
            f"the rate limit of {self._address.netloc} holds for longer than a sync waits"
            f" ({MAX_WAIT_SECONDS // 60} minutes, or {_ATTEMPTS} tries): {remedy}"
        )


def _trouble(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "TLS failed: name your certificate authority in REQUESTS_CA_BUNDLE"
    return f"{type(error).__name__}: check the address, the network and any proxy"


def _asked_pause(response: requests.Response) -> float | None:
    """The seconds until the next request may be sent, if the headers say. They count from the server's own clock."""
    headers, now = response.headers, time.time()
    with suppress(ValueError):
        now = parsedate_to_datetime(headers.get("Date", "")).timestamp()
    with suppress(ValueError, OverflowError):
        if after := headers.get("Retry-After"):
            return max(0.0, float(after) if after.isdecimal() else parsedate_to_datetime(after).timestamp() - now)
    for name in ("X-RateLimit", "RateLimit"):  # GitHub's, and GitLab's
        if headers.get(f"{name}-Remaining") == "0" and (reset := headers.get(f"{name}-Reset", "")).isdecimal():
            return max(0.0, float(reset) - now) + 1
    return None
