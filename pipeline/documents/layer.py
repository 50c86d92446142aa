"""Reads and publishes the tables of the documents layer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import polars as pl

from pipeline.documents.text import Text
from pipeline.errors import InputError
from pipeline.lake.frames import declared
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer, writing_layers
from pipeline.lake.parts import is_complete_part
from pipeline.lake.reading import scan
from pipeline.lake.records import Layer
from pipeline.lake.refs import read_layers
from pipeline.lake.schema.documents import DOCUMENTS, OWNER

_NAME = "all"


def published_part(lake: Lake, scope: str = DOCUMENTS) -> str | None:
    """The id of the published tables, if all of them are stored."""
    parts = (layer.parts[OWNER] for layer in read_layers(lake, scope))
    return next((part for part in parts if is_complete_part(lake, scope, OWNER, part)), None)


def stored(lake: Lake, table: str, part: str | None) -> pl.LazyFrame:
    return scan(lake, table, OWNER, part) if part else declared(table, None).lazy()


def whole_texts(lake: Lake) -> Iterator[tuple[str, str, Text]]:
    """The path, content hash and text of each indexed document."""
    for path, content_hash, *text in stored(lake, "document_texts", published_part(lake)).collect().iter_rows():
        yield path, content_hash, Text(*text)


@contextmanager
def writing(lake: Lake, scope: str = DOCUMENTS) -> Iterator[None]:
    """Wait for the scope's other writers. Hold this from reading the old tables to publishing the new."""
    with writing_layers(lake, scope):
        try:
            yield
        except pl.exceptions.ComputeError as error:
            if "parquet" not in str(error).lower():
                raise
            raise InputError(
                "a table is damaged: delete the file that `codelake verify` names, and index again"
            ) from error
    collect(lake, OWNER)


def publish(lake: Lake, part: str, tables: Mapping[str, pl.DataFrame], scope: str = DOCUMENTS) -> None:
    """Within `writing`. The id must follow from the rows."""
    publish_layer(lake, Layer(scope, _NAME, {OWNER: part}), lambda _: tables)
