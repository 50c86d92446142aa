"""Routes for a passage of a document, and for an entity with the sentences behind its relations."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.query.entities.lookup import find_entity, mentions, neighbourhood
from pipeline.web.layout import Arrow, Box, Diagram, Site, lay_out
from pipeline.web.reader import Reading, Text, rows
from pipeline.web.routes.symbols import Node

router = APIRouter(tags=["documents"])

_AROUND, _LISTED, _DRAWN = 20_000, 100, 24


class Excerpt(BaseModel):
    path: str
    before: str
    passage: str
    after: str
    is_whole: bool = Field(description="Whether the three make up the whole document.")
    file: Site | None = Field(default=None, description="The same file in an indexed repository.")


class Sentence(BaseModel):
    path: str
    place: str
    sentence: str


class Relation(Sentence):
    source: str
    relation: str
    target: str


class EntityPage(BaseModel):
    name: str
    kind: str
    aliases: list[str]
    relation_count: int
    relations: list[Relation]
    mentions: list[Sentence]
    code: list[Node]
    diagram: Diagram


@router.get("/passage")
def passage(reader: Reading, chunk_id: Text = "", path: Text = "", containing: Text = "") -> Excerpt:
    """A chunk, or the first of a document that has some text, with up to 20,000 characters on either side."""
    with reader.current() as connection:
        found = rows(connection, "passage", chunk_id=chunk_id, path=path, containing=containing, around=_AROUND)
        if not found:
            raise UsageError("the documents do not have this passage: it may have been edited, so search for it")
        path = found[0]["path"]
        places = [(ref.repo, path.removeprefix(f"{ref.location}/")) for ref in connection.catalog.refs]
        files = [row for repo, own in places if own != path for row in rows(connection, "file", repo=repo, path=own)]
    in_graph = (Site(**row, line=None) for row in files if row["node_hash"])
    return Excerpt(**found[0], file=next(in_graph, None))


@router.get("/entity")
def entity(reader: Reading, name: Text) -> EntityPage:
    """By any of its names, or its id. Each list has at most 100 rows."""
    with reader.current() as connection:
        found = find_entity(connection, name)
        relations = neighbourhood(connection, [found.entity_id], 1).records()
        sentences = mentions(connection, [found.entity_id], _LISTED).records()
        code = rows(connection, "entity_code", entity_id=found.entity_id, limit=_LISTED)
    distinct = list({(row["source_id"], row["relation"], row["target_id"]): row for row in relations}.values())
    boxes = {
        row[f"{end}_id"]: Box(id=row[f"{end}_id"], name=row[end], kind="entity")
        for row in distinct[:_DRAWN]
        for end in ("source", "target")
    }
    boxes[found.entity_id] = Box(id=found.entity_id, name=found.name, kind="entity", mark="focus")
    arrows = [
        Arrow(source=row["source_id"], target=row["target_id"], label=row["relation"].replace("_", " "))
        for row in distinct[:_DRAWN]
    ]
    notes = [f"{_DRAWN} of {len(distinct):,} relations are drawn."] * (len(distinct) > _DRAWN)
    lists = {"relations": relations[:_LISTED], "mentions": sentences, "code": code, "relation_count": len(relations)}
    return EntityPage.model_validate(found._asdict() | lists | {"diagram": lay_out(boxes.values(), arrows, notes)})
