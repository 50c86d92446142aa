"""Evaluates `cfg` predicates for the build that the graph describes: x86-64 Linux, without `test`."""

import re
from collections.abc import Collection, Iterator

_TOKEN = re.compile(r'(\w+)\s*=\s*"([^"]*)"|(\w+)\s*(\()?|(\))')
_MAX_LENGTH = 600
_TARGET = {
    "target_os": "linux",
    "target_family": "unix",
    "target_arch": "x86_64",
    "target_env": "gnu",
    "target_vendor": "unknown",
    "target_endian": "little",
    "target_pointer_width": "64",
}
_FLAGS = {"unix": True, "windows": False, "true": True, "false": False}


def all_of(*predicates: str) -> str:
    stated = [predicate for predicate in predicates if predicate.strip()]
    return f"all({','.join(stated)})"[:_MAX_LENGTH] if stated else ""


def is_foreign(predicate: str) -> bool:
    """Whether a predicate is false on Linux, whatever the features and flags."""
    return bool(predicate) and False in _operands(_TOKEN.finditer(predicate), None)


def holds(predicate: str, features: Collection[str]) -> bool:
    """Whether a predicate is true with these features. Flags from a build script or the command line are unset."""
    return all(_operands(_TOKEN.finditer(predicate), features))


def _operands(tokens: Iterator[re.Match[str]], features: Collection[str] | None) -> list[bool | None]:
    """Evaluate up to the closing bracket. Without `features`, a value that depends on features or flags is None."""
    values: list[bool | None] = []
    for token in tokens:
        key, value, name, opens, closes = token.groups()
        if closes:
            break
        if opens:
            values.append(_combined(name, _operands(tokens, features)))
        elif key in _TARGET or name in _FLAGS:
            values.append(_TARGET[key] == value if key else _FLAGS[name])
        elif features is None:
            values.append(None)
        else:
            values.append(value in features if key == "feature" else name == "debug_assertions")
    return values


def _combined(operator: str, values: list[bool | None]) -> bool | None:
    decisive = operator == "any"
    result = decisive if decisive in values else None if None in values else not decisive
    return not result if operator == "not" and result is not None else result
