"""The file that takes the output of Dagster's processes. It is kept across restarts, and rotated when it is large."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

MAX_BYTES = 10 * 2**20
_TAIL_BYTES = 2**16


class ServerLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._start = 0  # where this start's output begins

    def open(self) -> BinaryIO:
        """Open in append mode, so that after a rotation every process continues at the start of the file."""
        self.rotate()
        output = self.path.open("ab")
        self._start = output.tell()
        return output

    def rotate(self) -> None:
        """Copy a large log to `.1` and truncate it. It cannot be renamed, because the processes hold it open."""
        with suppress(OSError):  # a full disk or a deleted log should not stop the server
            if self.path.stat().st_size > MAX_BYTES:
                shutil.copy(self.path, self.path.with_name(f"{self.path.name}.1"))
                os.truncate(self.path, 0)
                self._start = 0

    def last_line(self) -> str:
        """The last line written since `open`, or an empty string."""
        with suppress(OSError), self.path.open("rb") as log:
            log.seek(max(self._start, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return ""
