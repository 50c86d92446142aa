"""The relations, and the words that state each, such as "depends on" and "owned by"."""

import re
from typing import NamedTuple

OWNS, DEPENDS_ON, USES = "owns", "depends_on", "uses"
WORKED_ON, CAUSED, SUPERSEDES = "worked_on", "caused", "supersedes"


class Cue(NamedTuple):
    relation: str
    active: str  # the subject is the source
    passive: str  # the subject is the target
    of_people: bool = False  # it holds only if the source is a person or team


_CUES = (
    Cue(
        USES,
        "uses?|used|using|(?:makes?|made) use of|leverag(?:es?|ed|ing)|utili[sz](?:es?|ed|ing)|adopt(?:s|ed)?"
        "|(?:runs?|running) on|(?:built|written|implemented) (?:with|in)|(?:powered|backed) by|hosted (?:on|in)"
        "|(?:built|written|implemented|deployed|managed|configured|provisioned|encrypted|secured|defined) using"
        "|chose|(?<=have )(?:chosen|selected)|(?:decided|settled|standardi[sz]ed?) on|opted for",
        "(?:used|leveraged|utili[sz]ed|adopted) by",
    ),
    Cue(
        DEPENDS_ON,
        r"(?:depends?|depended|dependent|rel(?:y|ies|ied|ying|iant)) (?:\w+ly )?(?:on|upon)|depends_on|requires?"
        "|required|needs?|(?:builds|built) (?:on #\\d+ of|on|upon)",
        "(?:required|needed|(?:depended|relied) (?:on|upon)) by",
    ),
    Cue(OWNS, "owns?|owned|took over", "owned by|belongs? to"),
    Cue(
        OWNS,
        "maintains?|maintained|manages?|responsible for|leads",
        "(?:maintained|managed|operated|led) by",
        of_people=True,
    ),
    Cue(WORKED_ON, "(?:works?|worked|working) on|worked_on", "worked on by"),
    Cue(
        WORKED_ON,
        "wrote|written|built|fixed|implemented|implementing|reviewed|investigated|investigating|created|designed"
        "|refactored|rewrote|migrated|updated|upgraded|added|debugged|deployed|shipped|finished|authored|set up",
        "(?:written|built|fixed|implemented|reviewed|investigated|created|designed|developed|authored) by",
        of_people=True,
    ),
    Cue(
        CAUSED,
        "causes?|caused|causing|(?:leads?|led|leading) to|result(?:s|ed|ing)? in|triggered|broke|(?:took|brought) down",
        "(?:caused|triggered|broken) by|due to|result(?:s|ed)? from|traced (?:back )?to",
    ),
    Cue(
        SUPERSEDES,
        "super[sc]ed(?:es?|ed|ing)|replac(?:es?|ed|ing)|obsoletes",
        "(?:super[sc]eded|obsoleted) by|replaced (?:by|with)|(?:deprecated|dropped|retired|removed) in #\\d+ of",
    ),
)


PATTERNS = [
    (cue, is_passive, re.compile(rf"(?<!\S)(?:{pattern}) "))
    for cue in _CUES
    for is_passive, pattern in ((False, cue.active), (True, cue.passive))
]


def asked_about(question: str) -> tuple[str, bool, int] | None:
    """The first cue of a question: its relation, whether it is passive, and its offset."""
    text = re.sub(r"\W", " ", question.lower()) + " "
    cues = [(found, cue, is_passive) for cue, is_passive, pattern in PATTERNS if (found := pattern.search(text))]
    if not cues:
        return None
    found, cue, is_passive = min(cues, key=lambda each: (each[0].start(), -each[0].end()))
    return cue.relation, is_passive, found.start()
