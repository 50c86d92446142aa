"""The state of `--verbose`, which may be given before a command's name, after it, or both."""

import os
from contextlib import ExitStack

from pipeline import logs


class _Verbose:
    def __init__(self) -> None:
        self.is_on = False
        self._undo = ExitStack()

    def turn_on(self) -> None:
        if not self.is_on:
            self.is_on = True
            self._undo.enter_context(logs.shown_on_stderr())
            os.environ[logs.VERBOSE_VARIABLE] = "1"
            self._undo.callback(os.environ.pop, logs.VERBOSE_VARIABLE, None)

    def turn_off(self) -> None:
        self.is_on = False
        self._undo.close()


VERBOSE = _Verbose()
