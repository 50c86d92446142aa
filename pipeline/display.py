"""Makes values from a lake safe to print on a terminal, to encode as JSON, or to open in a spreadsheet."""

import json
import math
import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

LINE_BREAKING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Escape control characters, so that indexed text can neither control a terminal nor fake another cell or row."""
    return LINE_BREAKING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(value: Any) -> Any:
    """Convert a value to a type that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return value.isoformat() if isinstance(value, date) else value.hex() if isinstance(value, bytes) else str(value)


def as_text(value: Any) -> str:
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_beyond_json(value: Any) -> bool:
    """Whether it is a number that `plain` would round or drop."""
    if isinstance(value, Decimal):
        return Decimal(repr(float(value))) != value
    return isinstance(value, float) and not math.isfinite(value)


def as_cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula is prefixed with an apostrophe."""
    if is_beyond_json(value):
        return str(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else as_text(value)


def distinct_names(columns: Iterable[str]) -> list[str]:
    """For a JSON object or a Parquet file, which cannot hold one name twice."""
    names: list[str] = []
    for column in columns:
        names.append(f"{column}_{len(names) + 1}" if column in names else column)
    return names
