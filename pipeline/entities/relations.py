"""Finds the relations that a sentence states, by matching patterns against its shape (see `phrases`).

A cue, such as "depends on", needs a subject before it and an object after it. Only words that keep the statement true
may come between subject and cue, so "no longer uses", "might use" and "stopped using" give no relation.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from pipeline.entities import words
from pipeline.entities.cues import CAUSED, DEPENDS_ON, OWNS, PATTERNS, SUPERSEDES, USES, WORKED_ON, Cue
from pipeline.entities.phrases import LONGEST_NAME, Parse, Phrase
from pipeline.entities.words import Kind


class Claim(NamedTuple):
    source: Phrase
    relation: str
    target: Phrase


class Voices(NamedTuple):
    record: Phrase | None = None  # what "we" and "this decision" mean in a decision record
    speaker: Phrase | None = None  # whom "I" means


def _any(listed: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(listed)))}) "


_THING = rf"(?:{_any(words.DETERMINERS)}|#\d+ 's |[\"“'\u2018] )*#\d+ (?:[\"”'\u2019] )?(?!'s )"
_THINGS = rf"{_THING}(?:(?:, {_THING})*(?:, )?(?:and|&|\+|as well as) {_THING})?"
_QUALIFIERS = (
    rf"(?:(?:(?:\w+(?:ed|ing) )?{_any(words.PREPOSITIONS)}|\w+ed by |\w+ing (?:\w+ed )?|due to ){_THING}){{0,3}}"
)
# Atomic, here and below: a word that fits two alternatives would double the time at each repeat.
_ADVERB = rf"(?>{_any(words.ADVERBS)}|(?!previously|formerly|originally|potentially|possibly|probably|rarely)\w+ly )"
_BE = "(?:is|are|was|were|be|been|being|am|'s|'re|'m) "
_LINKING = (
    rf"(?P<linking>(?>{_ADVERB}|{_BE}|(?:(?:going|decided|agreed|chose|chosen|opted|continues?|needs?|has|have) to"
    r"|will|shall|must|'ll|has|have|had|'ve|does|do|both|all|in part|only|started) )*)"
)
_OPENING = (
    rf"(?:^{_ADVERB}*|(?:[^\w\s#'\u2019\"“]|\b(?:and|but|so|that|because|since|as|while|although|when|where|then|which))"
    rf" {_ADVERB}*)"
)
_SUBJECT = (
    rf"(?:(?:an? |the )?(?:\w+ly )?\w+ed |all of )?(?P<subject>{_THINGS}|we |i |it ){_QUALIFIERS}"
    r"(?:, (?:which|who|\w+ed) [^,]*, )?"
)

_DIRECT = re.compile(rf"{_OPENING}{_SUBJECT}{_LINKING}$")
_RELATIVE = re.compile(rf"(?<!\S)(?P<subject>{_THING})(?:, )?(?:which|that|who) {_LINKING}$")
_ADJACENT = re.compile(rf"(?<!\S)(?P<subject>{_THING})(?:, )?(?P<linking>{_ADVERB}*)$")
# "X runs nightly and uses Y"; no second clause may stand between.
_SHARED = re.compile(
    rf"^{_ADVERB}*(?:, )?{_SUBJECT}(?!and |, )[a-z'](?:(?!\b(?:that|which|who|because|when|so|we|it|to)\b)[^;:])*?"
    rf" (?:, )?(?:and|but) {_LINKING}$"
)
# "X is deployed on Y using Z", and "X was added, replacing Y".
_MANNER = re.compile(
    rf"{_OPENING}{_SUBJECT}{_LINKING}(?:[a-z]+|#\d+) (?:{_THING})?(?:(?:{_any({*words.PREPOSITIONS, 'as', 'to'})})"
    rf"{_THING}){{0,2}}(?:, |by )?$"
)
# "We keep the logs for a month using Z": whatever we do with Z, we use it.
_OURS = re.compile(rf"{_OPENING}(?P<subject>we ){_LINKING}(?:(?!\b(?:that|which|who|from|of|than|stop\w*)\b)[^;:,])+$")
# "X failed, causing Y" and "a deadlock causing Y".
_SEQUEL = re.compile(rf"(?<!\S)(?P<subject>{_THING}){_QUALIFIERS}(?:, )?(?P<linking>{_ADVERB}*)$")
_EVENT = re.compile(rf"{_OPENING}{_SUBJECT}{_LINKING}(?P<verb>\w+ed|down|broke|broken) $")  # "X failed due to Y"
_SET_UP = re.compile(rf"\b(?:re)?(?:configur|updat|chang|switch)(?:ed|ing) (?P<subject>{_THING})to (?P<linking>)$")
_RESOLVED = re.compile(r"(?:our|the) #(\d+) to $")
_SUBORDINATE = re.compile(r"(?<!\S)(?:that|which|who|when|while|because|and|but|until|[,;:]) ")
_TOPIC = re.compile(rf"(?:(?:as|since|because|although|while) |{_ADVERB}(?:, )?)*(?P<subject>{_THING})(?!, |: )")
_NO_SUBJECT = re.compile(rf"^(?:[^\w#]+ )?(?:#\d+ : )?(?:[\"'] )?(?:this )?{_LINKING}$")
_MINUTED = re.compile(rf"(?:\[ )?#0 [:\]-] (?:i )?{_LINKING}")  # "Ana: working on X"
_FRONTED = re.compile(rf"(?<!\S)(?P<objects>{_THING})(?:that|which) (?:{_THING}|we ){_LINKING}$")  # "X that Y uses"
_OBJECTS = re.compile(
    rf"{_ADVERB}*(?:: |only |all of |(?:even )?more |an? \w+ly |{_THING}(?:called|named) "
    rf"|\w+ed |\d+ (?:#\d+ of )?)?(?P<objects>{_THINGS})"
)
_COMPLEMENT = re.compile(rf"(?P<preposition>of|in|on|for|to|with) (?P<objects>{_THINGS})")
_OUTCOME = re.compile(r"to (?:be |get |become )?(?!have |not |\w+ly )(?:#(\d+)|\w+(?: up| down| out)?) ")
_EXAMPLES = re.compile(rf"(?:, )?(?:such as|including|like) (?P<objects>{_THINGS})")
_CHANGE = re.compile(
    rf"\b(?:(?:migrat(?:e|es|ed|ing|ion)|switch(?:es|ed|ing)?) (?:(?:of )?{_THING})?(?:away |over )?"
    rf"from (?P<old>{_THING})to"
    rf"|replac(?:e|es|ed|ing) (?P<replaced>{_THING})(?:with|by)) (?P<new>{_THING})"
)
_FIELD = re.compile(rf"^#0 : (?P<objects>{_THING}(?:(?:,|and|, and) {_THING})*)(?:\. )?$")
_FIELDS = {"owner": OWNS, "author": WORKED_ON, "decider": WORKED_ON}
_DOUBT = re.compile(
    r"(?<!\S)(?:if|unless|whether|not|never|no|nor|neither|\w+n't|cannot|can|could|may|might|should|would|'d|maybe"
    r"|perhaps|without|try|tried|(?:consider|recommend|propos|suggest|want|plan|think|assum|suppos|hop|evaluat"
    r"|explor|reject|revers|abandon)\w*|(?:stop|avoid|ceas|quit|discontinu)\w*(?= $)) "
)
_CLAUSE_BREAK = re.compile(r"(?<!\S)(?:[,;:]|but|because|so|and) ")
_ENDED = re.compile(r"(?:no (?:longer|more)|any ?more|until|or) ")
_PREDICATE = re.compile(rf"{_ADVERB}*(?:{_BE}|{_any(words.MODALS | (words.VERBS - {'using'}))}|has |have |\w+ed )")
_ASIDE = re.compile(r"\( ([^()]*)\) ")
_INTERRUPTED = re.compile(r"(#\d+ )\( #\d+ \) #\d+ ")  # "the Key Management Service (KMS) client"
_SELF = frozenset({"adr", "decision", "record", "decision record", "proposal", "document"})


def claims(parse: Parse, voices: Voices) -> list[Claim]:
    if "? " in parse.shape:
        return []
    shapes = (_ASIDE.sub("", _INTERRUPTED.sub(r"\1", parse.shape)), *_ASIDE.findall(parse.shape))
    found = (claim for shape in shapes for claim in _Reading(shape, parse.phrases, voices).claims())
    return [each for each in dict.fromkeys(found) if each.source.is_specific and each.target.is_specific]


class _Reading(NamedTuple):
    shape: str
    phrases: list[Phrase]
    voices: Voices

    def claims(self) -> Iterator[Claim]:
        for cue, is_passive, pattern in PATTERNS:
            for found in pattern.finditer(self.shape):
                if (objects := self._objects(found, cue)) and not self._is_doubtful(found.start()):
                    for subject in self._subjects(found, cue, is_passive):
                        for other in objects:
                            source, target = (other, subject) if is_passive else (subject, other)
                            if not cue.of_people or source.kind is Kind.PERSON:
                                yield Claim(source, cue.relation, target)
        for change in _CHANGE.finditer(self.shape):
            (new,), (old,) = self._named(change["new"]), self._named(change["old"] or change["replaced"])
            is_denied = _DOUBT.search(_CLAUSE_BREAK.split(self.shape[change.end() :])[0])
            if new.is_concrete and old.is_concrete and not is_denied and not self._is_doubtful(change.start()):
                yield Claim(new, SUPERSEDES, old)
        field = _FIELD.match(self.shape)
        if self.voices.record and field and (relation := _FIELDS.get(self.phrases[0].name.lower().removesuffix("s"))):
            yield from (Claim(who, relation, self.voices.record) for who in self._named(field["objects"]))

    def _is_doubtful(self, at: int) -> bool:
        before = self.shape[:at]
        return bool(_DOUBT.search(_CLAUSE_BREAK.split(before)[-1]) or re.match("(?:if|unless) ", before))

    def _objects(self, found: re.Match[str], cue: Cue) -> list[Phrase]:
        listed = _OBJECTS.match(self.shape, found.end())
        if not listed and (fronted := _FRONTED.search(self.shape[: found.start()])):
            return [] if self.shape.startswith("to ", found.end()) else self._named(fronted["objects"])
        if not listed or _ENDED.match(self.shape, listed.end()):
            return []
        rest, named = self.shape[listed.end() :], self._named(listed["objects"])
        if not named[-1].is_concrete and (examples := _EXAMPLES.match(rest)):
            return self._named(examples["objects"])
        if found[0].startswith("caus") and not found[0].endswith(" by ") and rest.startswith("to "):
            if not (outcome := _OUTCOME.match(rest)):  # "caused the proxy to crash" causes no proxy, but its crash
                return []
            verb = outcome[0].replace(f"#{outcome[1]}", self.phrases[int(outcome[1] or 0)].name).strip()
            return [Phrase(f"{each.name} {verb}", Kind.CONCEPT) for each in named if each.name not in words.VAGUE]
        if found[0].startswith("caus") and re.match(r"#|\w+ed ", rest):  # the effect is yet to come
            return []
        named, rest = self._completed(named, rest, cue)
        if found[0].startswith(("need", "requir")) and not found[0].endswith(" by "):
            named = [] if rest.startswith("to be ") else [each for each in named if each.is_concrete]
        if found[0].startswith("replac") and rest.startswith(("with ", "by ")):
            return []
        starts_clause = len(named) > 1 and _PREDICATE.match(rest)  # "A uses B and C uses D"
        return named[:-1] if starts_clause else named

    def _completed(
        self, named: list[Phrase], rest: str, cue: Cue, is_subject: bool = False
    ) -> tuple[list[Phrase], str]:
        """Extends a last phrase that means little alone, as in "a mix of X and Y" or "loss of power"."""
        last, more = named[-1], _COMPLEMENT.match(rest)
        if more and more["preposition"] == "of" and last.name.split()[-1].removesuffix("s") in words.CONTAINERS:
            return named[:-1] + self._named(more["objects"]), rest[more.end() :]
        if last.is_specific:
            return named, rest
        if more and (cue.relation == CAUSED or (is_subject and self._named(more["objects"])[0].is_concrete)):
            name = f"{last.name} {more['preposition']} {self._named(more['objects'])[0].name}"
            last = Phrase(name, Kind.CONCEPT, is_specific=name.count(" ") <= LONGEST_NAME)
        elif cue.relation == CAUSED:
            last = replace(last, is_specific=last.name.lower().removesuffix("s") in words.MISHAPS)
        return [*named[:-1], last], rest

    def _subjects(self, found: re.Match[str], cue: Cue, is_passive: bool) -> list[Phrase]:
        before, verb = self.shape[: found.start()], found[0].split()[0]
        if self.voices.record and cue.relation == SUPERSEDES and _NO_SUBJECT.match(before):
            is_status = any(each.record is not None for each in self._objects(found, cue))
            return [self.voices.record] if is_status else []
        if _MINUTED.fullmatch(before) and not is_passive:
            if self.phrases[0].kind is Kind.PERSON:
                return self.phrases[:1]
            if self.phrases[0].name.lower() == "decision":
                return self._meant("we ", cue)
        is_participle = is_passive or verb.endswith("ing") or found[0].endswith(" by ")
        manner = [_MANNER] if verb in ("using", "replacing", "superseding") else []
        manner += {"using": [_OURS], "use": [_SET_UP]}.get(verb, [])
        if cue.relation == CAUSED and verb.endswith("ing"):
            if before.endswith(", "):
                return self._cause_in(before.removesuffix(", "), cue)
            manner.append(_SEQUEL)
        if verb == "due" and (event := _EVENT.search(before)):
            failed = [each for each in self._named(event["subject"]) if each.is_specific]
            return [Phrase(f"{each.name} {event['verb']}", Kind.CONCEPT) for each in failed]
        resolved = _RESOLVED.search(before) if cue.relation == USES else None
        if resolved and self.phrases[int(resolved[1])].name.startswith("decision"):
            return self._meant("we ", cue)
        for pattern in (_RELATIVE, _SHARED, _DIRECT, *manner, _ADJACENT):
            if not (clause := pattern.search(before)):
                continue
            has_be = re.search(rf"(?<!\S){_BE}{_ADVERB}*$", clause["linking"])
            if pattern is _ADJACENT and not (is_participle and verb.endswith(("ed", "due"))):
                return []
            if pattern in (_MANNER, _OURS) and verb == "using" and not self._is_plain_use(clause):
                continue
            if pattern is _SHARED and _DOUBT.search(before) and not verb.endswith(("s", "ed")):
                return []  # "might adopt X and use Y"
            if has_be and not is_participle and " " not in found[0].strip():  # "was used every day"
                return []
            if verb == "due" and pattern is _ADJACENT and clause.start() > 0:  # it explains more than the last words
                return []
            named = self._meant(clause["subject"], cue)
            return named and self._completed(named, before[clause.end("subject") :], cue, is_subject=True)[0]
        return []

    def _is_plain_use(self, clause: re.Match[str]) -> bool:
        """In "S3 is read using boto3", S3 uses nothing."""
        if _DOUBT.search(clause.string):
            return False
        if clause["subject"].startswith(("we ", "this ")):
            return True
        is_active = not re.search(rf"(?<!\S){_BE}", clause[0]) and not re.match(r"\w+ed ", clause[0])
        return is_active and clause.start() == 0 and all(each.is_concrete for each in self._named(clause["subject"]))

    def _cause_in(self, clause: str, cue: Cue) -> list[Phrase]:
        """In "X expired, causing Y" the subject stands for its clause, if that is a simple one."""
        topic = _TOPIC.match(clause)
        if not topic or _SUBORDINATE.search(clause, topic.end()) or _DOUBT.search(clause):
            return []
        named = self._completed(self._named(topic["subject"]), clause[topic.end() :], cue)[0]
        return [each for each in named if each.kind is not Kind.PERSON]

    def _meant(self, subject: str, cue: Cue) -> list[Phrase]:
        record, speaker = self.voices
        if subject == "i ":
            return [speaker] if speaker else []
        if subject == "it ":
            topic = _TOPIC.match(self.shape)
            return [each for each in self._named(topic["subject"] if topic else "") if each.is_concrete]
        if subject == "we ":
            return [record] if record and cue.relation in (USES, DEPENDS_ON) else []
        named = self._named(subject)
        return [record] if record and subject.startswith("this ") and named[0].name.lower() in _SELF else named

    def _named(self, text: str) -> list[Phrase]:
        named = []
        for owner, number in re.findall(r"(?:#(\d+) 's )?#(\d+) (?!'s )", text):
            phrase = self.phrases[int(number)]
            if owner and not phrase.is_specific and self.phrases[int(owner)].is_name:  # "Kafka's logs"
                phrase = Phrase(f"{self.phrases[int(owner)].name} {phrase.name}", phrase.kind)
            named.append(phrase)
        return named
