"""Parses a GitHub or GitLab CODEOWNERS file into a list of rules, which it stores in `Facts.manifest`."""

import re
from typing import TypedDict

from extractors.facts import Facts
from extractors.registry import Extractor
from extractors.source import Source

MAX_PATTERN = 1000

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?")
_WORD = re.compile(r"(?:\\.|\S)+")
_OWNER = re.compile(r"@@?[^\s@]+|[^\s@]+@[^\s@]+")


class Rule(TypedDict):
    line: int
    section: str  # empty before the first heading
    pattern: str
    excludes: bool  # GitLab's `!pattern`
    owners: list[str]


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    rules: list[Rule] = []
    section, default_owners = "", list[str]()
    for number, line in enumerate(map(str.strip, source.text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if heading := _SECTION.fullmatch(line):
            section, default_owners = heading[1].lower(), _owners((heading[2] or "").split())
            continue
        pattern, *rest = _WORD.findall(line)
        owners = _owners(rest)
        if len(pattern) > MAX_PATTERN:
            problem = f"a pattern of over {MAX_PATTERN} characters"
        elif rest and not owners and not rest[0].startswith("#"):
            problem = "no owner is written as @name or as an e-mail address"
        else:
            excludes, owners = pattern.startswith("!"), owners or default_owners
            rules.append(
                Rule(line=number, section=section, pattern=pattern.removeprefix("!"), excludes=excludes, owners=owners)
            )
            continue
        facts.status, facts.reason = "partial", facts.reason or f"line {number} is left out: {problem}"
    facts.manifest = rules


def _owners(words: list[str]) -> list[str]:
    """The owners before any comment, in lower case, since GitHub and GitLab ignore case."""
    comment = next((index for index, word in enumerate(words) if word.startswith("#")), len(words))
    return sorted({word.lower() for word in words[:comment] if _OWNER.fullmatch(word)})
