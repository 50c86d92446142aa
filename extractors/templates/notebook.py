"""Reads the code cells of a Jupyter notebook as one Python file. Outputs and prose are left alone."""

import json
import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import Facts
from extractors.registry import Extractor, language
from extractors.source import Source
from extractors.templates.projection import Positions, Projection
from extractors.text import MalformedError, NotSourceError

_ESCAPES = re.compile(r'(?>\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))++')
_CELL_MAGIC = re.compile(r"\s*+%%(\w+)")
_RUN_PYTHON = frozenset({"time", "timeit", "capture", "prun", "debug", "python", "python3"})
_MAGIC = re.compile(
    r"^(?P<kept>[ \t]*+(?:[\w, ]++= *+)?)"
    r"(?:(?P<timer>%(?:time|timeit|prun) ++(?>-[nr] ?\d++ ++|-\w ++)*+(?=\S))|(?:%%?[A-Za-z]|!(?!=)|\?)(?>\\\n|.)*+)"
    r"|^(?P<indent>[ \t]*+)(?:[\w.]++\?\??|(?:pip|conda) install .*+|(?:cd|ls) [\w~./-]++) *+$",
    re.MULTILINE,
)


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    root = source.tree("json").root_node
    notebook = root.named_child(0) if root.named_child_count else None
    if root.has_error or notebook is None or notebook.type != "object":
        raise MalformedError("not valid JSON, so not a notebook")
    metadata = _field(notebook, "metadata")
    declared = (_field(_field(metadata, "kernelspec"), "language"), _field(_field(metadata, "language_info"), "name"))
    kernel = next(filter(None, map(_text, declared)), "python")
    if "python" not in kernel.lower():
        raise NotSourceError("a notebook in another language than Python")
    code, positions, cells = Projection(source), Positions(source.text), []
    for cell in _cells(notebook):
        written = _field(cell, "source") or _field(cell, "input")
        if written is not None and _text(_field(cell, "cell_type")) == "code":
            own = Projection(source)
            for string in [written] if written.type == "string" else written.named_children:
                _write_string(own, positions.from_byte(string.start_byte) + 1, positions.from_byte(string.end_byte) - 1)
            own.add(positions.from_byte(written.end_byte) - 1, "\n")
            code.extend(own)
            cells.append(_without_magics(own.text()))
    code.walk(language("python"), "python", facts, "".join(cells))


def _cells(notebook: Node) -> Iterator[Node]:
    """Version 3 of the format has its cells in worksheets."""
    sheets = _field(notebook, "worksheets")
    for holder in sheets.named_children if sheets else [notebook]:
        yield from cells.named_children if (cells := _field(holder, "cells")) else ()


def _field(owner: Node | None, name: str) -> Node | None:
    pairs = owner.named_children if owner else ()
    return next(
        (pair.child_by_field_name("value") for pair in pairs if _text(pair.child_by_field_name("key")) == name), None
    )


def _text(string: Node | None) -> str:
    return (string.text or b"").decode()[1:-1] if string is not None and string.type == "string" else ""


def _write_string(code: Projection, start: int, end: int) -> None:
    for escapes in _ESCAPES.finditer(code.source.text, start, end):
        decoded = json.loads(f'"{escapes[0]}"').replace("\r\n", "\n").encode(errors="replace").decode()
        code.add(start, slice(start, escapes.start()), decoded)
        start = escapes.end()
    code.add(start, slice(start, max(start, end)))


def _without_magics(cell: str) -> str:
    """Python of the same length: each of IPython's own commands becomes `0`."""
    if (magic := _CELL_MAGIC.match(cell)) and magic[1] not in _RUN_PYTHON:
        return re.sub(".", " ", cell)
    return _MAGIC.sub(_respelled, cell)


def _respelled(magic: re.Match[str]) -> str:
    kept = magic["kept"] or magic["indent"] or ""
    return (kept + ("" if "=" in kept else "0;") if magic["timer"] else f"{kept}0").ljust(len(magic[0]))
