"""Removes the user name and password from a URL, even if they are not percent-encoded."""

import re
from urllib.parse import unquote

_MAX_URL = 4000

_DOTTED_HOST = r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[^]/]+\])(?::\d+)?"
_UP_TO_DOTTED_HOST = re.compile(rf".*@(?={_DOTTED_HOST}/)", re.DOTALL)
_UP_TO_ANY_HOST = re.compile(r".*@(?=[\w.-]+(?::\d+)?/)|.*@", re.DOTALL)
# Without a scheme, `host:/srv/a@b` and `git@host:a@b` are paths, unless another host follows the `@`.
_BARE_USER = re.compile(rf"[\w.@+-]+:.*@(?={_DOTTED_HOST}/|[\w.-]+:)|[\w.-]+:[^/\\].*@", re.DOTALL)
_URL = re.compile(r"(?<![\w+.-])[\w+.-]*+(?:://|(?i:%3A(?://|%2F%2F)))\S*")
_BARE_LOGIN = re.compile(r"(?<![^\s@])[\w.+-]++:[^\s@/]++@(?=(?>[\w-]++\.)++[A-Za-z]{2,}+[:/])")
_REVISION = re.compile(r"#(?:commit=|tag=|head=)?[\w./:^~<>*+-]{1,100}$")


def without_url_secrets(text: str) -> str:
    """The text without the credentials and the query of any URL in it. A fragment that names a revision is kept."""
    if "@" in text:
        text = _BARE_LOGIN.sub("", text)
    return _URL.sub(_public_url, text) if "//" in text or "%" in text else text


def _public_url(found: re.Match[str]) -> str:
    from extractors.masking.shapes import without_access_tokens  # slow to import, and most commands need none

    url = found[0] if "://" in found[0] else unquote(found[0])
    if len(url) > _MAX_URL:
        return f"{url.partition('://')[0]}://"
    revision = _REVISION.search(url)
    public = without_credentials(url[: revision.start()] if revision else url)
    return without_access_tokens(public) + (revision[0] if revision else "")


def without_credentials(url: str) -> str:
    """The URL in a form that is safe to store and print, and can still be cloned. An SSH user's name is kept."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url[user.end() :] if (user := _BARE_USER.match(url)) else url
    if length := _credentials_length(rest):
        name = rest[: length - 1].partition(":")[0]
        rest = (f"{name}@" if "ssh" in scheme.lower() else "") + rest[length:]
    return f"{scheme}://{rest if scheme.lower() == 'file' else re.split(r'[?#]', rest)[0]}"


def _credentials_length(rest: str) -> int:
    """How much of what follows `://` comes before the host.

    A password may hold `/` and `@`, and so may a path. After a colon, an `@` ends a password unless the host plainly
    stands before it, as in `example.com:8443/@team/app`.
    """
    authority = rest.partition("/")[0]
    length = authority.rfind("@") + 1
    if ":" not in re.sub(r"\[[\da-fA-F:.]+\]$", "", authority):
        return length
    names_host = re.fullmatch(_DOTTED_HOST, authority[length:])
    user = (_UP_TO_DOTTED_HOST if names_host else _UP_TO_ANY_HOST).match(rest)
    return max(length, user.end() if user else 0)
