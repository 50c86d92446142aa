"""Finds entities by name, with their relations, mentions and links to code."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.entities import INSTALL, is_installed
from pipeline.entities.phrases import name_key
from pipeline.errors import InputError, UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.schema.entities import ENTITIES, PRECOMPUTED_DEPTH
from pipeline.lake.statements import statement

LONGEST_NAME = 300


class Entity(NamedTuple):
    entity_id: str
    name: str
    kind: str
    aliases: list[str]
    name_keys: list[str]


def has_entities(connection: Connection) -> bool:
    return any(layer.scope == ENTITIES for layer in connection.catalog.layers)


def require_entities(connection: Connection) -> None:
    if has_entities(connection):
        return
    if not is_installed():
        raise InputError(f"entities need more packages: {INSTALL}, then run `codelake docs index`")
    raise UsageError("the lake has no entities: run `codelake docs add FOLDER`, then `codelake docs index`")


def list_entities(connection: Connection, kind: str | None = None, limit: int | None = None) -> Result:
    """The best connected first."""
    require_entities(connection)
    return connection.query(statement("entities/listed"), {"kind": kind, "limit": limit and min(limit, 2**31)})


def entities_named(connection: Connection, keys: Sequence[str], entity_id: str = "") -> list[Entity]:
    return [Entity(*row) for row in connection.query(statement("entities/named"), {"keys": keys, "id": entity_id}).rows]


def find_entity(connection: Connection, name: str) -> Entity:
    """Finds an entity by any of its names, or by its id."""
    require_entities(connection)
    name = name.encode(errors="replace").decode().strip()[:LONGEST_NAME]
    for spelling in (name, name.lower().removeprefix("the ")):
        found = entities_named(connection, [name_key(spelling)], name)
        if len(found) == 1:
            return found[0]
        if found:
            listing = ", ".join(f"{each.entity_id} ({each.name})" for each in found[:10])
            raise UsageError(f"{name!r} names {len(found)} entities; choose one by its id: {listing}")
    near = [repr(row[0]) for row in connection.query(statement("entities/near"), {"name": name}).rows if name]
    remedy = f"did you mean {', '.join(near)}?" if near else "see `codelake entities list`"
    raise UsageError(f"no entity is named {name!r}: {remedy}")


def neighbourhood(connection: Connection, ids: Sequence[str], depth: int) -> Result:
    """A row for each sentence behind each relation within `depth` steps of some entities, the nearest first."""
    values = {"ids": sorted(set(ids))}
    is_stored = depth <= PRECOMPUTED_DEPTH and connection.query(statement("entities/is_precomputed"), values).rows[0][0]
    steps = statement("entities/precomputed" if is_stored else "entities/walk")
    return connection.query(f"WITH steps AS ({steps})\n{statement('entities/evidence')}", {**values, "depth": depth})


def mentions(connection: Connection, ids: Sequence[str] | None, limit: int) -> Result:
    """Up to `limit` sentences for each of some entities, or of all."""
    return connection.query(statement("entities/mentions"), {"ids": ids, "limit": min(limit, 2**31)})


def in_code(connection: Connection, ids: Sequence[str] | None, limit: int) -> Result:
    """Up to `limit` each of the `defined_in`, `authored_by` and `owned_by` facts of some entities, or of all."""
    return connection.query(statement("entities/in_code"), {"ids": ids, "limit": min(limit, 2**31)})
