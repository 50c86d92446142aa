"""Finds the node that a user's name for a symbol means."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from extractors.facts import FUNCTION_KINDS
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.statements import statement

# By language: the methods that construct, though they are not of the kind `constructor`.
CONSTRUCTORS = {"python": ("__init__", "__new__"), "ruby": ("initialize",), "php": ("__construct",)}
CONSTRUCTOR_NAMES = [f"{language} {name}" for language, own in CONSTRUCTORS.items() for name in own]  # for SQL

_LISTED = 10
_NESTING = 1000  # deeper than any extractor nests definitions


class Seed(NamedTuple):
    """A node that a graph walk starts from."""

    repo: str
    node_id: int


class Symbol(NamedTuple):
    repo: str
    node_id: int
    symbol: str
    kind: str
    path: str | None
    line: int | None

    @property
    def seed(self) -> Seed:
        return Seed(self.repo, self.node_id)


class NameNotUniqueError(UsageError):
    """A name fits several symbols, or none. `candidates` has those that it fits."""

    def __init__(self, message: str, candidates: Sequence[Symbol] = ()) -> None:
        super().__init__(message)
        self.candidates = candidates


class Answer(NamedTuple):
    result: Result
    notes: list[str]  # what the rows may lack, and why


def ask(connection: Connection, question: str, seeds: Iterable[Seed] | None = None, /, **values: Any) -> Result:
    """Runs the query `sql/questions/<question>.sql`. If it takes seeds, there must be at least one."""
    given = {} if seeds is None else {"seeds": [seed._asdict() for seed in seeds]}
    return connection.query(statement(f"questions/{question}"), given | values)


def find_symbol(connection: Connection, name: str, repo: str | None = None) -> Symbol:
    name = name.strip()
    spellings = dict.fromkeys([name, name.removesuffix("()"), name.replace("\\", "/").removeprefix("./")])
    for spelling in spellings:
        found = [Symbol(*row) for row in ask(connection, "candidates", name=spelling).rows if repo in (None, row[0])]
        # In Java and C# a constructor has the name of its class.
        if any(each.kind != "constructor" for each in found):
            found = [each for each in found if each.kind != "constructor"]
        if len(found) == 1:
            return found[0]
        if found:
            listing = ", ".join(_handles(connection, found)) + _more(len(found), _LISTED)
            raise NameNotUniqueError(f"{name!r} names {len(found)} symbols; choose one: {listing}", found)
    near = [symbol for (symbol,) in ask(connection, "near_names", name=name[:200]).rows]
    remedy = f"did you mean {', '.join(map(repr, near))}?" if near else "try `codelake search`"
    raise NameNotUniqueError(f"no symbol or file is named {name!r}{f' in {repo}' if repo else ''}: {remedy}")


def with_members(connection: Connection, symbols: Sequence[Symbol]) -> list[Seed]:
    """The symbols, together with everything that is defined inside those that are files or classes."""
    holders = [symbol.seed for symbol in symbols if symbol.kind not in FUNCTION_KINDS]
    members = ask(connection, "members", holders, max_depth=_NESTING).rows if holders else []
    return [*(symbol.seed for symbol in symbols), *map(Seed._make, members)]


def constructions(connection: Connection, seeds: Iterable[Seed]) -> list[tuple[Seed, Seed]]:
    """The (class, constructor) pairs in which either one is a seed."""
    rows = ask(connection, "constructions", seeds, names=CONSTRUCTOR_NAMES).rows
    return [(Seed(repo, made), Seed(repo, maker)) for repo, made, maker in rows]


def hash_of(connection: Connection, symbol: Symbol) -> str:
    return str(ask(connection, "node_hashes", [symbol.seed]).rows[0][2])


def _handles(connection: Connection, found: Sequence[Symbol]) -> list[str]:
    """A name for each of the first candidates that means it alone, for the error message."""
    several = len({each.repo for each in found}) > 1
    names = [
        each.path and f"{each.repo}/" * several + each.path + f"::{each.symbol}" * (each.kind != "file")
        for each in found
    ]
    handles = []
    for each, name in zip(found[:_LISTED], names, strict=False):
        if not name or names.count(name) > 1:
            name = f"{hash_of(connection, each)} ({each.kind} {each.symbol} in {each.repo})"
        handles.append(name if name.isprintable() else repr(name))
    return handles


def abridged(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + _more(len(items), most)


def _more(total: int, listed: int) -> str:
    return f" and {total - listed} more" if total > listed else ""


def overridden(connection: Connection, symbol: Symbol) -> list[str]:
    """A note, if the symbol is a method that calls may reach through another."""
    if symbol.kind != "method":
        return []
    rows = ask(connection, "overridden", repo=symbol.repo, node_id=symbol.node_id).rows
    listing = abridged([name for (name,) in rows], 3)
    return [f"it overrides {listing}, whose callers may reach it too: `affected` follows them"] if rows else []
