"""Decides whether a package of the repository has a version that an npm or Cargo requirement accepts."""

import re

_VERSION = r"v?(\d{1,18}|[xX*])(?:\.(\d{1,18}|[xX*]))?(?:\.(\d{1,18}|[xX*]))?(?:-([\w.-]+))?(?:\+[\w.-]+)?"
_COMPARATOR = re.compile(rf"(\^|~>?|[<>]=?|=|){_VERSION}")
_SPACED_OPERATOR = re.compile(r"(?<=[<>=~^])\s+")

_Order = tuple[tuple[int, ...], bool, list[tuple[bool, int, str]]]  # numbers, is a release, pre-release parts


def satisfies(version: str, requirement: str, *, bare: str = "=") -> bool:
    """Whether the version meets the requirement. `bare` is the default operator: `=` for npm and `^` for Cargo."""
    if requirement.strip() in ("", "*"):
        return True
    own = re.fullmatch(_VERSION, version.strip())
    if not own:
        return False
    order = _order(_numbers(own.groups()[:3]), own[4])
    return any(_in_range(order, written, bare) for written in requirement.split("||"))


def _in_range(version: _Order, written: str, bare: str) -> bool:
    lowest, hyphen, highest = written.partition(" - ")
    written = f">={lowest.strip()} <={highest.strip()}" if hyphen else written.replace(",", " ")
    allows_it = version[1]  # a pre-release counts only for a requirement that names one of the same version
    for word in _SPACED_OPERATOR.sub("", written).split():
        if not (comparator := _COMPARATOR.fullmatch(word)):
            return False
        numbers, tag = _numbers(comparator.groups()[1:4]), comparator[5]
        is_wildcard = any(part in ("x", "X", "*") for part in comparator.groups()[1:4])
        if not _compares(version, comparator[1] or ("=" if is_wildcard else bare), numbers, tag):
            return False
        allows_it |= bool(tag) and numbers == version[0]
    return allows_it


def _compares(version: _Order, operator: str, numbers: tuple[int, ...], tag: str | None) -> bool:
    bound = _order(numbers, tag)
    if operator == "^" or operator.startswith("~"):
        fixed = next((at + 1 for at, number in enumerate(numbers) if number), 3) if operator == "^" else 2
        return version >= bound and version[0][: len(numbers[:fixed])] == numbers[:fixed]
    if version == bound if len(numbers) == 3 else version[0][: len(numbers)] == numbers:
        return "=" in operator
    return operator[0] == (">" if version > bound else "<")


def _numbers(parts: tuple[str | None, ...]) -> tuple[int, ...]:
    """A version's numbers, up to the first wildcard or missing part."""
    numbers = []
    for part in parts:
        if not part or not part.isdecimal():
            break
        numbers.append(int(part))
    return tuple(numbers)


def _order(numbers: tuple[int, ...], tag: str | None) -> _Order:
    parts = [(not part.isdecimal(), len(part) * part.isdecimal(), part) for part in (tag.split(".") if tag else ())]
    return (*numbers, 0, 0, 0)[:3], not tag, parts
