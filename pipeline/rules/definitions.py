"""Reads a rule from its TOML table, and names each mistake in it with the remedy."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from pipeline.errors import UsageError
from pipeline.lake.config import parse_config, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.rules_sql import rule_tables
from pipeline.rules.selectors import Selector, selector

Tables = Mapping[str, Any]  # by the rule's name, as TOML has them

# The edges that show a dependency at the place where they are written.
EDGE_TYPES = (
    *("imports", "extends", "implements", "decorates", "calls", "renders"),
    *("throws", "type_hint_of", "accesses_field", "references"),
)
HOW_TO_ADD = 'add one like [rules.domain-is-pure] with from = "domain/" and forbid = ["web/", "library:sqlalchemy"]'

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)
_OF_DEPENDENCIES = ("repos", "reason", "except", "tests", "type_imports", "edge_types")
_KEYS = {
    "layers": _OF_DEPENDENCIES,
    "forbid": ("from", *_OF_DEPENDENCIES),
    "no_cycles": _OF_DEPENDENCIES,
    "sql": ("repos", "reason"),
}
_MAX_SELECTORS = 1_000


@dataclass(frozen=True)
class Layer:
    parts: tuple[Selector, ...]
    is_independent: bool  # its parts must not use each other


@dataclass(frozen=True)
class Exemption:
    text: str
    source: Selector
    target: Selector | None


@dataclass(frozen=True)
class Rule:
    """Exactly one of `layers`, `forbid`, `no_cycles` and `sql` is set."""

    name: str
    repos: tuple[str, ...] = ()  # all, if empty
    layers: tuple[Layer, ...] = ()  # from the top
    sources: tuple[Selector, ...] = ()
    forbid: tuple[Selector, ...] = ()
    no_cycles: tuple[Selector, ...] = ()
    sql: str = ""
    exemptions: tuple[Exemption, ...] = ()
    tests: bool = False
    type_imports: bool = True
    edge_types: tuple[str, ...] = EDGE_TYPES

    def applies_to(self, repo: str) -> bool:
        return not self.repos or repo in self.repos

    @property
    def users(self) -> tuple[Selector, ...]:
        """The selectors whose code the rule restricts."""
        return (*self.sources, *self.no_cycles, *(part for layer in self.layers for part in layer.parts))

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return (*self.users, *self.forbid)


def lake_rules(lake: Lake) -> Tables:
    return rule_tables(read_config(lake).rules)


def rules_in(text: str, file: str) -> Tables:
    """The rules of a file that is written like codelake.toml."""
    if tables := rule_tables(parse_config(text, file).rules):
        return tables
    raise UsageError(f"{file} has no rules: {HOW_TO_ADD}")


def parse_rule(name: str, table: Any) -> Rule:
    if not isinstance(table, dict):
        raise UsageError("it is not a table: write each rule's keys under a line like [rules.NAME]")
    if not _NAME.fullmatch(name):
        raise UsageError("a rule's name has up to 100 letters, digits, '.', '_' and '-': rename it")
    kind = _kind(table)
    if not isinstance(table.get("reason", ""), str):
        raise UsageError("`reason` is not text: put it in quotes")
    rule = Rule(name, _texts(table, "repos"))
    if kind == "sql":
        if not isinstance(table["sql"], str) or not table["sql"].strip():
            raise UsageError("`sql` is not a query: write one SELECT in quotes")
        return replace(rule, sql=table["sql"])
    rule = replace(
        rule,
        layers=_layers(table["layers"]) if kind == "layers" else (),
        sources=(_own_code(_texts(table, "from") or ["**"]) if kind == "forbid" else ()),
        forbid=tuple(map(selector, _texts(table, "forbid"))),
        no_cycles=_own_code(_texts(table, "no_cycles")),
        exemptions=tuple(map(_exemption, _texts(table, "except") if table.get("except") != [] else ())),
        tests=_flag(table, "tests", default=False),
        type_imports=_flag(table, "type_imports", default=kind != "no_cycles"),
        edge_types=_texts(table, "edge_types") or EDGE_TYPES,
    )
    _check(rule)
    return rule


def _kind(table: dict[str, Any]) -> str:
    known = sorted({*_KEYS, *(key for keys in _KEYS.values() for key in keys)})
    for key, value in table.items():
        if key not in known:
            near = get_close_matches(key.lower(), known, 1)
            remedy = f"write `{near[0]}`" if near else f"choose from {', '.join(known)}"
            remedy = "put a name with a dot in quotes" if isinstance(value, dict) and not near else remedy
            raise UsageError(f"unknown key {key!r}: {remedy}")
    kinds = [kind for kind in _KEYS if kind in table]
    if not kinds:
        raise UsageError("it says nothing to check: add `layers`, `forbid`, `no_cycles` or `sql`")
    if kinds[1:]:
        raise UsageError(f"it has both `{kinds[0]}` and `{kinds[1]}`: make a rule of each")
    if foreign := [key for key in table if key not in (kinds[0], *_KEYS[kinds[0]])]:
        remedy = "say it in the query" if kinds[0] == "sql" else "remove it"
        raise UsageError(f"`{foreign[0]}` does not go with `{kinds[0]}`: {remedy}")
    return kinds[0]


def _texts(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """One text stands for a list of one."""
    if key not in table:
        return ()
    value = [table[key]] if isinstance(table[key], str) else table[key]
    if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
        example = "src/*" if key == "no_cycles" else "a"
        raise UsageError(f'`{key}` takes text or a list of texts: write it like "{example}" or ["a", "b"]')
    if not value:
        raise UsageError(f"`{key}` has an empty list: fill it, or remove it")
    if len(value) > _MAX_SELECTORS:
        raise UsageError(f"`{key}` has more than {_MAX_SELECTORS:,} entries: join them with `*`")
    return tuple(dict.fromkeys(value))


def _flag(table: Mapping[str, Any], key: str, *, default: bool) -> bool:
    if not isinstance(value := table.get(key, default), bool):
        raise UsageError(f"`{key}` is {value!r}: write true or false, without quotes")
    return value


def _own_code(texts: Iterable[str]) -> tuple[Selector, ...]:
    selectors = tuple(map(selector, texts))
    if libraries := [one for one in selectors if one.kind == "library"]:
        raise UsageError(f"{libraries[0].text!r} can only be forbidden: name your own code with package: or a path")
    return selectors


def _layers(value: Any) -> tuple[Layer, ...]:
    if not isinstance(value, list) or not 2 <= len(value) <= _MAX_SELECTORS:
        raise UsageError(f'`layers` takes 2 to {_MAX_SELECTORS:,} layers: list them from the top, like ["web/", "db/"]')
    return tuple(
        Layer(_own_code(one.split("|")), is_independent=True)
        if isinstance(one, str)
        else Layer(_own_code(_texts({"layers": one}, "layers")), is_independent=False)
        for one in value
    )


def _exemption(text: str) -> Exemption:
    source, arrow, target = text.partition("->")
    return Exemption(text, _own_code([source])[0], selector(target) if arrow else None)


def _check(rule: Rule) -> None:
    if unknown := [name for name in rule.edge_types if name not in EDGE_TYPES]:
        raise UsageError(f"`edge_types` has {unknown[0]!r}: choose from {', '.join(EDGE_TYPES)}")
    sources = {(one.kind, one.pattern) for one in rule.sources if not one.has_wildcard}
    if len(rule.sources) == 1 and (same := [one for one in rule.forbid if (one.kind, one.pattern) in sources]):
        raise UsageError(f"{same[0].text!r} is on both sides: end both with `*` to keep its parts apart")
