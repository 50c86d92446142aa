"""The syntax tree of a Cypher query. Positions are not compared, so that grouping can match repeated expressions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pipeline.errors import UsageError


@dataclass(frozen=True)
class Position:
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


class CypherError(UsageError):
    def __init__(self, at: Position, message: str) -> None:
        super().__init__(f"{at}: {message}")


@dataclass(frozen=True)
class Syntax:
    at: Position = field(compare=False)


@dataclass(frozen=True)
class Expression(Syntax):
    form: str  # such as `variable`, `call` or `binary`
    value: Any = None  # its name, operator or constant
    operands: tuple["Expression", ...] = ()
    distinct: bool = False


Properties = tuple[tuple[str, Expression], ...]


@dataclass(frozen=True)
class Node(Syntax):
    name: str | None
    labels: tuple[tuple[str, ...], ...]  # one of each group must hold
    properties: Properties


@dataclass(frozen=True)
class Relationship(Syntax):
    name: str | None
    types: tuple[str, ...]
    hops: tuple[int, int | None] | None  # the bounds of a variable length
    properties: Properties
    direction: int  # 1 to the right, -1 to the left, 0 either way


@dataclass(frozen=True)
class Pattern(Syntax):
    name: str | None
    nodes: tuple[Node, ...]
    relationships: tuple[Relationship, ...]


@dataclass(frozen=True)
class Match(Syntax):
    patterns: tuple[Pattern, ...]
    where: Expression | None = None
    optional: bool = False


@dataclass(frozen=True)
class Unwind(Syntax):
    source: Expression
    name: str


@dataclass(frozen=True)
class Item(Syntax):
    expression: Expression
    name: str
    is_named: bool


@dataclass(frozen=True)
class Projection(Syntax):
    """WITH or RETURN."""

    distinct: bool
    star: bool
    items: tuple[Item, ...]
    order: tuple[tuple[Expression, bool], ...]  # true for descending
    skip: Expression | None
    limit: Expression | None
    where: Expression | None = None


Clause = Match | Unwind | Projection


def descendants(tree: object) -> Iterator[Syntax]:
    if isinstance(tree, Syntax):
        yield tree
        tree = tuple(vars(tree).values())
    if isinstance(tree, tuple):
        for part in tree:
            yield from descendants(part)


def variables(tree: object) -> set[str]:
    """Every variable that a tree reads or declares in a pattern."""
    parts = list(descendants(tree))
    declared = {part.name for part in parts if isinstance(part, Node | Relationship | Pattern) and part.name}
    return declared | {part.value for part in parts if isinstance(part, Expression) and part.form == "variable"}
