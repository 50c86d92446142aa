"""Finds secrets by their shape, whatever they are called: tokens, private keys and passwords in URLs."""

import re
from collections.abc import Iterator

from extractors.masking.names import Secrecy, secrecy_of
from extractors.masking.values import Span, is_reference, looks_generated

_PREFIXES = (
    "gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|sk-|npm_|pypi-|hf_"
    r"|AIza|ya29\.|GOCSPX-|SG\.|shp(?:at|ca|pa|ss)_|do[opr]_v1_|hv[sb]\.|dckr_pat_|AGE-SECRET-KEY-1"
)
# Text that does not match this has none of the shapes. Polars uses the pattern too, so it must suit both engines.
HINT = rf"://|@tcp\(|@unix\(|jdbc:|-----BEGIN|{_PREFIXES}|AKIA|ASIA|eyJ|Bearer "

_HINT = re.compile(HINT)
_LONG_RUN = r"(?=[\w.-]{0,200}?\d)(?=[\w.-]{0,200}?[A-Za-z0-9]{16})"  # unlike a name such as `npm_package_version`
# Each starts at a hint, and its group is the secret.
_SHAPE = re.compile(
    "|".join(
        (
            rf"(?<![\w-])((?:{_PREFIXES}){_LONG_RUN}[\w-]++(?>\.[\w-]{{10,}}+)*+)",
            r"\b(A[KS]IA[A-Z0-9]{16})\b",
            r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
            r"Bearer ((?=[\w.~+/-]{0,200}?\d)[\w.~+/=-]{10,}+)",
            # A private key may lack its END line, if the text was cut short.
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----((?>[^-]|-(?!----))*+)",
            r"jdbc:oracle:\w{1,10}:[^\s/@:]{1,100}+/(\S{1,200})@",
            # A token may stand in the place of the user.
            r"(?:(?<=http)|(?<=https))://((?=[\w-]{0,200}?\d)[\w-]{16,200}+(?::[^\s@]{0,200})?)@",
            # A password may hold a bare `@` or `/`. Digits alone after the colon are a port.
            r"://[^\s/:@\"'<>]{0,200}+:(?!\d+(?:[/?#]|$))([^\s\"'<>]{1,500})@(?=[\w\[${%-])",
            # A user name may hold an `@` too. Then a `/` starts a path, as in `ssh://git@host:team/repo@v1`.
            r"://[^\s/:\"'<>]{0,200}+:([^\s/\"'<>]{1,500})@(?=[\w\[${%-])",
        )
    )
)
_GO_PASSWORD = re.compile(r"(?<![\w.-])[\w.-]++:(?!//)([^\s\"'`]+)\Z")  # before the `@` of `ann:x@tcp(db:3306)/shop`
_URL = re.compile(r"://[^\s\"'<>)`]+")
_PARAMETER = re.compile(r"[?&;#]([\w.-]{1,60})=(?![$<{])([^&;#?]+)")
_WEBHOOK = re.compile(r"hook|/bot\d", re.IGNORECASE)
_SEGMENT = re.compile(r"(?<=/)[\w:-]{20,500}+(?![^/?#.,])")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|To|By|Of|Id|[_-]")
_VOWEL = re.compile(r"[aeiouy_-]", re.IGNORECASE)
_CONSONANTS = re.compile(r"[^aeiouy]{5}", re.IGNORECASE)
_SPOKEN_SHARE = 0.75
_TOKEN = re.compile(r"(?=[\w:-]*\d)(?=[\w:-]*[A-Za-z])[\w:-]*?[A-Za-z0-9]{20}[\w:-]*")
_FOLDER = re.compile(r"(?<=/)(?<!//)(?<!/raw/)(?<!/blob/)(?<!/archive/)[\w-]{16,500}+(?=/)")  # those hold a commit
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")


def spans(text: str) -> Iterator[Span]:
    at = end_of_url = 0
    while hint := _HINT.search(text, at):
        at = hint.end()
        if hint[0].startswith("@"):
            found = _GO_PASSWORD.search(text, max(hint.start() - 200, 0), hint.start())
        else:
            found = _SHAPE.match(text, hint.start())
        if found and found.lastindex and not is_reference(found[found.lastindex]):
            at = max(at, found.end(found.lastindex))
            yield found.span(found.lastindex)
        if hint.start() >= end_of_url and (url := _URL.match(text, hint.start())):
            end_of_url = url.end()
            yield from _in_url(text, url)


def _in_url(text: str, url: re.Match[str]) -> Iterator[Span]:
    yield from (found.span(2) for found in _PARAMETER.finditer(text, *url.span()) if _is_secret(*found.groups()))
    if _WEBHOOK.search(url[0]):  # elsewhere such a segment is mostly a commit or a document's id
        yield from (found.span() for found in _SEGMENT.finditer(text, *url.span()) if is_token(found[0]))


def _is_secret(parameter: str, value: str) -> bool:
    name = parameter.lower()
    if name in ("key", "sig") or name.endswith("signature") or secrecy_of(parameter) is Secrecy.CERTAIN:
        return True
    return (name == "code" or name.endswith("key")) and (len(value) >= 20 or looks_generated(value))


def is_token(segment: str) -> bool:
    """Whether a segment of a URL's path looks like a webhook's token, and not like `listS3BucketsForAccount`."""
    return bool(_TOKEN.fullmatch(segment)) and not _reads_as_words(segment)


def _reads_as_words(text: str) -> bool:
    """Whether most of the text is pronounceable words, with at most two numbers."""
    spoken = sum(len(word) for word in _WORD.findall(text) if _VOWEL.search(word) and not _CONSONANTS.search(word))
    return spoken >= _SPOKEN_SHARE * len(text) and len(re.findall(r"\d+", text)) <= 2


def without_tokens(path: str) -> str:
    """Replace each token in a URL's path with `{secret}`, so that a route and the calls to it still match."""
    return "/".join("{secret}" if is_token(segment) else segment for segment in path.split("/"))


def without_access_tokens(url: str) -> str:
    """Mask the folders of a package's URL that may be tokens. Private registries put theirs there."""

    def masked(folder: re.Match[str]) -> str:
        is_generated = not (folder[0].islower() and not re.search(r"\d", folder[0])) and not _reads_as_words(folder[0])
        return "{secret}" if is_generated else folder[0]

    return _FOLDER.sub(masked, url)


def without_secrets(url: str) -> str:
    """Remove the user, password, query and fragment from a URL that will be stored as a name."""
    return _CREDENTIALS.sub("", re.split(r"[?#]", url, maxsplit=1)[0], count=1)
