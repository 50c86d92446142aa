"""Reads and edits the watched folders and the document settings in codelake.toml."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import tomlkit

from pipeline.documents.selection import Selection
from pipeline.errors import InputError, UsageError
from pipeline.lake.config import DocumentFolder, Documents, edit_config, read_config
from pipeline.lake.lake import Lake


def watched(lake: Lake) -> dict[str, DocumentFolder]:
    """The watched folders by absolute path. They are sorted, so a folder comes before those inside it."""
    folders = read_config(lake).documents.folders
    return dict(sorted((_absolute(lake, path), settings) for path, settings in folders.items()))


def _absolute(lake: Lake, path: str) -> str:
    return os.path.normpath(lake.local_path(path))


def watchable(folder: Path) -> str:
    path = str(folder.expanduser().resolve())
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder: name the folder that holds the documents")
    if path.encode(errors="replace").decode() != path:
        raise InputError(f"the name of {path!r} is not UTF-8: rename it")
    return path


def add_folder(lake: Lake, path: str, globs: Sequence[str] = (), extensions: Sequence[str] = ()) -> None:
    """Starts watching a folder. Adding it again replaces its filters."""
    Selection.of(globs, extensions)
    if Path(path).is_relative_to(lake.root):
        raise UsageError(f"{path} is inside the lake: name a folder outside it")
    with edit_config(lake) as document:
        section = document.setdefault("documents", tomlkit.table(is_super_table=True))
        folders = section.setdefault("folders", tomlkit.table(is_super_table=True))
        folders[path] = {name: list(values) for name, values in (("glob", globs), ("ext", extensions)) if values}


def forget_folder(lake: Lake, folder: Path) -> str:
    spellings = (str(folder.expanduser().resolve()), os.path.abspath(folder.expanduser()))
    with edit_config(lake) as document:
        folders = document.get("documents", {}).get("folders", {})
        names = [name for name in folders if _absolute(lake, name) in spellings]
        if not names:
            raise UsageError(f"{spellings[0]} is not watched: `codelake docs dirs` shows the folders that are")
        for name in names:
            del folders[name]
    return _absolute(lake, names[0])


def change_settings(lake: Lake, *, model: str | None, chunk_size: int | None, chunk_overlap: int | None) -> None:
    """Saves the given settings, so that the nightly run uses them too. None leaves a setting unchanged."""
    from pipeline.documents.model import load_model

    if model and (model.startswith((".", "~")) or os.path.isdir(model)):
        model = str(Path(model).expanduser().resolve())
    given = {"model": model, "chunk_size": chunk_size, "chunk_overlap": chunk_overlap}
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes:
        return
    try:
        settings = msgspec.convert(msgspec.to_builtins(read_config(lake).documents) | changes, Documents)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from error
    load_model(settings.model)
    with edit_config(lake) as document:
        document.setdefault("documents", tomlkit.table()).update(changes)
