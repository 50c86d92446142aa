"""Splits the lake's prose documents into sentences, and has the model tag the names in them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.build.draft import Progress
from pipeline.documents.layer import whole_texts
from pipeline.documents.reading import is_source
from pipeline.entities.page_checksum import is_unedited
from pipeline.entities.phrases import Tag, needs_model
from pipeline.entities.sentences import Sentence, sentences_of
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake

Tags = dict[str, list[Tag]]  # by sentence


class Note(NamedTuple):
    path: str
    unit: str  # of places: line, page, slide or paragraph
    sentences: list[tuple[int, Sentence]]  # each with the number of its place


def read_notes(lake: Lake) -> Iterator[Note]:
    for path, _, text in whole_texts(lake):
        if not is_source(path) and not is_unedited(text.text):
            line_starts = [0, *(found.end() for found in re.finditer("\n", text.text))]
            found = sentences_of(path, text.text)
            yield Note(path, text.unit, [(text.number_at(line_starts[each.line - 1]), each) for each in found])


def tag_notes(lake: Lake, notes: list[Note], model: str, version: str, progress: Progress | None) -> Tags:
    """Tags are cached by file and sentence, so only the new sentences of a growing file are tagged."""
    cache, tags, pending = Cache(lake, "entity-tags"), Tags(), {}
    for note in notes:
        entry = key(note.path, model, version)
        tags |= (kept := cache.get(entry, Tags) or {})
        wanted = dict.fromkeys(each.text for _, each in note.sentences if needs_model(each))
        if wanted.keys() - kept.keys():
            pending[entry] = list(wanted)
    total, before = len({text for texts in pending.values() for text in texts} - tags.keys()), len(tags)
    for entry, texts in pending.items():
        if new := [text for text in texts if text not in tags]:
            from pipeline.entities.tagger import load_tagger

            for text, found in zip(new, load_tagger(model).tag(new), strict=True):
                tags[text] = found
                if progress:
                    progress(len(tags) - before, total)
        cache.put(entry, {text: tags[text] for text in texts})
    return tags
