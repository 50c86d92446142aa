"""Publishes layers: tables that are stored beside the builds, such as a repository's analysis or the documents.

A layer has one part for each repository. A part's id follows from its content, so an existing part is never rewritten.
Readers see the parts only once the layer's pointer file names them.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pipeline.errors import InputError
from pipeline.lake.catalog import write_catalog
from pipeline.lake.lake import Lake
from pipeline.lake.layout import layer_key
from pipeline.lake.marks import release
from pipeline.lake.parts import has_part, put_tables
from pipeline.lake.records import Layer
from pipeline.lake.schema import registry_key, tables_of

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)

Tables = Mapping[str, "pl.DataFrame"]  # by table name


@contextmanager
def writing_layers(lake: Lake, *scopes: str) -> Iterator[None]:
    """Lock the scopes against other writers and against gc, and update the catalog at the end."""
    with ExitStack() as locks:
        for scope in scopes:
            locks.enter_context(lake.lock(scope))
        yield
        write_catalog(lake)


def publish_layer(lake: Lake, layer: Layer, compute: Callable[[str], Tables]) -> None:
    """Store the layer's missing parts, then point readers at them. The caller holds the lock of the layer's scope.

    `compute` is given a repository's name and returns the tables of its part.
    """
    store_parts(lake, layer, compute)
    write_pointer(lake, layer)


def store_parts(lake: Lake, layer: Layer, compute: Callable[[str], Tables]) -> None:
    """The first half of `publish_layer`. It changes nothing that readers see."""
    for repo, part in layer.parts.items():
        ensure_part(lake, layer.scope, repo, part, partial(compute, repo))


def write_pointer(lake: Lake, layer: Layer) -> None:
    """The second half of `publish_layer`. The layer's parts must be stored."""
    previous, layer = _published(lake, layer.scope, layer.name), replace(layer, registry=registry_key())
    if previous != layer:
        if previous:
            release(lake, previous.needs - layer.needs)
        lake.write_json(layer_key(layer.scope, layer.name), layer)
        log.info("published the layer %s/%s", layer.scope, layer.name)


def remove_layer(lake: Lake, scope: str, name: str) -> None:
    """Hide a layer from readers. Its parts stay until gc removes them."""
    if previous := _published(lake, scope, name):
        release(lake, previous.needs)
        log.info("removed the layer %s/%s", scope, name)
    lake.store.delete(layer_key(scope, name))


def ensure_part(lake: Lake, scope: str, repo: str, part: str, compute: Callable[[], Tables]) -> None:
    """Compute and store a part unless the lake has it. Use this directly for a part that a ref will name."""
    if not has_part(lake, scope, repo, part):
        from pipeline.lake.frames import encode_table  # imports Polars, which an unchanged run never needs

        frames = compute()
        encoded = {table.name: encode_table(table.name, frames.get(table.name)) for table in tables_of(scope)}
        put_tables(lake, repo, part, {**encoded}, listed=True)


def _published(lake: Lake, scope: str, name: str) -> Layer | None:
    with suppress(InputError):  # a damaged pointer is simply replaced
        return lake.read_json(layer_key(scope, name), Layer)
    return None
