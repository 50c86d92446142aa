"""Searches the documents by meaning, by words, or both."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import Stemmer

from pipeline.documents import require_extra
from pipeline.documents.selection import EVERYTHING, Selection
from pipeline.documents.text import Text
from pipeline.errors import InputError, LimitError, UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.lake.statements import statement
from pipeline.words import STOP_WORDS

Mode = Literal["dense", "bm25", "hybrid"]

RRF_K = 60
CANDIDATES = 3  # times the limit, from each ranking
MAX_QUERY = 10_000
SNIPPET = 240

_COLUMNS = ["path", "place", "score", "snippet", "chunk_id"]
_WORD = re.compile(r"[^\W_]+")
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")  # of an identifier in camel case
_SENTENCE_START = re.compile(r"(?:[.!?]\s|\n)\s*")
_STOP_WORDS = frozenset(STOP_WORDS.split())


class Hit(NamedTuple):
    chunk_id: str
    score: float
    start: int = 0  # the part of the chunk that matched
    end: int | None = None


def search_documents(
    connection: Connection,
    text: str,
    limit: int = 10,
    mode: Mode = "dense",
    among: Selection = EVERYTHING,
    *,
    min_cosine: float = -1,
) -> Result:
    """The best chunks first. The model is loaded by the first search that needs it, and stays loaded.

    In a hybrid search, a chunk that lacks the words needs `min_cosine`.
    """
    if len(text) > MAX_QUERY:
        raise LimitError(f"the query has over {MAX_QUERY:,} characters: shorten it")
    if not has_documents(connection):
        raise UsageError("the lake has no documents: run `codelake docs add FOLDER`, then `codelake docs index`")
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    if not text.strip():
        return Result(_COLUMNS, [])
    scope = {"paths": _paths(connection, among), "limit": min(CANDIDATES * limit, 2**31)}
    if mode == "hybrid":
        similar = [hit for hit in _by_meaning(connection, text, scope) if hit.score >= min_cosine]
        hits = fuse([similar, _by_words(connection, text, scope)])
    else:
        hits = (_by_words if mode == "bm25" else _by_meaning)(connection, text, scope)
    return Result(_COLUMNS, _rows(connection, hits, set(_stems(text)), limit))


def has_documents(connection: Connection) -> bool:
    return bool(connection.query("FROM document_settings").rows)


def duplicates(connection: Connection) -> list[list[str]]:
    """Each set of documents that share a chunk."""
    return [paths for (paths,) in _ask(connection, "duplicates", {})]


def watched_folders(lake: Lake) -> Result:
    from pipeline.documents.folders import watched
    from pipeline.documents.listing import is_present

    counts = dict(_ask(Connection(lake), "counts", {}))
    rows = [
        (path, is_present(path), counts.get(path, 0), " ".join(filters.glob), " ".join(filters.ext))
        for path, filters in watched(lake).items()
    ]
    return Result(["path", "present", "documents", "glob", "ext"], rows)


def fuse(rankings: Iterable[list[Hit]]) -> list[Hit]:
    """Reciprocal rank fusion. For a chunk in several rankings, the last ranking says which part of it matched."""
    scores, latest = defaultdict[str, float](float), {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            scores[hit.chunk_id] += 1 / (RRF_K + rank)
            latest[hit.chunk_id] = hit
    return sorted((hit._replace(score=scores[hit.chunk_id]) for hit in latest.values()), key=lambda hit: -hit.score)


def _ask(connection: Connection, name: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
    return connection.query(statement(f"documents/{name}"), parameters).rows


def _paths(connection: Connection, among: Selection) -> str | None:
    """The selected paths, joined by NUL because DuckDB binds a long list slowly. None selects all."""
    if among == EVERYTHING:
        return None
    return "\0".join(row[0] for row in _ask(connection, "indexed", {}) if among.admits(*row))


def _by_words(connection: Connection, text: str, scope: dict[str, Any]) -> list[Hit]:
    # With its stems, a query finds every inflection, and not only those that the macro can guess.
    return [Hit(*row) for row in _ask(connection, "by_words", {"text": " ".join([text, *_stems(text)]), **scope})]


def _by_meaning(connection: Connection, text: str, scope: dict[str, Any]) -> list[Hit]:
    require_extra()
    from pipeline.documents.model import load_model

    (settings,) = connection.query("FROM document_settings").records()
    model = load_model(settings["model"])
    if model.hash != settings["model_hash"]:
        load_model.cache_clear()
        raise InputError(f"the model {settings['model']} has changed since indexing: run `codelake docs index`")
    return [Hit(*row) for row in _ask(connection, "by_meaning", {"vector": str(model.embed(text).tolist()), **scope})]


def _stems(text: str) -> list[str]:
    words = [word for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS]
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


def _rows(connection: Connection, hits: list[Hit], stems: set[str], limit: int) -> list[tuple[Any, ...]]:
    """Chunks overlap, so two may give one passage; it is shown once."""
    found = _ask(connection, "chunks", {"ids": " ".join(hit.chunk_id for hit in hits)})
    chunks = {chunk_id: (path, start, Text(*text)) for chunk_id, path, start, *text in found}
    rows: dict[tuple[str, int], tuple[Any, ...]] = {}
    for hit in hits:
        path, start, chunk = chunks[hit.chunk_id]
        offset = hit.start + _best_passage(chunk.text[hit.start : hit.end], stems)
        row = (path, chunk.place_at(offset), round(hit.score, 5), _snippet(chunk.text[offset:]), hit.chunk_id)
        rows.setdefault((path, start + offset), row)
        if len(rows) == limit:
            break
    return list(rows.values())


def _best_passage(text: str, stems: set[str]) -> int:
    """The offset of the snippet that covers most of the query, moved back to the start of its sentence if
    that is near.
    """
    stem = Stemmer.Stemmer("english").stemWord
    words = {(word.start(), stem(word[0].lower())) for kind in (_WORD, _WORD_PART) for word in kind.finditer(text)}
    matches = sorted((offset, term) for offset, term in words if term in stems)

    def coverage(index: int) -> int:
        end = matches[index][0] + SNIPPET // 2
        return sum(map(len, {term for offset, term in matches[index : index + SNIPPET // 4] if offset < end}))

    if not matches:
        return 0
    first = matches[max(range(len(matches)), key=coverage)][0]
    opening = max((found.end() for found in _SENTENCE_START.finditer(text, 0, first)), default=0)
    return opening if first - opening < SNIPPET // 2 else first


def _snippet(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SNIPPET else line[:SNIPPET].rsplit(" ", 1)[0] + " …"
