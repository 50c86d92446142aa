"""Makes values from a lake safe to print on a terminal or to encode as JSON."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import Any

LINE_BREAKING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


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
