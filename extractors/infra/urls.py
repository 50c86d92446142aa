"""A URL as written in; the part of it that is safe to store out."""

import re

_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")


def without_secrets(url: str) -> str:
    """Without user, password, query and fragment."""
    return _CREDENTIALS.sub("", re.split(r"[?#]", url, maxsplit=1)[0], count=1)
