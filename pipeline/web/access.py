"""Decides whether to refuse a request, by its host, origin, token and size."""

import hmac
import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.addresses import is_loopback, parse_address
from pipeline.errors import UsageError

MAX_BODY_BYTES = 128 * 1024

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,256}")  # needs no escaping in a URL or a cookie
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


class Refusal(NamedTuple):
    status: int
    reason: str


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise UsageError(f"listening on {self.host!r} opens the lake to others: set CODELAKE_TOKEN or --token")
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise UsageError("a token has 16 to 256 letters, digits, '.', '_', '~' and '-': try `openssl rand -hex 16`")

    def refusal(self, headers: Mapping[str, str], token: str, *, is_page: bool) -> Refusal | None:
        """Another site may link to the page, but may load nothing from here."""
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return Refusal(403, "the Host is not this server's: use its address, or start it with --host NAME")
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        if is_foreign or (not is_page and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return Refusal(403, "requests from other sites are refused")
        if self.token and not hmac.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return Refusal(
                401, "this server needs its token: open /?token=TOKEN, or send `Authorization: Bearer TOKEN`"
            )
        if "transfer-encoding" in headers:
            return Refusal(411, "a request with a body must state its Content-Length")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return Refusal(413, f"the request is larger than {MAX_BODY_BYTES // 1024} KiB: shorten the query")
        return None

    def _is_own(self, host: str) -> bool:
        """Whether the Host header is ours. This stops DNS rebinding. The port is ignored, because tunnels change it."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        name = parts[1] or parts[2]
        if is_loopback(self.host) or is_loopback(name):
            return is_loopback(name)
        return parse_address(name) is not None or name in (self.host.lower(), socket.gethostname().lower())
