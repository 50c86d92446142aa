"""Removes the user name and password from a git URL, even if they are not percent-encoded."""

import re

_DOTTED_HOST = r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[^]/]+\])(?::\d+)?"
_UP_TO_DOTTED_HOST = re.compile(rf".*@(?={_DOTTED_HOST}/)", re.DOTALL)
_UP_TO_ANY_HOST = re.compile(r".*@(?=[\w.-]+(?::\d+)?/)|.*@", re.DOTALL)
# Without a scheme, `host:/srv/a@b` and `git@host:a@b` are paths, unless another host follows the `@`.
_BARE_USER = re.compile(rf"[\w.@+-]+:.*@(?={_DOTTED_HOST}/|[\w.-]+:)|[\w.-]+:[^/\\].*@", re.DOTALL)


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
