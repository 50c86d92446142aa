"""Builds and publishes the entity graph, and the `documents` edges from documents to code."""

from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath

import duckdb
import polars as pl

from pipeline.build.draft import Progress
from pipeline.documents.layer import publish, published_part, stored, writing
from pipeline.entities.code import Code
from pipeline.entities.graph import entity_rows
from pipeline.entities.notes import Note, read_notes, tag_notes
from pipeline.entities.phrases import code_names
from pipeline.graph import as_definitions
from pipeline.hash_columns import edge_hash, node_hash
from pipeline.identity import code_version, key
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.config import read_config
from pipeline.lake.connection import Connection
from pipeline.lake.frames import schema_of
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer, remove_layer
from pipeline.lake.records import Layer, Ref
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema import tables_of
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.lake.schema.entities import DOCUMENT_EDGES, ENTITIES, PRECOMPUTED_DEPTH
from pipeline.lake.statements import statement
from pipeline.vocabulary import CONFIDENCE

PRECOMPUTED_ENTITIES = 50

_PROVENANCE = "document_mention"
_NAMED = {"path": pl.String, "line": pl.Int32, "target_hash": pl.String}


def index_entities(lake: Lake, progress: Progress | None = None) -> dict[str, int]:
    """Bring the entity graph up to the published documents and builds. Returns the rows of each table."""
    with writing(lake, ENTITIES):
        model, refs = read_config(lake).entities.model, current_refs(lake)
        texts = stored(lake, "document_texts", published_part(lake)).select("path", "content_hash").collect()
        builds = [(ref.repo, ref.build, ref.location, ref.layers.get(AUTHORSHIP)) for ref in refs]
        part = key(ENTITIES, _version("*.py"), model, texts.write_ndjson(), repr(builds))
        if part != published_part(lake, ENTITIES):
            notes = list(read_notes(lake))
            tags = tag_notes(lake, notes, model, _version("tagger.py"), progress)
            spellings = (name for note in notes for _, sentence in note.sentences for name in code_names(sentence))
            code = Code(Connection(lake, refs), spellings)
            tables = {
                table: pl.DataFrame(rows, schema=schema_of(table), orient="row")
                for table, rows in entity_rows(notes, tags, code).items()
            }
            tables["entity_neighbourhoods"] = _neighbourhoods(tables["entities"], tables["entity_relations"])
            with lake.lock(DOCUMENT_EDGES):  # garbage collection leaves a locked scope alone
                _publish_edges(lake, refs, notes, code)
            publish(lake, part, tables, ENTITIES)  # last, since it says that all is done
        return {
            each.name: stored(lake, each.name, part).select(pl.len()).collect().item() for each in tables_of(ENTITIES)
        }


def _neighbourhoods(entities: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    best = entities.filter(pl.col("degree") > 0).sort(-pl.col("degree"), "entity_id").head(PRECOMPUTED_ENTITIES)
    with duckdb.connect() as db:
        db.register("entity_relations", relations)
        rows = db.execute(
            statement("entities/walk"), {"ids": best["entity_id"].to_list(), "depth": PRECOMPUTED_DEPTH}
        ).fetchall()
    return pl.DataFrame(rows, schema=schema_of("entity_neighbourhoods"), orient="row")


def _publish_edges(lake: Lake, refs: list[Ref], notes: list[Note], code: Code) -> None:
    named = defaultdict[str, dict[tuple[str, str], int]](dict)  # by repository: the first place of each edge
    for note in notes:
        for number, sentence in note.sentences:
            for node in filter(None, (code.meant(name, note.path) for name in code_names(sentence))):
                named[node.repo].setdefault((note.path, node.node_hash), number)
    for ref in refs:
        if rows := [(path, number, target) for (path, target), number in named[ref.repo].items()]:
            _publish_edges_of(lake, ref, rows)
    for layer in read_layers(lake, DOCUMENT_EDGES):
        if not named[layer.name]:
            remove_layer(lake, DOCUMENT_EDGES, layer.name)


def _publish_edges_of(lake: Lake, ref: Ref, rows: list[tuple[str, int, str]]) -> None:
    part = key(DOCUMENT_EDGES, _version("*.py"), ref.url, repr(rows))
    layer = Layer(DOCUMENT_EDGES, ref.repo, {ref.repo: part}, {ref.repo: ref.build})
    publish_layer(lake, layer, lambda _: _edge_tables(ref.url, pl.DataFrame(rows, schema=_NAMED, orient="row")))


def _edge_tables(url: str, named: pl.DataFrame) -> dict[str, pl.DataFrame]:
    paths = named["path"].unique().sort().to_list()
    documents = pl.DataFrame({"symbol": paths, "name": [PurePosixPath(path).name for path in paths]})
    nodes = as_definitions(documents.with_columns(package=pl.lit("documents"), kind=pl.lit("document")))
    nodes = nodes.with_columns(node_hash(url), node_id=None)
    edges = (
        named.join(nodes.select(path="symbol", source_hash="node_hash"), on="path")
        .with_columns(edge_type=pl.lit("documents"), provenance=pl.lit(_PROVENANCE), confidence=CONFIDENCE[_PROVENANCE])
        .with_columns(edge_hash())
        .sort("path", "line", "target_hash")
    )
    return {"document_nodes": nodes, "document_edges": edges}


@cache
def _version(pattern: str) -> str:
    files = [*Path(__file__).parent.glob(pattern), *(SQL_FOLDER / "entities").glob(pattern.replace(".py", ".sql"))]
    return code_version(files)
