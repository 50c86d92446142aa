"""The text of a Go template in; its `{{ actions }}` out, or the YAML that is left when they are masked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.infra.data import Item, documents, parse_yaml
from extractors.source import Source
from extractors.text import MalformedError, NotSourceError

OPEN, CLOSE = "⟦", "⟧"  # around a masked action; unlike braces, they are plain text to YAML
_WORD = re.compile(r'\}\}|"(?>[^"\\\n]|\\.)*+"?|`[^`]*+`?|[()|]|[^\s()|"`}]++')
_COMMENT = re.compile(r"-?\s*+/\*")
_SILENT = frozenset({"if", "else", "end", "range", "with", "define", "block", "fail", "break", "continue"})
_LABELS = re.compile(r"\s*(?:labels|selector|matchLabels):\s*$")


class Action(NamedTuple):
    start: int
    end: int
    line: int
    words: list[str]  # none for a comment
    closed: bool


def scan(text: str) -> Iterator[Action]:
    end, line = 0, 1
    while (start := text.find("{{", end)) >= 0:
        line += text.count("\n", end, start)
        position, words, closed, end = start + 2, [], False, len(text)
        if comment := _COMMENT.match(text, position):
            position = found + 2 if (found := text.find("*/", comment.end())) >= 0 else end
        for word in _WORD.finditer(text, position + text.startswith("-", position)):
            if closed := word[0] == "}}":
                end = word.end()
                break
            if word[0] != "-":
                words.append(word[0])
        yield Action(start, end, line, words, closed)
        line += text.count("\n", start, end)


def masked_documents(source: Source, *, is_template: bool = False) -> list[Item]:
    """A file's documents, or a template's with its actions masked. Raises `NotSourceError` if that is no YAML."""
    if "{{" not in source.text or source.name.lower().endswith(".json"):
        return documents(source)
    if not is_template:
        try:
            plain = documents(source)
        except MalformedError:
            pass
        else:
            # `a: {{ b }}` is valid YAML: a mapping whose key is a mapping.
            if not any("" in item for document in plain for item in document.walk()):
                return plain
    try:
        return parse_yaml(_masked(source.text))
    except MalformedError as error:
        raise NotSourceError(f"a template that is not yet YAML: {error}") from error


def _masked(text: str) -> str:
    """Lines keep their numbers. An action's mask spells the action, so that equal actions give equal names."""
    parts, end = [], 0
    for action in scan(text):
        words = action.words
        silent = not words or words[0] in _SILENT or words[1:2] in ([":="], ["="])
        spelled = re.sub(r"[^\w.|$-]+", "_", " ".join(words).replace('"', "").replace(" | ", "|"))
        mask = "" if silent else OPEN + re.sub(r"\|s?quote$", "", spelled) + CLOSE
        parts += [text[end : action.start], mask, "\n" * text.count("\n", action.start, action.end)]
        end = action.end
    lines, in_labels = "".join((*parts, text[end:])).split("\n"), False
    for number, line in enumerate(lines):
        if whole := re.fullmatch(rf"\s*{OPEN}([^{OPEN}]*){CLOSE}\s*", line):
            # It writes lines of its own. Among labels it stands for one label, so that selectors still match.
            indent = re.search(r"\|n?indent_(\d\d?)$", whole[1])
            label = f"{' ' * int(indent[1])}{OPEN}{whole[1][: indent.start()]}{CLOSE}: ''" if indent else ""
            lines[number] = label if in_labels else ""
        elif line.rstrip().endswith(":"):
            in_labels = bool(_LABELS.match(line))
    return "\n".join(lines)


def unmasked(text: str) -> str:
    return text.replace(OPEN, "{{").replace(CLOSE, "}}")
