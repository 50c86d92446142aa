"""The route for the search box, which finds symbols, files outside the graph, passages and entities."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pipeline.documents import require_extra
from pipeline.errors import InputError
from pipeline.lake.connection import Connection
from pipeline.query.documents import has_documents, search_documents
from pipeline.query.entities.lookup import has_entities
from pipeline.query.reader import Reader
from pipeline.web.reader import Viewed, rows
from pipeline.web.routes.files import FileRow
from pipeline.web.routes.symbols import Node

router = APIRouter(tags=["search"])

_MIN_COSINE = 0.3  # by meaning alone, every text would have results


class Passage(BaseModel):
    chunk_id: str
    path: str
    place: str
    snippet: str


class EntityHit(BaseModel):
    entity_id: str
    name: str
    kind: str
    mention_count: int


class Hits(BaseModel):
    symbols: list[Node] = []
    passages: list[Passage] | None = None
    entities: list[EntityHit] | None = None
    files: list[FileRow] = Field(default=[], description="Those that were not read in full.")
    notes: list[str] = []


@router.get("/search")
def search(
    view: Viewed, q: Annotated[str, Query(max_length=500)], limit: Annotated[int, Query(ge=1, le=100)] = 10
) -> Hits:
    """Symbols by name and then by BM25, and documents by words and meaning. What the lake does not have is null."""
    if not (text := q.strip()):
        return Hits()
    with view.connection() as connection:
        found = rows(connection, "search_names", text=text.lower(), limit=limit)
        if len(found) < limit:
            found += rows(connection, "search_words", text=text, limit=limit)
        hits, few = (
            Hits(symbols=list({row["node_hash"]: Node(**row) for row in found}.values())[:limit]),
            limit // 3 + 1,
        )
        spelt = text.lower().replace("\\", "/").removeprefix("./")
        hits.files = [FileRow(**row) for row in rows(connection, "search_files", text=spelt, limit=few)]
        if has_documents(connection):
            hits.passages, hits.notes = _passages(connection, text, few)
        if has_entities(connection):
            hits.entities = [EntityHit(**row) for row in rows(connection, "search_entities", text=text, limit=few)]
    return hits


def load_model(reader: Reader) -> None:
    """Load the documents' model, if there are any, before a search has to wait for it."""
    with reader.current() as connection:
        names = connection.query("SELECT model FROM document_settings").rows
    for (name,) in names:
        require_extra()
        from pipeline.documents import model

        model.load_model(name)


def _passages(connection: Connection, text: str, limit: int) -> tuple[list[Passage], list[str]]:
    try:
        found, notes = search_documents(connection, text, limit, "hybrid", min_cosine=_MIN_COSINE), []
    except InputError as error:
        found, notes = search_documents(connection, text, limit, "bm25"), [f"documents match by words only: {error}"]
    return [Passage(**row) for row in found.records()], notes
