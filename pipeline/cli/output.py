"""Prints rows on stdout: as a table for people, or as JSON or CSV for programs."""

import csv
import json
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TextIO

from pipeline.cli.options import Format
from pipeline.display import plain, printable

Table = tuple[Sequence[str], Sequence[Sequence[Any]]]  # column names, rows

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def show(table: Table, style: Format) -> None:
    {Format.TABLE: _write_table, Format.JSON: _write_json, Format.CSV: write_csv}[style](table, sys.stdout)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _write_json(table: Table, out: TextIO) -> None:
    names: list[str] = []
    for column in table[0]:  # an object cannot hold one key twice
        names.append(f"{column}_{len(names) + 1}" if column in names else column)
    rows = (json.dumps(dict(zip(names, map(plain, row), strict=True)), ensure_ascii=False) for row in table[1])
    out.write("[" + ",\n ".join(rows) + "]\n")


def _text(value: Any) -> str:
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def write_csv(table: Table, out: TextIO) -> None:
    """Write CSV. Text that a spreadsheet would run as a formula is prefixed with an apostrophe."""

    def cell(value: Any) -> str:
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else _text(value)

    csv.writer(out).writerows([cell(value) for value in row] for row in (table[0], *table[1]))


def _write_table(table: Table, out: TextIO) -> None:
    columns, rows = table
    if not columns:  # a statement that gives no result
        return
    cells = [[printable(_text(value)) for value in row] for row in (columns, *rows)]
    widths = [min(100, max(len(row[at]) for row in cells)) for at in range(len(columns))]
    numeric = [all(type(row[at]) in (int, float, Decimal, type(None)) for row in rows) for at in range(len(columns))]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(row, widths, numeric, strict=True)
        )
        out.write("  ".join(padded).rstrip() + "\n")
