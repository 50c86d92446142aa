"""A sentence's shape in; the relations that it asserts out.

A cue, such as "depends on", needs a subject before it and an object after it. Only words that keep a statement
true may stand between subject and cue, so "no longer uses", "might use" and "stopped using" find no subject.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.entities import words
from pipeline.entities.phrases import Parse, Phrase
from pipeline.entities.words import Kind

OWNS, DEPENDS_ON, USES = "owns", "depends_on", "uses"
WORKED_ON, CAUSED, SUPERSEDES = "worked_on", "caused", "supersedes"


class Claim(NamedTuple):
    source: Phrase
    relation: str
    target: Phrase


class Voices(NamedTuple):
    record: Phrase | None = None  # what "we" and "this decision" mean in a decision record
    speaker: Phrase | None = None  # whom "I" means


class _Cue(NamedTuple):
    relation: str
    active: str  # the subject is the source
    passive: str  # the subject is the target
    of_people: bool = False  # it holds only if the source is a person or team


_CUES = (
    _Cue(
        USES,
        "uses?|used|using|(?:makes?|made) use of|leverag(?:es?|ed|ing)|utili[sz](?:es?|ed|ing)|adopt(?:s|ed)?"
        "|(?:runs?|running) on|(?:built|written|implemented) (?:with|in|using)|(?:powered|backed) by",
        "(?:used|leveraged|utili[sz]ed|adopted) by",
    ),
    _Cue(
        DEPENDS_ON,
        r"(?:depends?|depended|dependent|rel(?:y|ies|ied|ying|iant)) (?:\w+ly )?(?:on|upon)|depends_on|requires?"
        "|required|needs?|(?:builds|built) (?:on #\\d+ of|on|upon)",
        "(?:required|needed|(?:depended|relied) (?:on|upon)) by",
    ),
    _Cue(OWNS, "owns?|owned|took over", "owned by|belongs? to"),
    _Cue(
        OWNS,
        "maintains?|maintained|manages?|responsible for|leads",
        "(?:maintained|managed|operated|led) by",
        of_people=True,
    ),
    _Cue(WORKED_ON, "(?:works?|worked|working) on|worked_on", "worked on by"),
    _Cue(
        WORKED_ON,
        "wrote|written|built|fixed|implemented|implementing|reviewed|investigated|investigating|created|designed"
        "|refactored|rewrote|migrated|updated|upgraded|added|debugged|deployed|shipped|finished|authored|set up",
        "(?:written|built|fixed|implemented|reviewed|investigated|created|designed|developed|authored) by",
        of_people=True,
    ),
    _Cue(
        CAUSED,
        "causes?|caused|causing|(?:leads?|led|leading) to|result(?:s|ed|ing)? in|triggered|broke|(?:took|brought) down",
        "(?:caused|triggered|broken) by|due to|result(?:s|ed)? from|traced (?:back )?to",
    ),
    _Cue(
        SUPERSEDES,
        "super[sc]ed(?:es?|ed|ing)|replac(?:es?|ed|ing)|obsoletes",
        "(?:super[sc]eded|obsoleted) by|replaced (?:by|with)|(?:deprecated|dropped|retired|removed) in #\\d+ of",
    ),
)


def _any(listed: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(listed)))}) "


_THING = rf"(?:{_any(words.DETERMINERS)}|#\d+ 's |[\"“'\u2018] )*#\d+ (?:[\"”'\u2019] )?(?!'s )"
_THINGS = rf"{_THING}(?:(?:, {_THING})*(?:, )?(?:and|&|\+|as well as) {_THING})?"
_QUALIFIERS = rf"(?:(?:(?:\w+(?:ed|ing) )?{_any(words.PREPOSITIONS)}|\w+ing ){_THING}){{0,2}}"
_ADVERB = rf"(?:{_any(words.ADVERBS)}|(?!previously|formerly|originally|potentially|possibly|probably|rarely)\w+ly )"
_BE = "(?:is|are|was|were|be|been|being|am|'s|'re|'m) "
_LINKING = (
    rf"(?P<linking>(?:{_ADVERB}|{_BE}|(?:will|shall|must|'ll|has|have|had|'ve|does|do|both|all|in part|only|started"
    r"|(?:going|decided|agreed|chose|chosen|continues?|needs?|has|have) to) )*)"
)
_OPENING = (
    rf"(?:^{_ADVERB}*|(?:[^\w\s#'\u2019\"“]|\b(?:and|but|so|that|because|since|as|while|although|when|where|then))"
    rf" {_ADVERB}*)"
)
_SUBJECT = rf"(?P<subject>{_THINGS}|we |i ){_QUALIFIERS}(?:, (?:which|who) [^,]*, )?"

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
_NO_SUBJECT = re.compile(rf"^(?:[^\w#]+ )?(?:#\d+ : )?(?:[\"'] )?(?:this )?{_LINKING}$")
_MINUTED = re.compile(rf"(?:\[ )?#0 [:\]-] (?:i )?{_LINKING}")  # "Ana: working on X"
_FRONTED = re.compile(rf"(?<!\S)(?P<objects>{_THING})(?:that|which) (?:{_THING}|we ){_LINKING}$")  # "X that Y uses"
_OBJECTS = re.compile(rf"{_ADVERB}*(?:: |only |shared |managed |distributed )?(?P<objects>{_THINGS})")
_WHOLE = re.compile(rf"of {_THING}")
_CHANGE = re.compile(
    rf"\b(?:(?:migrat(?:e|es|ed|ing|ion)|switch(?:es|ed|ing)?) (?:(?:of )?{_THING})?(?:away |over )?"
    rf"from (?P<old>{_THING})to"
    rf"|replac(?:e|es|ed|ing) (?P<replaced>{_THING})(?:with|by)) (?P<new>{_THING})"
)
_FIELD = re.compile(rf"^#0 : (?P<objects>{_THING}(?:(?:,|and|, and) {_THING})*)(?:\. )?$")
_FIELDS = {"owner": OWNS, "author": WORKED_ON, "decider": WORKED_ON}
_DOUBT = re.compile(
    r"(?<!\S)(?:if|unless|whether|not|never|no|nor|neither|\w+n't|cannot|can|could|may|might|should|would|'d|maybe"
    r"|perhaps|without|(?:consider|propos|suggest|want|plan|think|assum|suppos|hop|evaluat|explor|reject)\w*) "
)
_CLAUSE_BREAK = re.compile(r"(?<!\S)(?:[,;:]|but|because|so|and) ")
_ENDED = re.compile(r"(?:no (?:longer|more)|any ?more|until|or) ")
_PREDICATE = re.compile(rf"{_ADVERB}*(?:{_BE}|{_any(words.MODALS | (words.VERBS - {'using'}))}|has |have |\w+ed )")
_ASIDE = re.compile(r"\( ([^()]*)\) ")
_PATTERNS = [
    (cue, is_passive, re.compile(rf"(?<!\S)(?:{pattern}) "))
    for cue in _CUES
    for is_passive, pattern in ((False, cue.active), (True, cue.passive))
]
_SELF = frozenset({"adr", "decision", "record", "decision record", "proposal", "document"})


def claims(parse: Parse, voices: Voices) -> list[Claim]:
    if "? " in parse.shape:
        return []
    shapes = (_ASIDE.sub("", parse.shape), *_ASIDE.findall(parse.shape))
    found = (claim for shape in shapes for claim in _Reading(shape, parse.phrases, voices).claims())
    return [each for each in dict.fromkeys(found) if each.source.is_specific and each.target.is_specific]


def asked_about(question: str) -> tuple[str, bool, int] | None:
    """The first cue of a question: its relation, whether it is passive, and its offset."""
    text = re.sub(r"\W", " ", question.lower()) + " "
    cues = [(found, cue, is_passive) for cue, is_passive, pattern in _PATTERNS if (found := pattern.search(text))]
    if not cues:
        return None
    found, cue, is_passive = min(cues, key=lambda each: (each[0].start(), -each[0].end()))
    return cue.relation, is_passive, found.start()


class _Reading(NamedTuple):
    shape: str
    phrases: list[Phrase]
    voices: Voices

    def claims(self) -> Iterator[Claim]:
        for cue, is_passive, pattern in _PATTERNS:
            for found in pattern.finditer(self.shape):
                if (objects := self._objects(found)) and not self._is_doubtful(found.start()):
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

    def _objects(
        self,
        found: re.Match[str],
    ) -> list[Phrase]:
        listed = _OBJECTS.match(self.shape, found.end())
        if not listed and (fronted := _FRONTED.search(self.shape[: found.start()])):
            return [] if self.shape.startswith("to ", found.end()) else self._named(fronted["objects"])
        if not listed or _ENDED.match(self.shape, listed.end()):
            return []
        rest, named = self.shape[listed.end() :], self._named(listed["objects"])
        if named[-1].name.endswith(("instance", "version", "copy")) and (whole := _WHOLE.match(rest)):
            named, rest = self._named(whole[0]), rest[whole.end() :]
        if found[0].startswith("caus") and rest.startswith("to "):  # "caused the proxy to crash" is no proxy's cause
            return []
        if found[0].startswith(("need", "requir")) and not found[0].endswith(" by "):
            named = [] if rest.startswith("to be ") else [each for each in named if each.is_concrete]
        if found[0].startswith("replac") and rest.startswith(("with ", "by ")):
            return []
        starts_clause = len(named) > 1 and _PREDICATE.match(rest)  # "A uses B and C uses D"
        return named[:-1] if starts_clause else named

    def _subjects(self, found: re.Match[str], cue: _Cue, is_passive: bool) -> list[Phrase]:
        before, verb = self.shape[: found.start()], found[0].split()[0]
        if self.voices.record and cue.relation == SUPERSEDES and _NO_SUBJECT.match(before):
            is_status = any(each.record is not None for each in self._objects(found))
            return [self.voices.record] if is_status else []
        if _MINUTED.fullmatch(before) and self.phrases[0].kind is Kind.PERSON and not is_passive:
            return self.phrases[:1]
        is_participle = is_passive or verb.endswith("ing") or found[0].endswith(" by ")
        manner = [_MANNER] if verb in ("using", "replacing", "superseding") else []
        for pattern in (_RELATIVE, _SHARED, _DIRECT, *manner, _ADJACENT):
            if not (clause := pattern.search(before)):
                continue
            has_be = re.search(rf"(?<!\S){_BE}", clause["linking"])
            if pattern is _ADJACENT and not (is_participle and verb.endswith("ed")):
                return []
            if pattern is _MANNER and verb == "using" and not clause["subject"].startswith(("we ", "this ")):
                return []  # in "S3 is read using boto3", S3 uses nothing
            if pattern is _SHARED and _DOUBT.search(before) and not verb.endswith(("s", "ed")):
                return []  # "might adopt X and use Y"
            if has_be and not is_participle and " " not in found[0].strip():  # "was used every day"
                return []
            if verb == "due" and not has_be:
                return []
            return self._meant(clause["subject"], cue)
        return []

    def _meant(self, subject: str, cue: _Cue) -> list[Phrase]:
        record, speaker = self.voices
        if subject == "i ":
            return [speaker] if speaker else []
        if subject == "we ":
            return [record] if record and cue.relation in (USES, DEPENDS_ON) else []
        named = self._named(subject)
        return [record] if record and subject.startswith("this ") and named[0].name.lower() in _SELF else named

    def _named(self, text: str) -> list[Phrase]:
        return [self.phrases[int(number)] for number in re.findall(r"#(\d+) (?!'s )", text)]
