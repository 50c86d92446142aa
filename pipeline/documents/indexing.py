"""Brings the documents layer up to date with the watched folders, and reports what changed."""

import os
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import polars as pl

from extractors import masking
from pipeline.build.draft import Progress
from pipeline.documents.folders import forget_folder, watched
from pipeline.documents.gathering import Gathering
from pipeline.documents.layer import publish, published_part, stored, writing
from pipeline.documents.listing import INDEXED, Entry, is_present
from pipeline.documents.model import load_model
from pipeline.documents.selection import EVERYTHING, Selection
from pipeline.documents.tables import bm25_tables, chunk_table, embeddings, frame, window_table
from pipeline.identity import code_version, key
from pipeline.lake.cache import Cache
from pipeline.lake.config import read_config
from pipeline.lake.frames import declared
from pipeline.lake.lake import Lake

Tables = dict[str, pl.DataFrame]
_LIBRARIES = ("pypdfium2", "PyStemmer", "python-docx", "python-pptx", "semantic-text-splitter")


class Settings(NamedTuple):
    """The row of `document_settings`."""

    model: str
    model_hash: str
    chunk_size: int
    chunk_overlap: int
    version: str


class Account(NamedTuple):
    entries: list[Entry]
    read: int  # documents whose text was read in this run
    removed: int
    embedded: int  # windows that the layer had no vector for
    missing_folders: list[str]


def index_documents(lake: Lake, new_files: Selection = EVERYTHING, progress: Progress = lambda *_: None) -> Account:
    with writing(lake):
        config, folders, part = read_config(lake).documents, watched(lake), published_part(lake)
        model = load_model(config.model)
        settings = Settings(config.model, model.hash, config.chunk_size, config.chunk_overlap, _version())
        before, earlier = _entries(lake, part), _settings(lake, part)
        found = Gathering(lake, before, new_files, reread=not earlier or earlier.version != settings.version)
        missing = [folder for folder in folders if not is_present(folder)]
        for folder, filters in folders.items():
            if folder not in missing:
                found.add_folder(folder, filters)
        unavailable = {path: entry for path, entry in before.items() if _containing_folder(path, missing)}
        entries = sorted((unavailable | found.entries).values())
        embedded = 0
        if found.texts or settings != earlier or entries != list(before.values()):
            tables = _kept(lake, part, entries)
            embedded = _update_chunks(tables, found, settings, earlier, progress)
            _publish(lake, tables, settings)
    removed = _indexed(list(before.values())) - _indexed(entries)
    return Account(entries, len(found.texts), len(removed), embedded, missing)


def prune_documents(lake: Lake, *, dry_run: bool = False) -> list[str]:
    """Drops the documents that are gone or no longer watched, and returns their paths."""
    return _drop(lake, lambda path: not os.path.lexists(path), dry_run=dry_run)


def remove_folder(lake: Lake, folder: Path) -> tuple[str, list[str]]:
    """Stops watching a folder. Returns its path, and the documents that were dropped."""
    return forget_folder(lake, folder), _drop(lake, lambda _: False, dry_run=False)


def _drop(lake: Lake, is_gone: Callable[[str], bool], *, dry_run: bool) -> list[str]:
    with writing(lake):
        part, folders = published_part(lake), list(watched(lake))
        before, settings = list(_entries(lake, part).values()), _settings(lake, part)
        entries = [
            entry if entry.folder in folders else entry._replace(folder=holder)
            for entry in before
            if (holder := _containing_folder(entry.path, folders)) and not is_gone(entry.path)
        ]
        if settings and entries != before and not dry_run:
            _publish(lake, _kept(lake, part, entries), settings)
    return sorted(_indexed(before) - _indexed(entries))


def _containing_folder(path: str, folders: list[str]) -> str | None:
    return next((folder for folder in folders if path.startswith(os.path.join(folder, ""))), None)


def _indexed(entries: list[Entry]) -> set[str]:
    return {entry.path for entry in entries if entry.status == INDEXED}


def _entries(lake: Lake, part: str | None) -> dict[str, Entry]:
    return {row[0]: Entry(*row) for row in stored(lake, "documents", part).collect().iter_rows()}


def _settings(lake: Lake, part: str | None) -> Settings | None:
    return next((Settings(*row) for row in stored(lake, "document_settings", part).collect().iter_rows()), None)


@cache
def _version() -> str:
    """When this changes, every document is read and split again. Vectors are kept."""
    files = [file for module in (__file__, masking.__file__) for file in Path(module).parent.glob("*.py")]
    return key(code_version(files), *map(version, _LIBRARIES))


def _kept(lake: Lake, part: str | None, entries: list[Entry]) -> Tables:
    """The new list of documents, with the stored texts and chunks of those that are in it."""
    documents = frame("documents", entries)
    paths = documents.lazy().filter(status=INDEXED)
    return {
        "documents": documents,
        "document_texts": stored(lake, "document_texts", part).join(paths, on="path", how="semi").collect(),
        "document_chunks": stored(lake, "document_chunks", part).join(paths, on="path", how="semi").collect(),
        "document_vectors": stored(lake, "document_vectors", part).collect(),
    }


def _update_chunks(
    tables: Tables, found: Gathering, settings: Settings, earlier: Settings | None, progress: Progress
) -> int:
    """Splits and embeds what was read, or everything if the settings changed. Returns the number of new embeddings."""
    model, vectors = load_model(settings.model), tables["document_vectors"]
    read = frame("document_texts", ((path, found.entries[path].content_hash, *t) for path, t in found.texts.items()))
    texts = pl.concat([tables["document_texts"].join(read, on="path", how="anti"), read])
    to_split = read if settings == earlier else texts
    chunks = chunk_table(to_split, model, settings.chunk_size, settings.chunk_overlap)
    windows = window_table(chunks, model)
    known = vectors.select("input_hash", "vector").unique("input_hash")
    unknown = windows.select("input_hash", "input").unique("input_hash").join(known, on="input_hash", how="anti")
    known = pl.concat([known, embeddings(unknown, model, Cache(found.lake, "vectors"), progress)])
    embedded = declared("document_vectors", windows.join(known, on="input_hash"))
    tables["document_texts"] = texts
    tables["document_chunks"] = pl.concat([tables["document_chunks"].join(to_split, on="path", how="anti"), chunks])
    tables["document_vectors"] = pl.concat([vectors.join(chunks, on="chunk_id", how="anti"), embedded])
    return unknown.height


def _publish(lake: Lake, tables: Tables, settings: Settings) -> None:
    chunks = tables["document_chunks"].sort("path", "start", "chunk_id")
    vectors = tables["document_vectors"].join(chunks, on="chunk_id", how="semi")
    whole = {
        "documents": tables["documents"],
        "document_texts": tables["document_texts"].sort("path"),
        "document_chunks": chunks,
        "document_vectors": vectors.sort("chunk_id", "window_start", "window_end"),
        "document_settings": frame("document_settings", [settings]),
        **bm25_tables(chunks),
    }
    publish(lake, key(tables["documents"].write_ndjson(), *map(str, settings)), whole)
