"""Gathers evidence for a question: the relations around the entities that it names, then the most similar passages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipeline.entities import words
from pipeline.entities.cues import DEPENDS_ON, USES, asked_about
from pipeline.entities.phrases import name_key
from pipeline.lake.connection import Connection, Result
from pipeline.query.documents import search_documents
from pipeline.query.entities.lookup import Entity, entities_named, in_code, neighbourhood

COLUMNS = ["found_by", "depth", "source", "relation", "target", "path", "place", "evidence"]

_WORD = re.compile(r"[@\w](?:[\w./@+#-]*[\w+#])?")
_LONGEST_NAME = 8  # words
_OFTEN_LEFT_OFF = ("system", "service", "task", "project")
_Row = dict[str, Any]


class Evidence(NamedTuple):
    entities: list[Entity]  # that the question names
    result: Result
    left_out: int  # relations beyond the limit


def ask(connection: Connection, question: str, depth: int = 2, limit: int = 10) -> Evidence:
    """Up to `limit` rows from the graph, and as many from the text."""
    hits = search_documents(connection, question, limit, "hybrid").records()
    named = dict(_named_in(connection, question))
    entities = list({entity.entity_id: entity for found in named.values() for entity in found}.values())
    rows: list[_Row] = []
    related: list[_Row] = []
    if ids := [entity.entity_id for entity in entities]:
        related = _ranked(neighbourhood(connection, ids, depth).records(), question, named)
        rows += ({**row, "found_by": "graph", "evidence": row["sentence"]} for row in related[:limit])
        for row in in_code(connection, ids, limit).records()[:limit]:
            rows.append(
                {**row, "found_by": "code", "depth": 1, "place": f"line {row['line']}", "evidence": row["repo"]}
            )
    quoted = {(row["path"], row["place"]): row for row in reversed(rows)}
    for hit in hits:
        same = quoted.get((hit["path"], hit["place"]))
        if same and hit["snippet"] in same["evidence"]:
            same["found_by"] = "graph+text"
        else:
            rows.append({**hit, "found_by": "text", "evidence": hit["snippet"]})
    result = Result(COLUMNS, [tuple(map(row.get, COLUMNS)) for row in rows])
    return Evidence(entities, result, max(len(related) - limit, 0))


def _named_in(connection: Connection, question: str) -> Iterator[tuple[int, list[Entity]]]:
    """The longest names from left to right, each with its offset."""
    found = list(_WORD.finditer(question))
    spans = {
        (first, last): name_key(question[found[first].start() : found[last].end()])
        for first in range(len(found))
        for last in reversed(range(first, min(first + _LONGEST_NAME, len(found))))
        if first < last or found[first][0].lower() not in words.GRAMMAR
    }
    keys = {key + ending for key in spans.values() for ending in ("", *_OFTEN_LEFT_OFF)}
    known = defaultdict[str, list[Entity]](list)
    for entity in entities_named(connection, sorted(keys)) if keys else ():
        for key in entity.name_keys:
            known[key].append(entity)
    taken = -1
    for (first, last), key in spans.items():
        fuller = [entity for ending in _OFTEN_LEFT_OFF if first < last for entity in known.get(key + ending, ())]
        if first > taken and (meant := known.get(key, fuller)):
            taken = last
            yield found[first].start(), meant


def _ranked(rows: list[_Row], question: str, named: dict[int, list[Entity]]) -> list[_Row]:
    """Puts the relations that the question asks for first: for "what depends on X", the dependencies that end at X."""
    asked = asked_about(question)
    if not asked:
        return rows
    relation, is_passive, offset = asked
    wanted = {DEPENDS_ON, USES} if relation == DEPENDS_ON else {relation}
    near, far = ("target_id", "source_id") if (max(named) > offset) != is_passive else ("source_id", "target_id")
    reached = {entity.entity_id: 0 for found in named.values() for entity in found}
    answers, rest = [], []
    for row in rows:
        if row["relation"] in wanted and reached.get(row[near], row["depth"]) < row["depth"]:
            reached.setdefault(row[far], row["depth"])
            answers.append(row)
        else:
            rest.append(row)
    return answers + rest
