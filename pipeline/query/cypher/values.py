"""Typed pieces of SQL. Types are known before a query runs, so DuckDB never casts where Cypher would not."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.lake.parquet_sql import quote
from pipeline.lake.schema.graph import EDGES, NODES
from pipeline.query.cypher.syntax import CypherError, Position

LIMIT_MARK = "codelake limit: "  # opens an error that the SQL raises at a limit
LIST = "list of "
MAP = "map "  # before its keys and their types, as JSON
NUMBERS = ("integer", "float", "number")  # a `number` is an integer on some rows and a float on others
SQL_TYPES = {"string": "VARCHAR", "integer": "BIGINT", "float": "DOUBLE", "number": "DOUBLE", "boolean": "BOOLEAN"}
IDENTITY = {"node": "node_hash", "relationship": "edge_hash"}

_TYPES = {sql: name for name, sql in SQL_TYPES.items()} | {"INTEGER": "integer", "DOUBLE": "float"}
PROPERTIES = {
    entity: {"repo": "string"} | {column.name: _TYPES[column.type] for column in table.columns}
    for entity, table in (("node", NODES), ("relationship", EDGES))
}


@dataclass(frozen=True)
class Value:
    sql: str
    type: str
    table: str | None = None  # the alias of a node's or relationship's row, whose filters can then reach the Parquet

    @property
    def is_list(self) -> bool:
        return self.type.startswith(LIST)

    @property
    def element(self) -> str:
        return self.type.removeprefix(LIST)

    @property
    def members(self) -> dict[str, str]:
        """The keys and types of a map."""
        return dict(json.loads(self.type.removeprefix(MAP)))

    @property
    def identity(self) -> str:
        return self.field(IDENTITY[self.type]) if self.type in IDENTITY else self.sql

    def field(self, name: str) -> str:
        return f'{self.table}."{name}"' if self.table else f"struct_extract({self.sql}, {quote(name)})"


NULL = Value("NULL", "null")


def expect(at: Position, value: Value, *types: str) -> Value:
    """The value, if it is null or of one of the types; `list` stands for any list."""
    if value.type == "null" or ("list" if value.is_list else value.type) in types:
        return value
    raise CypherError(at, f"expected {' or '.join(name for name in types if name != 'number')}, not {value.type}")


def common_type(at: Position, types: Iterable[str]) -> str:
    found = sorted(set(types) - {"null"})
    if len(found) <= 1:
        return found[0] if found else "null"
    if all(name in NUMBERS for name in found):
        return "number"
    if all(name.startswith(LIST) for name in found):
        return LIST + common_type(at, (name.removeprefix(LIST) for name in found))
    raise CypherError(at, f"mixing {' and '.join(found)} in one list or column is not supported")


def map_of(at: Position, keys: tuple[str, ...], values: list[Value]) -> Value:
    if not keys or not all(keys) or len({key.lower() for key in keys}) < len(keys):
        raise CypherError(at, "a map needs one or more keys, which differ in more than letter case")
    entries = dict(zip(keys, values, strict=True))
    sql = ", ".join(f"{quote(key)}: {value.sql}" for key, value in entries.items())
    return Value(f"{{{sql}}}", MAP + json.dumps({key: value.type for key, value in entries.items()}))


def entities(value: Value) -> set[str]:
    """Which of `node` and `relationship` a value holds, however deep."""
    if value.is_list:
        return entities(Value(value.sql, value.element))
    if value.type.startswith(MAP):
        return {kind for member in value.members.values() for kind in entities(Value(value.sql, member))}
    return {kind for kind in IDENTITY if value.type in (kind, "path")}


def fail(message: str) -> str:
    return f"error('{message}')"
