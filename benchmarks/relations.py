"""Measures the precision and recall of a lake's entity relations against labelled sentences.

    python benchmarks/relations.py LAKE LABELS

LABELS is JSON Lines: `path` and `sentence` as the lake has them, and `relations`, each [source, relation, target].
`@` is the decision record that holds the sentence, and `|` separates wordings of one end.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pipeline.entities.phrases import name_key
from pipeline.identity import key
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake

Names = Mapping[str, Sequence[str]]  # by entity id


def is_same(label: str, entity_id: str, path: str, names: Names) -> bool:
    """One of the entity's names holds all the words of the label, or the label all of its."""
    wordings = [set(map(name_key, re.findall(r"[^\W_]+", each))) for each in label.split("|") if each != "@"]
    known = [set(map(name_key, re.findall(r"[^\W_]+", name))) for name in names[entity_id]]
    if entity_id == key(path):
        return "@" in label.split("|")
    return any(wording <= name or name <= wording for wording in wordings for name in known)


def judged(labels: Iterable[dict[str, Any]], rows: Iterable[Sequence[str]], names: Names) -> list[tuple[str, ...]]:
    """(right, wrong or missed; the relation; its ends; the sentence). A label is matched at most once."""
    found, verdicts = defaultdict[tuple[str, str], set[tuple[str, str, str]]](set), list[tuple[str, ...]]()
    for source, relation, target, path, _, sentence in rows:
        found[path, sentence].add((source, relation, target))
    for each in labels:
        path, sentence, wanted = each["path"], each["sentence"], list(each["relations"])
        for source, relation, target in sorted(found[path, sentence]):
            fitting = [
                label
                for label in wanted
                if label[1] == relation
                and is_same(label[0], source, path, names)
                and is_same(label[2], target, path, names)
            ]
            if fitting:
                wanted.remove(fitting[0])
            verdicts.append(("right" if fitting else "wrong", relation, names[source][0], names[target][0], sentence))
        verdicts += [("missed", relation, source, target, sentence) for source, relation, target in wanted]
    return verdicts


def report(verdicts: list[tuple[str, ...]]) -> None:
    for relation in (*sorted({each[1] for each in verdicts}), "all"):
        counts = Counter(each[0] for each in verdicts if relation in (each[1], "all"))
        right, found, labelled = counts["right"], counts["right"] + counts["wrong"], counts["right"] + counts["missed"]
        print(f"{relation:<11} precision {right}/{found}  recall {right}/{labelled}")


if __name__ == "__main__":
    lake, file = map(Path, sys.argv[1:])
    connection = Connection(Lake.open(lake))
    spellings = dict(connection.query("SELECT entity_id, [name] || aliases FROM entities").rows)
    labelled = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    report(judged(labelled, connection.query("SELECT * EXCLUDE (repo) FROM entity_relations").rows, spellings))
