"""`Rules`, the form in which a framework tells the engine what its library's functions do to values."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cache

from msgspec import Struct

from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.texts import Text
from pipeline.resolve.program import Symbol


class Effect(Enum):
    """How a function makes a string from its operands. A method's receiver is its first operand."""

    SAME = auto()  # the first operand, as with `str(x)` and `x.strip()`
    DEFAULT = auto()  # it reads a setting, and the argument after the key is the default
    FALLBACK = auto()  # the last operand, as with `x.orElse("a")`
    PRINTF = auto()  # it fills in `%s`
    BRACES = auto()  # it fills in `{}`, `{0}` and `{name}`
    CONCATENATE = auto()
    JOIN = auto()  # a separator and a list, in either order
    JOIN_PATH = auto()
    RESOLVE_URL = auto()  # a base, then a reference to resolve against it
    RELATIVE_URL = auto()  # a reference, then perhaps its base
    TRIM_START = auto()
    TRIM_END = auto()
    REPLACE = auto()  # a text, what to look for, and what to put there
    LOWER = auto()
    UPPER = auto()


class Rules(Struct, frozen=True):
    """A list of names is one string with spaces between them."""

    functions: Mapping[Effect, str] = {}  # by how their external names end
    methods: Mapping[Effect, str] = {}  # by name, on any receiver whose class is not in the repository
    constants: Mapping[str, str] = {}  # the text of a library's constant, by the external names of its class and itself
    list_functions: str = ""  # functions that return a list of their arguments, by how their external names end
    mapping_methods: str = ""  # methods of a list that call a function with each item
    keeping_methods: str = ""  # methods of a list that return some or all of its items
    extending_methods: str = ""  # methods of a list that return its items and those of their arguments
    settings: str = ""  # a pattern for the start of the external names that read a setting which may be unset
    # Annotations that fill a field, by how their external names end. Each function makes the value of the argument.
    injectors: Mapping[str, Callable[[Text], Text]] = {}
    callers: Callable[[Code, Symbol], list[Site]] | None = None  # finds calls of a function that the resolver cannot


class RuleBook:
    """The rules of all frameworks that a program uses, merged for look-up."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self._functions = _by_name([one.functions for one in rules])
        self.methods = _by_name([one.methods for one in rules])
        self.constants = {name: text for one in rules for name, text in one.constants.items()}
        self.list_functions = tuple(name for one in rules for name in one.list_functions.split())
        self.mapping_methods = {name for one in rules for name in one.mapping_methods.split()}
        self.keeping_methods = {name for one in rules for name in one.keeping_methods.split()}
        self.extending_methods = {name for one in rules for name in one.extending_methods.split()}
        self.callers = [one.callers for one in rules if one.callers]
        self.injectors = {name: convert for one in rules for name, convert in one.injectors.items()}
        self._settings = [one.settings for one in rules if one.settings]
        self.effect_of = cache(self._effect_of)

    def _effect_of(self, external_name: str) -> Effect | None:
        """The longest ending that is listed decides."""
        parts = re.split(r"[./:]", external_name)
        endings = (".".join(parts[start:]) for start in range(len(parts)))
        return next((self._functions[ending] for ending in endings if ending in self._functions), None)

    def reads_setting(self, external_name: str) -> bool:
        return any(re.match(pattern, external_name) for pattern in self._settings)

    def injector(self, external_names: Sequence[str]) -> Callable[[Text], Text] | None:
        found = (convert for end, convert in self.injectors.items() for name in external_names if name.endswith(end))
        return next(found, None)


def _by_name(tables: list[Mapping[Effect, str]]) -> dict[str, Effect]:
    return {name: effect for table in tables for effect, names in table.items() for name in names.split()}
