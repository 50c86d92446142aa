"""Builds the tables of chunks, vectors and BM25 postings from documents' texts."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipeline.bm25 import Field, build_index
from pipeline.build.draft import Progress
from pipeline.documents.chunking import chunks, windows
from pipeline.documents.model import Model
from pipeline.documents.text import Text
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.frames import declared, schema_of

_FIELDS = {"name": Field(1.0, 0.0), "text": Field(1.0, 0.75)}
_K1 = 1.5  # higher than for code, since repeating a word means more in prose than in names
_BATCH = 256


def frame(table: str, rows: Iterable[tuple[Any, ...]]) -> pl.DataFrame:
    schema = schema_of(table)
    columns = list(zip(*rows, strict=True))
    return pl.DataFrame(dict(zip(schema, columns, strict=True)), schema) if columns else declared(table, None)


def chunk_table(texts: pl.DataFrame, model: Model, size: int, overlap: int) -> pl.DataFrame:
    rows = (
        (chunk_id, path, start, *chunk)
        for path, _, *text in texts.iter_rows()
        for chunk_id, start, chunk in chunks(path, Text(*text), model, size, overlap)
    )
    return frame("document_chunks", rows)


def window_table(chunk_rows: pl.DataFrame, model: Model) -> pl.DataFrame:
    """`document_vectors`, with the model's `input` in place of `vector`."""
    rows = [
        (chunk_id, window.start, window.end, key(model.hash, window.input), window.input)
        for chunk_id, path, text in chunk_rows.select("chunk_id", "path", "text").iter_rows()
        for window in windows(path, text, model)
    ]
    schema = {name: dtype for name, dtype in schema_of("document_vectors").items() if name != "vector"}
    return pl.DataFrame(rows, schema | {"input": pl.String()}, orient="row")


def embeddings(inputs: pl.DataFrame, model: Model, cache: Cache, progress: Progress) -> pl.DataFrame:
    """Embeds each `input`. Vectors are cached one by one, so an interrupted run keeps its work."""

    def embed(row: tuple[str, str]) -> NDArray[np.float32]:
        if saved := cache.get(row[0], bytes):
            return np.frombuffer(saved, np.float32)
        vector = model.embed(row[1])
        cache.put(row[0], vector.tobytes())
        return vector

    vectors = pl.Series("vector", [], pl.List(pl.Float32))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for batch in inputs.iter_slices(_BATCH):
            vectors.append(pl.Series(np.stack(list(pool.map(embed, batch.rows())))).cast(vectors.dtype))
            progress(len(vectors), inputs.height)
    return inputs.select("input_hash").with_columns(vectors)


def bm25_tables(chunk_rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    if chunk_rows.is_empty():
        return {}
    named = chunk_rows.select("text", name=pl.col("path").str.extract(r"([^/]*?)(?:\.\w+)?$")).with_row_index("row")
    postings, terms = build_index(named, "row", _FIELDS, _K1)
    postings = postings.with_columns(chunk_rows["chunk_id"].gather(postings["row"]))
    return {"document_postings": postings, "document_terms": terms}
