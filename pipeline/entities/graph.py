"""Builds the rows of entities, mentions and relations from tagged notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pipeline.entities import aliases, words
from pipeline.entities.code import Code
from pipeline.entities.cues import DEPENDS_ON, OWNS, USES, WORKED_ON
from pipeline.entities.notes import Note, Tags
from pipeline.entities.phrases import Phrase, name_key, parse
from pipeline.entities.relations import Claim, Voices, claims
from pipeline.entities.sentences import is_record, record_name, record_number
from pipeline.entities.words import Kind
from pipeline.identity import key

Rows = dict[str, list[tuple[Any, ...]]]  # by table


class _Passage(NamedTuple):
    evidence: tuple[str, str, str]  # path, place, sentence
    phrases: list[Phrase]
    claims: list[Claim]


def entity_rows(notes: list[Note], tags: Tags, code: Code) -> Rows:
    reader = _Reader(notes, tags, code)
    passages = [passage for note in notes for passage in reader.passages(note)]
    named = {phrase for passage in passages for phrase in _entities_of(passage)}
    named |= {Phrase(name, None) for pair in reader.declared for name in pair}
    people = {phrase.name for phrase in named if phrase.kind is Kind.PERSON}
    canonical = aliases.merged({phrase.name for phrase in named}, people, reader.declared, code.full_names)

    def identify(phrase: Phrase) -> str | None:
        return phrase.identity or canonical.get(name_key(phrase.name))

    spellings, roles = defaultdict[str, Counter[Phrase]](Counter), defaultdict[str, Counter[Kind]](Counter)
    mentions, relations, nodes = [], [], set()
    for passage in passages:
        # Once a name is an entity in one sentence, every mention of it counts.
        for phrase in dict.fromkeys([*passage.phrases, *_entities_of(passage)]):
            if phrase.is_specific and (entity := identify(phrase)):
                spellings[entity][phrase] += 1
                mentions.append((key(entity), *passage.evidence))
                if node := code.meant(phrase.name, passage.evidence[0]):
                    nodes.add((key(entity), node.node_hash))
        for claim in passage.claims:
            source, target = identify(claim.source), identify(claim.target)
            if source and target and source != target:
                relations.append((key(source), claim.relation, key(target), *passage.evidence))
                for entity, kind in zip((source, target), _roles(claim), strict=True):
                    roles[entity][kind] += 1
    mentions, relations = list(dict.fromkeys(mentions)), list(dict.fromkeys(relations))
    counts = Counter(row[0] for row in mentions)
    degrees = Counter(end for pair in {frozenset((row[0], row[2])) for row in relations} for end in pair)
    entities = []
    for entity, phrases in spellings.items():
        names, kind = _names(entity, phrases, code), _kind(phrases, roles[entity])
        keys = sorted(set(map(name_key, names)))
        entities.append((key(entity), names[0], kind, names[1:], keys, counts[key(entity)], degrees[key(entity)]))
        if kind in (Kind.PERSON, Kind.SYSTEM):
            also = [each for each, authors in code.full_names.items() if authors == {names[0]}] * (kind is Kind.PERSON)
            nodes |= {(key(entity), node) for each in (*keys, *also) for node in code.nodes.get(each, ())}
    return {
        "entities": sorted(entities),
        "entity_mentions": mentions,
        "entity_relations": relations,
        "entity_nodes": sorted(nodes),
    }


def _entities_of(passage: _Passage) -> Iterator[Phrase]:
    yield from (phrase for phrase in passage.phrases if phrase.is_name)
    yield from (end for claim in passage.claims for end in (claim.source, claim.target))


def _names(entity: str, phrases: Counter[Phrase], code: Code) -> list[str]:
    """All spellings of an entity, with the one to display first."""
    counts = Counter[str]()
    for phrase, count in phrases.items():
        counts[phrase.name] += count
        if phrase.kind is Kind.PERSON:
            counts.update(dict.fromkeys(code.full_names.get(entity, ()), 0))
        elif phrase.record is not None:
            counts[f"ADR {phrase.record}"] += 0
    if tool := words.TOOLS.get(min(counts).casefold()):
        counts[tool] += 0
    is_record = any(phrase.kind is Kind.DECISION and phrase.identity for phrase in phrases)

    def rank(name: str) -> tuple[object, ...]:
        is_own = name == tool if tool and name_key(tool) == entity else name_key(name) == entity
        return -len(name) * is_record, not is_own, name[0] == "@", -counts[name], name.count("-"), name

    return sorted(counts, key=rank)


def _kind(phrases: Counter[Phrase], roles: Counter[Kind]) -> Kind:
    told = Counter(phrase.kind for phrase in phrases.elements() if phrase.kind)
    votes = told or Counter({kind: count for kind, count in roles.items() if kind is not Kind.CONCEPT})
    return min(votes, key=lambda kind: (-votes[kind], kind), default=Kind.CONCEPT)


def _roles(claim: Claim) -> tuple[Kind, Kind]:
    """The likely kinds of a relation's two ends, for entities whose names do not show their kind."""
    is_proper = claim.target.is_concrete
    source, target = {
        OWNS: (Kind.SYSTEM if claim.source.name.isupper() else Kind.PERSON, Kind.PROJECT if is_proper else Kind.TASK),
        WORKED_ON: (Kind.PERSON, Kind.PROJECT if is_proper else Kind.TASK),
        DEPENDS_ON: (Kind.SYSTEM, Kind.SYSTEM if is_proper else Kind.CONCEPT),
        USES: (Kind.SYSTEM, Kind.TOOL if is_proper else Kind.CONCEPT),
    }.get(claim.relation, (Kind.CONCEPT, Kind.CONCEPT))
    return Kind.CONCEPT if " " in claim.source.name and not claim.source.is_concrete else source, target


