"""An error of the operating system in; one line with its cause, and the remedy where there is one, out."""

import errno

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain(error: OSError) -> str:
    if error.errno in _NO_ROOM:
        return (
            f"cannot write {error.filename or 'the output'} ({error.strerror}): make room, as with `codelake gc`,"
            " and run again; what was published is intact"
        )
    return f"{error.strerror or error}: {error.filename}" if error.filename else str(error)
