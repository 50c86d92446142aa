"""The route for the search box, which finds symbols, passages and entities."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from pipeline.query.documents import has_documents, search_documents
from pipeline.query.entities.lookup import has_entities
from pipeline.web.reader import Reading, rows
from pipeline.web.routes.symbols import Node

router = APIRouter(tags=["search"])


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


@router.get("/search")
def search(
    reader: Reading, q: Annotated[str, Query(max_length=500)], limit: Annotated[int, Query(ge=1, le=100)] = 10
) -> Hits:
    """Names that hold the text come first, then BM25's matches. What the lake does not have is null."""
    if not (text := q.strip()):
        return Hits()
    with reader.current() as connection:
        found = rows(connection, "search_names", text=text.lower(), limit=limit)
        if len(found) < limit:
            found += rows(connection, "search_words", text=text, limit=limit)
        hits, few = (
            Hits(symbols=list({row["node_hash"]: Node(**row) for row in found}.values())[:limit]),
            limit // 3 + 1,
        )
        if has_documents(connection):
            hits.passages = [Passage(**row) for row in search_documents(connection, text, few, "bm25").records()]
        if has_entities(connection):
            hits.entities = [EntityHit(**row) for row in rows(connection, "search_entities", text=text, limit=few)]
    return hits
