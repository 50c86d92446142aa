"""Reads a Prisma schema's models and their fields, and links each model to its table."""

import re

from extractors.facts import Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_BLOCK = re.compile(r"\s*(?:model|view)\s+(\w+)\s*\{")
_FIELD = re.compile(r"\s*(\w+)\s+(\w+(?:\[\]|\?)?)")
_MAP = re.compile(r'\s*@@map\(\s*(?:name\s*:\s*)?"([^"]+)"')
_RELATION = re.compile(r'@relation\((?:[^)]*?\bname\s*:)?\s*"([^"]+)"')


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    outline, name, start = Outline(source, facts), "", 0
    body: list[str] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        if opened := _BLOCK.match(line):
            name, start, body = opened[1], number, []
        if not name:
            continue
        body.append(line.partition("//")[0])
        if body[-1].rstrip().endswith("}"):
            _define(outline, name, start, body)
            name = ""
    if name:
        outline.partial(f"the model at line {start} is never closed")


def _define(outline: Outline, name: str, start: int, lines: list[str]) -> None:
    """A field's signature is its name, its type, and the name of its relation if it has one."""
    table = next((found[1] for line in lines if (found := _MAP.match(line))), name)
    model = outline.define("model", name, start, start + len(lines) - 1, keys=[Key("prisma", name)])
    outline.link(Link(model, "references", start, table, otherwise=("table", table)))
    for number, line in enumerate(lines[1:], start + 1):
        if field := _FIELD.match(line):
            signature = " ".join([field[1], field[2], *_RELATION.findall(line)[:1]])
            symbol, target = f"{name}.{field[1]}", field[2].rstrip("[]?")
            own = outline.define("column", symbol, number, number, name=field[1], parent=model, signature=signature)
            outline.link(Link(own, "references", number, target, (Key("prisma", target),), optional=True))
