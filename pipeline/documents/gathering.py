"""Scans the watched folders, and reads the text of each document that is new or changed."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from extractors.text import MalformedError, NotSourceError
from pipeline.documents.listing import FAILED, INDEXED, SKIPPED, Entry, list_folder, unreadable
from pipeline.documents.reading import read_text
from pipeline.documents.selection import Selection
from pipeline.documents.text import Text
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.config import DocumentFolder
from pipeline.lake.lake import Lake
from pipeline.sources.tree import Folder

Hashes = dict[str, tuple[str, str]]  # path: signature, content hash


@dataclass
class Gathering:
    lake: Lake
    before: Mapping[str, Entry]
    new_files: Selection  # which new files to add; those that are already indexed are always updated
    reread: bool
    entries: dict[str, Entry] = field(default_factory=dict)
    texts: dict[str, Text] = field(default_factory=dict)

    def add_folder(self, folder: str, settings: DocumentFolder) -> None:
        tree, wanted = Folder(Path(folder), self.lake.root), Selection.of(settings.glob, settings.ext)
        cache, cache_key = Cache(self.lake, "hashes"), key("documents", folder)
        known = cache.get(cache_key, Hashes) or {}
        hashes = dict(known)
        for entry, requested in list_folder(folder, tree):
            where = (entry.path, folder, entry.modified_at)
            if entry.path in self.entries or not wanted.admits(*where):
                continue
            if entry.path in self.before or self.new_files.admits(*where):
                is_wanted = entry.status == INDEXED
                self.entries[entry.path] = self._read(entry, tree, hashes, requested) if is_wanted else entry
        stable = {path: found for path, found in hashes.items() if found[0] and path in self.entries}
        if stable != known:
            cache.put(cache_key, stable)

    def _read(self, entry: Entry, tree: Folder, hashes: Hashes, requested: bool) -> Entry:
        relative, old = os.path.relpath(entry.path, entry.folder), None if self.reread else self.before.get(entry.path)
        if old and requested and old.status == SKIPPED:  # it may have been skipped before the `!` rule existed
            old = None
        try:
            signature = tree.stat(relative)[1]
            if not old or hashes.get(entry.path) != (signature, old.content_hash):
                data = tree.read(relative)
                hashes[entry.path] = signature or "", hashlib.sha256(data).hexdigest()
            entry = entry._replace(content_hash=hashes[entry.path][1])
            if old and old.content_hash == entry.content_hash:
                return entry._replace(status=old.status, reason=old.reason)
            self.texts[entry.path] = read_text(entry.path, data, requested=requested)
        except OSError as error:
            return unreadable(entry, error)
        except (NotSourceError, MalformedError) as error:
            return entry._replace(status=FAILED if isinstance(error, MalformedError) else SKIPPED, reason=str(error))
        return entry
