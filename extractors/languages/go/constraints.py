"""Evaluates Go's build constraints, which come from a file's name and its `//go:build` line."""

import posixpath
import re
from functools import cache
from itertools import combinations, product

_UNIX = ("linux", "darwin", "freebsd", "netbsd", "openbsd", "dragonfly", "solaris", "illumos", "aix", "android", "ios")
_SYSTEMS = (*_UNIX, "windows", "plan9", "js", "wasip1", "zos")
_ARCHITECTURES = (
    *("amd64", "arm64", "386", "arm", "wasm", "riscv64", "s390x", "loong64"),
    *("ppc", "ppc64", "ppc64le", "mips", "mipsle", "mips64", "mips64le"),
)
_IMPLIED = {"android": "linux", "ios": "darwin", "illumos": "solaris"}
_SUFFIX = re.compile(rf"(?:_({'|'.join(_SYSTEMS)}))?(?:_({'|'.join(_ARCHITECTURES)}))?(?:_test)?\.go$")
_TOKEN = re.compile(r"&&|\|\||[!()]|[\w.]+")
_MAX_TOKENS = 200
_MAX_CUSTOM_TAGS = 4

Build = frozenset[str]  # the tags that are set


def constraint_of(path: str, written: str) -> str:
    """Combine the file's `//go:build` expression with what its name implies, as in `net_linux.go`."""
    suffix = _SUFFIX.search(posixpath.basename(path))
    return " && ".join(f"({part})" for part in (written, *(suffix.groups() if suffix else ())) if part)


def from_plus_build(line: str) -> str:
    """Translate the older `// +build` form, in which a space is "or" and a comma is "and"."""
    return f"({' || '.join(line.split()).replace(',', ' && ')})"


@cache
def first_build(constraint: str) -> Build:
    """The build nearest to plain linux/amd64 that satisfies a constraint."""
    named = dict.fromkeys(re.findall(r"[\w.]+", constraint))
    custom = [tag for tag in named if tag not in (*_SYSTEMS, *_ARCHITECTURES, "unix")][:_MAX_CUSTOM_TAGS]
    choices = [chosen for count in range(len(custom) + 1) for chosen in combinations(custom, count)]
    systems = ["linux", *(tag for tag in named if tag in _SYSTEMS), "windows", "darwin", "plan9"]
    architectures = ["amd64", *(tag for tag in named if tag in _ARCHITECTURES), "arm64", "386"]
    builds = (_build(*setting) for setting in product(choices, systems, architectures))
    return next((build for build in builds if holds(constraint, build)), _build((), "linux", "amd64"))


def _build(custom: tuple[str, ...], system: str, architecture: str) -> Build:
    family = ["unix"] if system in _UNIX else []
    return frozenset({"gc", "cgo", system, _IMPLIED.get(system, system), architecture, *family} ^ set(custom))


@cache
def holds(constraint: str, build: Build) -> bool:
    tokens = _TOKEN.findall(constraint)[:_MAX_TOKENS][::-1]

    def takes(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def term() -> bool:
        if takes("!"):
            return not term()
        if takes("("):
            inner = either()
            takes(")")
            return inner
        return not tokens or (tag := tokens.pop()) in build or tag.startswith("go1.")

    def both() -> bool:
        result = term()
        while takes("&&"):
            result &= term()
        return result

    def either() -> bool:
        result = both()
        while takes("||"):
            result |= both()
        return result

    return either()
