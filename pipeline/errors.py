"""Errors that a user can fix. Each is printed as one line that names the cause and the remedy."""

import errno

NEEDS_WSL = "Windows is not supported: run codelake inside WSL (`wsl --install` sets it up)"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class CodelakeError(Exception):
    exit_code = 3


class UsageError(CodelakeError):
    """A mistake in a command or query: trying again unchanged will not help."""

    exit_code = 2


class InputError(CodelakeError):
    """A source or the lake cannot be used as it is."""

    exit_code = 3


class LimitError(CodelakeError):
    """A stated limit was reached; there is no partial result."""

    exit_code = 4


class StoreError(CodelakeError, OSError):
    """A request to a lake's bucket failed. Like a disk's error, it says nothing about what is stored."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.strerror = message


class DeniedError(StoreError):
    """The credentials are wrong, or lack the right."""


class LeaseLostError(StoreError):
    """Another writer has taken over a lock of this one."""


def describe_os_error(error: OSError) -> str:
    """One line with the cause, and the remedy if there is one."""
    if error.errno in _NO_ROOM:
        return (
            f"cannot write {error.filename or 'the output'} ({error.strerror}): make room, as with `codelake gc`,"
            " and run again; what was published is intact"
        )
    return f"{error.strerror or error}: {error.filename}" if error.filename else str(error)
