"""Prints rows on stdout: as a table for people, or as JSON or CSV for programs."""

import csv
import json
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TextIO

from pipeline.cli.options import Format
from pipeline.display import as_cell, as_text, distinct_names, plain, printable

Table = tuple[Sequence[str], Sequence[Sequence[Any]]]  # column names, rows


def show(table: Table, style: Format) -> None:
    {Format.TABLE: _write_table, Format.JSON: _write_json, Format.CSV: write_csv}[style](table, sys.stdout)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _write_json(table: Table, out: TextIO) -> None:
    names = distinct_names(table[0])
    rows = (json.dumps(dict(zip(names, map(plain, row), strict=True)), ensure_ascii=False) for row in table[1])
    out.write("[" + ",\n ".join(rows) + "]\n")


def write_csv(table: Table, out: TextIO) -> None:
    csv.writer(out).writerows(map(as_cell, row) for row in (table[0], *table[1]))


def _write_table(table: Table, out: TextIO) -> None:
    columns, rows = table
    if not columns:  # a statement that gives no result
        return
    cells = [[printable(as_text(value)) for value in row] for row in (columns, *rows)]
    widths = [min(100, max(len(row[at]) for row in cells)) for at in range(len(columns))]
    numeric = [all(type(row[at]) in (int, float, Decimal, type(None)) for row in rows) for at in range(len(columns))]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(row, widths, numeric, strict=True)
        )
        out.write("  ".join(padded).rstrip() + "\n")
