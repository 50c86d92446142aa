"""Routes for one symbol: its definition, source, edges and impact."""

from collections import Counter
from datetime import date
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.query.absence import hidden_calls, hidden_uses
from pipeline.query.affected import affected
from pipeline.query.history.names import once_named
from pipeline.query.source_text import indexed_lines
from pipeline.query.symbols import NameNotUniqueError, Seed, ask, find_symbol, hash_of
from pipeline.query.traversal import with_constructors
from pipeline.web.highlight import Line, highlight
from pipeline.web.reader import Offset, Row, Text, Viewed, rows

router = APIRouter(tags=["symbols"])

_SOURCE_LINES, _PAGE = 300, 50


class Node(BaseModel):
    node_hash: str
    repo: str
    symbol: str
    kind: str
    path: str | None
    line: int | None
    is_test: bool


class Owner(BaseModel):
    name: str
    role: Literal["owner", "author"]


class Definition(Node):
    qualified_name: str
    signature: str | None
    doc: str | None
    end_line: int | None
    language: str | None
    holders: list[Node] = Field(description="Its file, and the definitions around it, from the outermost.")
    owners: list[Owner]


class Source(BaseModel):
    first_line: int
    lines: list[Line] | None = Field(description="(style, text) pairs. Null if the indexed bytes are not at hand.")
    start_line: int | None = Field(default=None, description="Of the whole definition, as `end_line` is.")
    end_line: int | None = None


class Edge(Node):
    edge_type: str
    provenance: str
    confidence: float
    source_hash: str
    site_path: str | None
    site_line: int | None


class Edges(BaseModel):
    counts: dict[str, int] = Field(description="By edge type, before any filter.")
    total: int
    edges: list[Edge]
    notes: list[str]


class Reached(BaseModel):
    repo: str
    symbol: str
    kind: str
    path: str | None
    line: int | None
    edge_type: str | None
    via: str | None
    possible: bool = Field(description="A step to it has no edge, as with an unresolved call.")


class Group(BaseModel):
    section: str = Field(description="`code`, `route`, `page`, `test` or `owner`.")
    depth: int | None = Field(description="Only code is grouped by depth.")
    total: int
    first: list[Reached]


class Impact(BaseModel):
    groups: list[Group]
    notes: list[str]


class Candidate(Node):
    day: date | None = Field(default=None, description="The last day that has it, if the day asked for does not.")


class NoSuchSymbolError(UsageError):
    def __init__(self, message: str, candidates: list[Candidate]) -> None:
        super().__init__(message)
        self.candidates = candidates


@lru_cache(maxsize=1)  # the requests of one page come one after another
def node_of(connection: Connection, node_hash: str) -> Row:
    if found := rows(connection, "node", node_hash=node_hash):
        return found[0]
    raise _missing(connection, node_hash, "this symbol is not in these builds: it may have been renamed or removed")


def _missing(connection: Connection, name: str, message: str) -> NoSuchSymbolError:
    return NoSuchSymbolError(message, [Candidate(**row) for row in once_named(connection, name)])


def _hash_named(connection: Connection, name: str, repo: str | None) -> str:
    try:
        return hash_of(connection, find_symbol(connection, name, repo))
    except NameNotUniqueError as error:
        if not error.candidates:
            raise _missing(connection, name, str(error)) from error
        found = rows(connection, "candidates", seeds=[each.seed._asdict() for each in error.candidates[:_PAGE]])
        listed = f"choose one{f' of the first {_PAGE}, or search' * (len(error.candidates) > _PAGE)}"
        message = f"{name!r} names {len(error.candidates):,} symbols: {listed}"
        raise NoSuchSymbolError(message, [Candidate(**row) for row in found]) from error


@router.get("/symbol")
def definition(view: Viewed, name: Text, repo: Text = "") -> Definition:
    """`name` is a node hash, or any name that `codelake explain` takes."""
    with view.connection() as connection:
        if len(name) != 64 or name.strip("0123456789abcdef"):
            name = _hash_named(connection, name, repo or None)
        node = node_of(connection, name)
        place = {"repo": node["repo"], "path": node["path"], "node_id": node["node_id"]}
        holders = rows(connection, "holders", **place, symbol=node["symbol"])
        return Definition.model_validate(node | {"holders": holders, "owners": rows(connection, "owners", **place)})


@router.get("/symbol/{node_hash}/source")
def source(view: Viewed, node_hash: str, line: Annotated[int, Query(ge=0, le=10**9)] = 0) -> Source:
    """The definition as it was indexed, or a document's text; of a long one, the 300 lines among which `line` is."""
    with view.connection() as connection:
        node = node_of(connection, node_hash)
        if node["kind"] == "document":
            texts = rows(connection, "document_text", path=node["symbol"])
            lines = texts[0]["text"].rstrip().split("\n") if texts else None
            node = node | {"path": node["symbol"], "end_line": len(lines or ())}
        else:
            lines = indexed_lines(connection, node["repo"], node["path"]) if node["path"] else None
    start = node["line"] or 1
    if lines is None:
        return Source(first_line=start, lines=None)
    end = min(node["end_line"] or start, len(lines))
    first = start + max(0, min(line, end) - start) // _SOURCE_LINES * _SOURCE_LINES
    shown = lines[first - 1 : min(end, first - 1 + _SOURCE_LINES)]
    highlighted = highlight(node["path"], lines[start - 1 : first - 1], shown)
    return Source(first_line=first, lines=highlighted, start_line=start, end_line=end)


@router.get("/symbol/{node_hash}/edges")
def edges(
    view: Viewed,
    node_hash: str,
    direction: Literal["in", "out", "members"] = "in",
    edge_type: Text = "",
    containing: Text = "",
    offset: Offset = 0,
) -> Edges:
    """What uses it, what it uses, or what it holds: 50 at a time, calls first and tests last."""
    with view.connection() as connection:
        node = node_of(connection, node_hash)
        seed = Seed(node["repo"], node["node_id"])
        seeds = with_constructors(connection, seed, node["kind"]) if direction == "in" else [seed]
        makers = [row[2] for row in ask(connection, "node_hashes", seeds[1:]).rows] if seeds[1:] else []
        chosen = {"edge_type": edge_type, "containing": containing.lower(), "offset": offset, "limit": _PAGE}
        (page,) = rows(connection, "edges", own=node_hash, makers=" ".join(makers), direction=direction, **chosen)
        hidden = {"in": hidden_uses, "out": hidden_calls}.get(direction)
        return Edges(**page, notes=hidden(connection, seeds) if hidden else [])


@router.get("/symbol/{node_hash}/impact")
def impact(view: Viewed, node_hash: str, depth: Annotated[int, Query(ge=1, le=12)] = 3) -> Impact:
    """What `codelake affected` finds: each group's size, and its first 50."""
    with view.connection() as connection:
        found, notes = affected(connection, [node_hash], depth=depth)
    totals: Counter[tuple[str, int | None]] = Counter()
    first: dict[tuple[str, int | None], list[Reached]] = {}
    for row in found.records():
        key = (row["section"], row["depth"] if row["section"] == "code" else None)
        totals[key] += 1
        if totals[key] <= _PAGE and row["section"] != "changed":
            first.setdefault(key, []).append(Reached(**row))
    groups = [Group(section=key[0], depth=key[1], total=totals[key], first=own) for key, own in first.items()]
    return Impact(groups=groups, notes=notes)
