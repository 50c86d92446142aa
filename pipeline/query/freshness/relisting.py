"""Lists a source again as discovery does, for when its survey is missing or no longer holds."""

from contextlib import suppress

import msgspec

from extractors.packed import Packed
from pipeline.build.draft import Draft, State
from pipeline.build.extraction_worker import SourceFile, extract_files
from pipeline.indexing import plan_now
from pipeline.lake.cache import Caches
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.processes import ChildDiedError, reusable_child
from pipeline.sources.origin import locate
from pipeline.stages.discovery import list_source

_MAX_TRIED_FILES, _MAX_TRIED_BYTES = 100, 8 * 2**20


class Relisting:
    def __init__(
        self, lake: Lake, repo: str, source: Source, commit: str | None, caches: Caches, deadline: float
    ) -> None:
        job = plan_now(lake, repo, source, commit, locate(lake, source, refresh=False))
        self._draft = Draft(lake, "scan", State(job))
        listing = list_source(self._draft, caches, deadline=deadline)
        self._files, self.survey = listing.files, listing.survey

    def mark_unread(self, paths: list[str]) -> None:
        """Find out which of these files a build would skip for their content. Past the limits, all count as read."""
        files = [self._files[path] for path in paths]
        if not files or len(files) > _MAX_TRIED_FILES or sum(file.size or 0 for file in files) > _MAX_TRIED_BYTES:
            return
        with suppress(ChildDiedError, OSError), self._draft.tree() as tree, reusable_child() as child:
            for file in files:
                content = SourceFile(file.path, tree.read(file.path), file.requested, file.language)
                (facts,) = child.stream(extract_files, [content])
                if msgspec.msgpack.decode(facts, type=Packed).status != "skipped":
                    return  # one is enough to make the build stale
                self.survey.unread.add(file.path)
