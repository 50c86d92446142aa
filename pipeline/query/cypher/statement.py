"""The SQL statement being written, and what an expression can see at one place in it."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pipeline.errors import LimitError
from pipeline.query.cypher.syntax import CypherError, Expression, Match, Position
from pipeline.query.cypher.values import LIST, NULL, SQL_TYPES, Value, common_type

MATERIALIZED = "AS MATERIALIZED"
MAX_SQL = 1_000_000  # null logic repeats operands, so nesting multiplies the text


@dataclass(frozen=True)
class PathLimits:
    depth: int = 32
    paths: int = 1_000_000  # expanded for one variable-length relationship


DEFAULT_LIMITS = PathLimits()


@dataclass
class Statement:
    parameters: Mapping[str, Any]
    limits: PathLimits
    carried: Mapping[str, list[str]]  # the properties that travel with a node or relationship
    subquery: Callable[["Scope", Match, bool], Value]  # patterns and expressions hold each other
    tables: list[str] = field(default_factory=list)
    bound: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    names: int = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}_{self.names}"

    def table(self, name: str, select: str, *, manner: str = "AS") -> str:
        self.tables.append(f"{name} {manner} (\n  {select}\n)")
        check_size(sum(map(len, self.tables)))
        return name

    def entity(self, kind: str, table: str) -> Value:
        fields = ", ".join(f"'{name}': {table}.\"{name}\"" for name in self.carried[kind])
        return Value(f"{{{fields}}}", kind, table)

    def argument(self, parameter: Expression) -> Any:
        if parameter.value not in self.parameters:
            raise CypherError(parameter.at, f"the parameter ${parameter.value} has no value; pass it with --param")
        return self.parameters[parameter.value]

    def count(self, bound: Expression) -> int:
        count = self.argument(bound) if bound.form == "parameter" else bound.value
        if type(count) is not int or not 0 <= count < 2**61:
            raise CypherError(bound.at, "SKIP and LIMIT take a whole number from 0, or a parameter that holds one")
        return count

    def bind(self, at: Position, constant: Any) -> Value:
        kind = constant_type(at, constant)
        if kind == "null":
            return NULL
        name = self.fresh("value")
        sql_type = SQL_TYPES.get(kind.replace(LIST, ""))
        if sql_type and kind.startswith(LIST):  # DuckDB reads JSON far faster than a Python list
            self.bound[name] = json.dumps(constant)
            return Value(f"${name}::VARCHAR::JSON::{sql_type}{'[]' * kind.count(LIST)}", kind)
        self.bound[name] = constant
        return Value(f"${name}::{sql_type}" if sql_type else f"${name}", kind)


@dataclass(frozen=True)
class Scope:
    statement: Statement
    variables: dict[str, Value] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)  # with `conditions`, the rows that the variables come from
    conditions: list[str] = field(default_factory=list)
    computed: dict[Expression, Value] = field(default_factory=dict)  # grouping keys and aggregates
    missing: str = "is not defined"
    in_lambda: bool = False


def select(columns: list[str], sources: list[str], conditions: list[str]) -> str:
    sql = f"SELECT {', '.join(columns) or 'true AS present'}"
    sql += f"\n  FROM {', '.join(sources)}" if sources else ""
    return sql + ("\n  WHERE " + "\n    AND ".join(conditions) if conditions else "")


def check_size(characters: int) -> None:
    if characters > MAX_SQL:
        raise LimitError(f"the query's SQL would pass {MAX_SQL:,} characters; name its parts with WITH")


def constant_type(at: Position, constant: Any, depth: int = 0) -> str:
    match constant:
        case None:
            return "null"
        case bool():
            return "boolean"
        case int() if -(2**63) <= constant < 2**63:
            return "integer"
        case float() if math.isfinite(constant):
            return "float"
        case int() | float():
            raise CypherError(at, "the number does not fit in 64 bits")
        case str() if not any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in constant):
            return "string"
        case str():
            raise CypherError(at, "a string must be valid Unicode without NUL")
        case list() if depth < 8:
            return LIST + common_type(at, (constant_type(at, item, depth + 1) for item in constant))
    raise CypherError(at, "a parameter must be null, a boolean, a number, a string, or lists of them up to 8 deep")
