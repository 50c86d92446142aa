"""Errors that a user can mend. Each is printed as one line that names the cause and the remedy."""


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
