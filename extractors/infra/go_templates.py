"""Finds the `{{ actions }}` of a Go template, and replaces them with placeholders so that the rest parses as YAML."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.infra.data import Item, documents, parse_yaml
from extractors.source import Source
from extractors.text import MalformedError, NotSourceError

OPEN, CLOSE = "⟦", "⟧"  # around a placeholder; unlike braces, they are plain text to YAML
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


def template_documents(source: Source, *, is_template: bool = False) -> list[Item]:
    """A file's YAML documents, with placeholders for any actions. Raises `NotSourceError` if they do not parse."""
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
        return parse_yaml(_with_placeholders(source.text))
    except MalformedError as error:
        raise NotSourceError(f"a template that is not yet YAML: {error}") from error


def _with_placeholders(text: str) -> str:
    """Replace the actions, keeping line numbers.

    A placeholder holds the action's text, so equal actions still match.
    """
    parts, end = [], 0
    for action in scan(text):
        words = action.words
        silent = not words or words[0] in _SILENT or words[1:2] in ([":="], ["="])
        spelled = re.sub(r"[^\w.|$-]+", "_", " ".join(words).replace('"', "").replace(" | ", "|"))
        placeholder = "" if silent else OPEN + re.sub(r"\|s?quote$", "", spelled) + CLOSE
        parts += [text[end : action.start], placeholder, "\n" * text.count("\n", action.start, action.end)]
        end = action.end
    lines, in_labels = "".join((*parts, text[end:])).split("\n"), False
    for number, line in enumerate(lines):
        if whole := re.fullmatch(rf"\s*{OPEN}([^{OPEN}]*){CLOSE}\s*", line):
            # An action alone on a line writes whole lines. Among labels it becomes one label, so selectors match.
            indent = re.search(r"\|n?indent_(\d\d?)$", whole[1])
            label = f"{' ' * int(indent[1])}{OPEN}{whole[1][: indent.start()]}{CLOSE}: ''" if indent else ""
            lines[number] = label if in_labels else ""
        elif line.rstrip().endswith(":"):
            in_labels = bool(_LABELS.match(line))
    return "\n".join(lines)


def with_actions(text: str) -> str:
    """Turn placeholders back into `{{ actions }}`."""
    return text.replace(OPEN, "{{").replace(CLOSE, "}}")
