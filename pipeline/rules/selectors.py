"""Reads a selector: the text by which a rule names folders, packages, libraries, teams or repositories."""

import re
from typing import Literal, NamedTuple, cast, get_args

from pipeline.errors import UsageError

Kind = Literal["path", "package", "library", "team", "repo"]

_MAX_CHARACTERS = 500
_PREFIX = re.compile(r"(\w+):\s*(.*)", re.DOTALL)
_WILDCARD = re.compile(r"(\*\*[/.]|\*\*|\*)")
_SPECIAL = re.compile(r"[\\.+?()|\[\]{}^$]")


class Selector(NamedTuple):
    text: str  # as it was written
    kind: Kind
    pattern: str

    @property
    def has_wildcard(self) -> bool:
        return "*" in self.pattern

    @property
    def regex(self) -> str:
        """Matches a name and all that is below it. Its group is the *member*: the part that the pattern spells."""
        separators = {"package": "[./]", "library": "[./]", "team": ""}.get(self.kind, "[/]")
        name = f"[^{separators[1:]}" if separators else "."
        wildcards = {"*": f"{name}*", "**": ".*"}
        wildcards |= {f"**{end}": f"(?:.*?[{end}])??" if end in separators else f".*[{end}]" for end in "/."}
        body = "".join(wildcards.get(part) or _SPECIAL.sub(r"\\\g<0>", part) for part in _WILDCARD.split(self.pattern))
        return f"^({body})(?:{separators}|$)" if separators else f"^({body})$"


def selector(text: str) -> Selector:
    text = text.strip()
    if len(text) > _MAX_CHARACTERS:
        raise UsageError(f"a selector is longer than {_MAX_CHARACTERS} characters: shorten it with `*`")
    kind, pattern = found.groups() if (found := _PREFIX.fullmatch(text)) else ("path", text)
    if kind not in get_args(Kind):
        raise UsageError(f"{text!r} has an unknown prefix: use package:, library:, team: or repo:, or none for a path")
    if not pattern:
        raise UsageError(f"the selector {text!r} is empty: name a folder like 'src/domain/', or remove it")
    if kind in ("path", "repo"):
        pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
        pattern = "**" if pattern in ("", ".") else pattern
    elif kind == "team":
        pattern = pattern.lower() if "@" in pattern or pattern == "*" else f"@{pattern.lower()}"
    else:
        pattern = pattern.removeprefix("node:").replace("::", ".").rstrip("./")
    return Selector(text, cast(Kind, kind), pattern)
