"""Finds the secrets that are known by where they stand: in a Kubernetes Secret, or indented below a secret's name.

It reads text, not parsed YAML, since a manifest may be a Helm template or a part of a Markdown page.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from extractors.masking.settings import secret_names

_DOCUMENT_BREAK = re.compile(r"^[ \t]*(?:---|```|~~~)", re.MULTILINE)
_IS_SECRET = re.compile(r"\bkind[\"']?[ \t]*:[ \t]*[\"']?Secret\b|\bsecretGenerator:|resource \"kubernetes_secret")
_DATA = re.compile(r"(?<![\w-])(?:data|stringData|literals)[\"']?[ \t]*[:=][ \t]*")
_OPENS_BLOCK = re.compile(
    r"[\"']?:[ \t]*(?:(?P<text>[|>][-+\d]*)[ \t]*)?(?:#.*)?$|[ \t]*=[ \t]*<<[-~]?(?P<end>\w+)$", re.M
)
_STRING = r"\"(?>\\.|[^\"\\\n])*+\"?|'[^'\n]*+'?"
_FLOW_TOKEN = re.compile(rf"(?P<word>{_STRING}|[^\s,:=\[\]{{}}]++)(?P<key>[ \t]*(?::|=(?=[ \t\"])))?|[\[\]{{}}]")
_LINE = re.compile(r"\n([ \t]*)([^\n]*)")
_KEY = re.compile(r"(?:- +)?[\"']?[\w./-]+[\"']?(?::(?: +|$)|=)")
_TEXT_FOLLOWS = re.compile(r"[|>][-+\d]*\s*(?:#.*)?")
_HCL_VALUE = re.compile(
    r"#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|\"[^\"\n]*+\"[ \t]*[:=]"
    r"|\"((?>\\.|[^\"\\\n])*+)\"?|<<-?(?P<end>\w+)\n((?s:.*?))(?:^[ \t]*(?P=end)$|\Z)|(?<![\w.-])(\d{4,})\b",
    re.MULTILINE,
)


def spans(text: str, *, is_config: bool) -> Iterator[tuple[int, int]]:
    if _IS_SECRET.search(text):
        yield from _kubernetes_data(text)
    yield from _blocks_below_names(text, is_config=is_config)


def _kubernetes_data(text: str) -> Iterator[tuple[int, int]]:
    breaks = [found.start() for found in _DOCUMENT_BREAK.finditer(text)]
    for start, end in pairwise([0, *breaks, len(text)]):
        at = start if _IS_SECRET.search(text, start, end) else end
        while data := _DATA.search(text, at, end):
            is_flow = text.startswith(("{", "["), data.end())
            found = [*(_flow_values(text, data.end(), end) if is_flow else _indented_values(text, data.start()))]
            at = found[-1][1] if found else data.end()
            yield from found


def _blocks_below_names(text: str, *, is_config: bool) -> Iterator[tuple[int, int]]:
    at = 0
    for name in secret_names(text):
        if name.start() >= at and (block := _OPENS_BLOCK.match(text, name.end())):
            if block["end"]:
                closing = re.compile(rf"^[ \t]*{block['end']}$|\Z", re.MULTILINE).search(text, block.end())
                found = [(block.end(), closing.start())] if closing else []
            elif is_config or block["text"]:
                found = [*_indented_values(text, name.start(), is_text=bool(block["text"]))]
            else:
                continue
            at = found[-1][1] if found else at
            yield from found


def every_value(text: str) -> Iterator[tuple[int, int]]:
    """Of Terraform's variables, in HCL or JSON."""
    return (found.span(group) for found in _HCL_VALUE.finditer(text) for group in (1, 3, 4) if found[group])


def _flow_values(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for token in _FLOW_TOKEN.finditer(text, start, end):
        if not token["word"]:
            depth += 1 if token[0] in "[{" else -1
            if not depth:
                return
        elif not token["key"]:
            yield token.span("word")


def _indented_values(text: str, key: int, *, is_text: bool = False) -> Iterator[tuple[int, int]]:
    """The values in the lines that belong to a key. Nested keys stay, but not what only looks like one in a text."""
    before = text[max(key - 200, 0) : key].rpartition("\n")[2]
    own = len(before) - len(before.lstrip(" \t-"))
    text_below, at = own if is_text else None, text.find("\n", key)
    while at >= 0 and (line := _LINE.match(text, at)):
        at, indent, content = line.end(), len(line[1]), line[2]
        if not content.strip() or content.startswith("{{"):  # Helm's, which stand at any depth
            continue
        if indent < own or (indent == own and not content.startswith("- ")):
            return
        if text_below is not None and indent > text_below:
            yield line.span(2)
            continue
        start = named.end() if (named := _KEY.match(content)) else 2 * content.startswith("- ")
        text_below = indent if _TEXT_FOLLOWS.fullmatch(content, start) else None
        if text_below is None and not content.startswith(("{{", "${"), start):
            yield line.start(2) + start, line.end(2)
