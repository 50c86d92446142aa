"""Reads the text of a file, or of stdin for `-`, up to a size limit."""

import sys
from contextlib import nullcontext
from pathlib import Path

from pipeline.errors import InputError, LimitError

_MIB = 2**20
_MAX_QUERY_MIB = 8


def read_text(source: str, max_mib: int = _MAX_QUERY_MIB, remedy: str = "split it") -> str:
    """Read and decode the input. `remedy` tells the user what to do if it is larger than `max_mib`."""
    from extractors.text import NotSourceError, decode

    name = "stdin" if source == "-" else source
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as stream:
            content = stream.read(max_mib * _MIB + 1)
        if len(content) > max_mib * _MIB:
            raise LimitError(f"{name} is larger than {max_mib} MiB: {remedy}")
        return decode(content)
    except (OSError, NotSourceError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from error
