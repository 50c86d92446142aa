"""Publishes layers: tables that are stored beside the builds, such as a repository's analysis or the documents.

A layer has one part for each repository. A part's id follows from its content, so an existing part is never rewritten.
Readers see the parts only once the layer's pointer file names them.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.lake.catalog import write_catalog
from pipeline.lake.checksums import record_checksums
from pipeline.lake.gc.collect import unmark_layer
from pipeline.lake.refs import Layer, has_part, layer_file
from pipeline.lake.store import Lake, read_json, write_json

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
    previous = _published(lake, layer.scope, layer.name)
    if previous != layer:
        if previous:
            unmark_layer(lake, previous)
        write_json(layer_file(lake, layer.scope, layer.name), layer)
        log.info("published the layer %s/%s", layer.scope, layer.name)


def remove_layer(lake: Lake, scope: str, name: str) -> None:
    """Hide a layer from readers. Its parts stay until gc removes them."""
    if previous := _published(lake, scope, name):
        unmark_layer(lake, previous)
        log.info("removed the layer %s/%s", scope, name)
    layer_file(lake, scope, name).unlink(missing_ok=True)


def ensure_part(lake: Lake, scope: str, repo: str, part: str, compute: Callable[[], Tables]) -> None:
    """Compute and store a part unless the lake has it. Use this directly for a part that a ref will name."""
    if not has_part(lake, scope, repo, part):
        from pipeline.lake.frames import store_part  # imports Polars, which an unchanged run never needs

        store_part(lake, scope, repo, part, compute())
    record_checksums(lake, scope, repo, part)


def _published(lake: Lake, scope: str, name: str) -> Layer | None:
    with suppress(InputError):  # a damaged pointer is simply replaced
        return read_json(layer_file(lake, scope, name), Layer)
    return None
