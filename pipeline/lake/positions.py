"""Finds the place in a query that an error of DuckDB points to, and names it as a line and a column."""

import re

from rich.cells import cell_len

# DuckDB quotes the line, cut to fit at either end, and draws carets below the place.
_QUOTED = re.compile(r"\n(LINE (\d+): (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)\^+\s*$")
_LINE_END = re.compile(r"\r\n|\r|\n")


def marked_offset(sql: str, error: str) -> int | None:
    """None if the error quotes no line of this query, as when the mistake lies inside a view."""
    quoted, starts = _QUOTED.search(error), [0, *(end.end() for end in _LINE_END.finditer(sql))]
    if not quoted or int(quoted[2]) > len(starts):
        return None
    excerpt, width = quoted[3], len(quoted[4]) - len(quoted[1])
    if (start := sql.find(excerpt, starts[int(quoted[2]) - 1])) < 0:
        return None
    return start + max((end for end in range(len(excerpt) + 1) if cell_len(excerpt[:end]) <= width), default=0)


def at_offset(sql: str, offset: int | None, message: str) -> str:
    if offset is None:
        return message
    lines = _LINE_END.split(sql[:offset])
    return f"{message} (line {len(lines)}, column {len(lines[-1]) + 1})"


def at_byte(sql: str, position: int | str | None, message: str) -> str:
    """DuckDB's parser counts bytes of UTF-8."""
    offset = None if position is None else len(sql.encode()[: int(position)].decode(errors="ignore"))
    return at_offset(sql, offset, message)