class _Reader:
    """Parses sentences, and resolves what depends on the document, such as which record "ADR 3" or which file `cart.py`
    is.
    """

    def __init__(self, notes: list[Note], tags: Tags, code: Code) -> None:
        self.declared: set[tuple[str, str]] = set()
        self._tags, self._code = tags, code
        self._records: dict[str, Phrase] = {}  # by path
        self._numbered = defaultdict[int | None, list[str]](list)
        for path, _, sentences in notes:
            if is_record(path):
                name, number = record_name(path, [sentence for _, sentence in sentences]), record_number(path)
                self._records[path] = Phrase(name, Kind.DECISION, is_name=True, record=number, identity=path)
                self._numbered[number].append(path)

    def passages(self, note: Note) -> Iterator[_Passage]:
        record = self._records.get(note.path)
        for index, (number, sentence) in enumerate(note.sentences):
            parsed = parse(sentence, self._tags.get(sentence.text, ()), self._code.kinds)
            parsed.phrases[:] = [self._resolved(phrase, note.path) for phrase in parsed.phrases]
            self.declared.update(aliases.declared_aliases(parsed))
            speaker = Phrase(sentence.speaker, Kind.PERSON, is_name=True) if sentence.speaker else None
            phrases = [record, *parsed.phrases] if record and index == 0 else parsed.phrases
            evidence = (note.path, f"{note.unit} {number}", sentence.text)
            yield _Passage(evidence, phrases, claims(parsed, Voices(record, speaker)))

    def _resolved(self, phrase: Phrase, path: str) -> Phrase:
        if phrase.record is not None:
            found = self._numbered.get(phrase.record, [])
            found = [each for each in found if PurePosixPath(each).parent == PurePosixPath(path).parent] or found
            return self._records[found[0]] if len(found) == 1 else phrase
        if (node := self._code.meant(phrase.name, path)) and node.file:
            return replace(phrase, name=node.file, kind=Kind.FILE, is_name=True, identity=node.node_hash)
        return replace(phrase, is_name=phrase.is_specific, kind=phrase.kind or Kind.SYSTEM) if node else phrase
