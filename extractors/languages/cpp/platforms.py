"""Tells from a file's path which operating system it is for, as with `win/fs.c` and `env_posix.cc`."""

import re

DEFAULT, UNIX, WINDOWS = "linux", "unix", "windows"

_SYSTEMS = {
    DEFAULT: "linux",
    UNIX: "unix posix",
    WINDOWS: "win win32 win64 windows winnt wince winrt w32 msw msvc mingw uwp",
    "apple": "apple darwin macos macosx osx ios cocoa",
    "bsd": "bsd freebsd openbsd netbsd dragonfly",
    "solaris": "solaris sunos illumos",
    "zos": "zos os390",
}
_OTHERS = "aix android cygwin emscripten fuchsia haiku hpux hurd ibmi os2 qnx vms wasi"
_BY_WORD = {word: system for system, words in _SYSTEMS.items() for word in words.split()}
_BY_WORD |= {word: word for word in _OTHERS.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")


def platform_of(path: str) -> str | None:
    """None if the file is for all systems. The last word in the path that names a system decides."""
    systems = [_BY_WORD[word] for word in map(str.lower, _WORD.findall(path)) if word in _BY_WORD]
    return systems[-1] if systems else None


def mismatch(user: str | None, other: str | None) -> int:
    """0 if a file is for the user's very system, 1 if it is built there too, and 2 if it is not."""
    user = DEFAULT if user in (None, UNIX) else user
    if other == user:
        return 0
    return 1 if other is None or (other == UNIX and user != WINDOWS) else 2
