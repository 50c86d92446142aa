"""Compares the files that a source has now with those of a build."""

import glob
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.lake.cache import Caches
from pipeline.lake.config import Source
from pipeline.lake.connection import Connection, user_errors
from pipeline.lake.lake import Lake
from pipeline.lake.reading import table_file
from pipeline.lake.records import Ref
from pipeline.lake.schema.graph import FILES
from pipeline.lake.statements import statement
from pipeline.sources.recorded import tree_of
from pipeline.sources.survey import SURVEYS, Recheck, Survey, survey_key

LISTING_SECONDS = 5


class Changes(NamedTuple):
    edited: list[str]
    new: list[str]
    deleted: list[str]

    def __bool__(self) -> bool:
        return any(self)


@dataclass(frozen=True)
class Built:
    """The content hashes of a build's files."""

    read: dict[str, str]
    skipped: dict[str, str]  # by an extractor, as a JSON file that holds only data is

    @classmethod
    def of(cls, connection: Connection, ref: Ref) -> "Built":
        file = glob.escape(table_file(connection.lake, FILES, ref.repo, ref.build) or "")
        with user_errors(), connection.db.cursor() as cursor:  # apart from any transaction that a user's SQL left open
            rows = cursor.execute(statement("questions/built_files"), {"file": file}).fetchall()
        return cls(*({path: digest for path, digest, is_read in rows if is_read == wanted} for wanted in (True, False)))

    def changes(self, survey: Survey, edits: dict[str, str]) -> Changes:
        now = {path: seen.digest for path, seen in survey.files.items()} | edits
        unknown = now.keys() - self.read.keys() - survey.unread
        return Changes(
            sorted(path for path, digest in self.read.items() if now.get(path, digest) != digest),
            sorted(path for path in unknown if now[path] != self.skipped.get(path)),
            sorted(self.read.keys() - now.keys()),
        )


@dataclass(frozen=True)
class Comparison:
    """Its methods raise `CodelakeError` if the source cannot be read, or cannot be listed by the deadline."""

    connection: Connection
    caches: Caches
    deadline: float = field(default_factory=lambda: time.monotonic() + LISTING_SECONDS)

    @property
    def _lake(self) -> Lake:
        return self.connection.lake

    def with_files(self, ref: Ref, source: Source) -> Changes:
        """Compare a build with the files on disk."""
        folder, built, cache = tree_of(source), Built.of(self.connection, ref), self.caches(SURVEYS)
        cache_key = survey_key(ref.repo, str(folder), source)
        if survey := cache.get(cache_key, Survey):
            recheck = Recheck(survey, folder, self._lake.root)
            edits = recheck.edited_files()
            # An edit can change which files are read. That does not matter as long as the edit is itself a change.
            if edits is not None and all(built.read.get(path, digest) != digest for path, digest in edits.items()):
                if recheck.has_updated:
                    cache.put(cache_key, survey)
                return built.changes(survey, edits)
        return self._relisted(ref, source, built, cache_key, None)

    def with_branch(self, ref: Ref, source: Source) -> Changes:
        """Compare a build with the last commit of the branch that it follows."""
        from pipeline.sources.git import Git

        git = Git(Path(source.location))
        tip = git.commit(git.branch_ref(source.branch) if source.branch else "HEAD")
        if tip is None:
            raise InputError(f"git finds no branch {source.branch or 'HEAD'} in it")
        if tip == ref.commit:
            return Changes([], [], [])
        built, cache_key = Built.of(self.connection, ref), survey_key(ref.repo, None, source)
        survey = self.caches(SURVEYS).get(cache_key, Survey)
        if survey and survey.git_state == tip:
            return built.changes(survey, {})
        return self._relisted(ref, source, built, cache_key, tip)

    def _relisted(self, ref: Ref, source: Source, built: Built, cache_key: str, commit: str | None) -> Changes:
        from pipeline.query.freshness.relisting import Relisting  # loads discovery and the extractors' registry

        relisting = Relisting(self._lake, ref.repo, source, commit, self.caches, self.deadline)
        changes = built.changes(relisting.survey, {})
        if not changes.edited and not changes.deleted:
            relisting.mark_unread(changes.new)
        self.caches(SURVEYS).put(cache_key, relisting.survey)
        return built.changes(relisting.survey, {})
