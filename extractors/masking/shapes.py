"""Finds the secrets that are known by their shape, whatever they are called."""

import re
from collections.abc import Iterator

_PREFIXES = (
    "gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|sk-|npm_|pypi-|hf_"
    r"|AIza|ya29\.|GOCSPX-|SG\.|shp(?:at|ca|pa|ss)_|do[opr]_v1_|hv[sb]\.|dckr_pat_|AGE-SECRET-KEY-1"
)
# Text without a match of this holds no shape. Polars reads it too.
HINT = rf"://|-----BEGIN|\b(?:{_PREFIXES}|A[KS]IA|eyJ)"

_HINT = re.compile(HINT)
_LONG_RUN = r"(?=[\w.-]{0,200}?\d)(?=[\w.-]{0,200}?[A-Za-z0-9]{16})"  # unlike a name such as `npm_package_version`
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w-])((?:{_PREFIXES}){_LONG_RUN}[\w-]++(?>\.[\w-]{{10,}}+)*+)",
        r"\b(A[KS]IA[A-Z0-9]{16})\b",
        r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
        # A private key ends with its text, which a limit may have cut short.
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----((?>[^-]|-(?!----))*+)",
        # A password may hold a bare `@` or `/`. Digits alone after the colon are a port.
        r"://[^\s/:@\"'<>]{0,200}+:(?!\d+(?:[/?#]|$)|[$<{%])([^\s\"'<>]{1,500})@(?=[\w\[${-])",
        r"https?://((?=[\w-]{0,200}?\d)[\w-]{16,200}+)(?::[^\s@]{0,50})?@",
    )
]
_URL = re.compile(r"://[^\s\"'<>)`]+")
_SECRET_PARAMETER = re.compile(
    r"[?&;#](?:[\w.-]{0,40}(?:password|passwd|pwd|secret|token|key|signature|credential)|sig|code|auth|pass)="
    r"(?![$<{])([^&;#]+)",
    re.IGNORECASE,
)
_WEBHOOK = re.compile(r"hook|/bot\d", re.IGNORECASE)
_SEGMENT = re.compile(r"(?<=/)[\w:-]{20,500}+(?![^/?#.,])")
_TOKEN = re.compile(r"(?=[\w:-]*\d)(?=[\w:-]*[A-Za-z])[\w:-]*?[A-Za-z0-9]{20}[\w:-]*")
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")


def spans(text: str) -> Iterator[tuple[int, int]]:
    if not _HINT.search(text):
        return
    for shape in _SHAPES:
        yield from (found.span(1) for found in shape.finditer(text))
    for url in _URL.finditer(text):
        yield from (found.span(1) for found in _SECRET_PARAMETER.finditer(text, *url.span()))
        if _WEBHOOK.search(url[0]):  # elsewhere such a segment is mostly a commit or a document's id
            yield from (found.span() for found in _SEGMENT.finditer(text, *url.span()) if is_token(found[0]))


def is_token(segment: str) -> bool:
    """Whether a segment of a URL's path looks like a webhook's token."""
    return bool(_TOKEN.fullmatch(segment))


def without_secrets(url: str) -> str:
    """A URL that is stored as a name: without user, password, query and fragment."""
    return _CREDENTIALS.sub("", re.split(r"[?#]", url, maxsplit=1)[0], count=1)
