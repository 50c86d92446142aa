"""Finds the noun phrases of a sentence, and its *shape*: the sentence with a number in place of each phrase.

"The billing service no longer uses Redis" has the shape `the #0 no longer uses #1 `.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pipeline.entities import words
from pipeline.entities.sentences import Sentence
from pipeline.entities.words import Kind

LONGEST_NAME = 6  # words

_TOKEN = re.compile(
    r"`[^`]+`|https?://\S*[^\s.,)]|(?i:ADR)[- #]{0,2}\d{1,4}\b|\b0\d{3}\b|e\.g\.|i\.e\."
    r"|\w+n['\u2019]t\b|['\u2019](?:s|re|ll|ve|d|m)\b"
    r"|(?<![\w.])[@./]?\w+(?:(?:[-./@]|::)\w+)*(?:\+\+|#|\(\))?|\S"
)
_RECORD = re.compile(r"(?:(?:\w+-)?ADR\W*(?:[a-z]+-)?|(?=0\d{3}$))(\d{1,4})(?:-[\w.-]+)?", re.IGNORECASE)
_SPELT_AS_NAME = re.compile(r"^[`@]|^0\d{3}\b|^.+[A-Z]|[A-Za-z]\d|\w_\w|\w\w\.[a-z]{2}|/\w+\.\w|\w-\w+-\w+$|[+#)]$")
_FILE = re.compile(
    r"[\w./-]+\.(?:py|go|rs|rb|java|cs|tsx?|jsx?|md|rst|txt|jsonl?|ya?ml|toml|sql|sh|tf|proto|xml|ini|cfg|css|html)"
)
_SPELT_AS_CODE = re.compile(r"^`|[a-z\d][A-Z]|\w_\w|\w\w(?:[./]|::)\w|\(\)$")
_TICKET = re.compile(r"[A-Z]{2,10}-\d{2,}")
# A lone word without an article is a name in lower case, as in "uses traefik", unless it looks like this.
_COMMON_NOUN = re.compile(r"^[a-z]{,5}$|(?:s|ing|ion|ity|ment|[ae]nce|ure|age|ship|al|ive|ble|[ae]nt|[^aeiou]y|ware)$")
_NAMING = ("PER", "ORG", "MISC")  # LOC is left out: places are not entities
_ANY_SYSTEM = frozenset({"system", "service", "app", "application", "module", "flow", "store", "cluster"})
_OBJECT_STARTS = frozenset({"the", "a", "an", "its", "our", "their", "them", "it", "us"})
_BEFORE_MODIFIERS = words.PREPOSITIONS | {"to", "by", "use", "uses", "using", "requires", "caused", "causing"}
_BEFORE_VERBS = words.MODALS | {"we", "i", "they", "you", "please", "it", "which", "who"}


class Tag(NamedTuple):
    start: int  # of a word
    label: str  # PER, ORG, LOC or MISC


@dataclass(frozen=True)
class Phrase:
    name: str
    kind: Kind | None  # if the phrase itself shows it
    is_name: bool = False  # it is an entity in any sentence
    is_specific: bool = True  # it is an entity when it takes part in a relation
    is_concrete: bool = True  # it has a name in it or a clear kind, unlike "careful planning"
    record: int | None = None  # the number of the decision record that it means
    identity: str | None = None  # what distinguishes it from namesakes: a record's path, a file's node


class Parse(NamedTuple):
    shape: str
    phrases: list[Phrase]


class _Token(NamedTuple):
    text: str
    word: str  # in lower case
    label: str | None
    is_name: bool


def name_key(name: str) -> str:
    """A key that is equal for `session-token-system`, `SessionTokenSystem` and "Session token systems"."""
    name = words.TOOLS.get(name.casefold(), name)
    if _FILE.fullmatch(name) and name.casefold() not in words.TOOLS:
        return name
    return re.sub(r"[^\w+#]|_", "", _singular(name).casefold())


def _singular(word: str) -> str:
    return re.sub(r"(?<=\w\w[^\Wisu])s$", "", word)


def needs_model(sentence: Sentence) -> bool:
    """Whether the sentence has an unknown capitalised word. Only then can the model add anything to the rules."""
    capitals = (word.lower() for word in _TOKEN.findall(sentence.text) if word[0].isupper() and not word.isupper())
    known = (words.GRAMMAR, words.VERBS, words.NOUN_OR_VERB, words.TOOLS, words.VAGUE, words.HEADS)
    return any(all(word not in listed for listed in known) for word in capitals)


def code_names(sentence: Sentence) -> Iterator[str]:
    """What is spelt as code: anything in backticks, and `CartService`, `total_price`, `Cart.add` or `add()` without."""
    for text in _TOKEN.findall(sentence.text):
        if _SPELT_AS_CODE.search(text) and text.lower() not in words.TOOLS and len(text) > 2:
            yield text.strip("`").partition("(")[0].removeprefix("./")


def parse(sentence: Sentence, tags: Sequence[Tag], known: Mapping[str, Kind]) -> Parse:
    """`known` has the kinds of the lake's own names, by `name_key`."""
    tokens = list(_tokens(sentence, dict(tags), known))
    padded = [_Token("", "", None, False), *tokens, _Token("", "", None, False)]
    nominal = map(_is_nominal, padded, tokens, padded[2:])
    shape, phrases = list[str](), list[Phrase]()
    for is_nominal, pairs in groupby(zip(nominal, tokens, strict=True), key=lambda pair: pair[0]):
        run = [token for _, token in pairs]
        if is_nominal:
            phrases.append(_phrase(run, known, is_bare=not shape or shape[-1] not in words.DETERMINERS))
            shape.append(f"#{len(phrases) - 1}")
        else:
            shape += ["&" if token.word == "#" else token.word for token in run]
    return Parse("".join(f"{word} " for word in shape), phrases)


def _tokens(sentence: Sentence, labels: dict[int, str], known: Mapping[str, Kind]) -> Iterator[_Token]:
    opens, linked = True, None
    for found in _TOKEN.finditer(sentence.text):
        text = found[0]
        if link := next((link for link in sentence.links if link[0] <= found.start() < link[1]), None):
            if link == linked:
                continue
            text, linked = f"ADR {link[2]}", link
        word, label = text.lower().replace("\u2019", "'"), labels.get(found.start())
        if "://" in text and text[0] != "`":
            yield _Token(text, "<url>", None, False)
            continue
        is_plain = word in words.GRAMMAR or word in words.VERBS or word.endswith("n't")
        if text[0].isupper() and is_plain:
            is_name = label == "PER" or (not opens and text != "I" and word in words.VERBS and text.istitle())
        elif text[0].isupper():
            is_name = not (opens or sentence.is_heading) or bool(label) or name_key(text) in known
        else:
            is_name = False
        is_name |= not is_plain and len(text) > 1 and (word in words.TOOLS or bool(_SPELT_AS_NAME.search(text)))
        yield _Token(text, word, label, is_name)
        opens = text in ":-\u2013\u2014|" or (opens and not text[-1].isalnum() and len(text) == 1)


def _is_nominal(before: _Token, token: _Token, after: _Token) -> bool:
    """Whether a word belongs to a noun phrase, judged by its neighbours."""
    word = token.word
    if token.is_name:
        return True
    if not word[0].isalnum() or word.endswith("n't") or word in words.GRAMMAR:
        return False
    if word[0].isdigit():
        return (
            before.text[:1].isupper() and before.word not in words.GRAMMAR and word.replace(".", "").isdigit()
        ) or after.word in ("error", "errors")
    follows_determiner = before.word in words.DETERMINERS - {"this", "that"}
    if word in words.VERBS or before.word in _BEFORE_VERBS or (word, after.word) == ("migration", "from"):
        return False
    if word.endswith(("ed", "ly")) and word not in words.NOT_INFLECTED:
        is_modifier = before.word in _BEFORE_MODIFIERS and after.word[:1].isalpha() and after.word not in words.GRAMMAR
        return word.endswith("ed") and (follows_determiner or is_modifier or "-" in word)
    if word in words.NOUN_OR_VERB and before.word in ("", "to", ":", "and", "]"):
        return False
    if word.endswith("ing") and after.word in ("as", "to") and not follows_determiner and before.word.isalpha():
        return before.word in words.GRAMMAR or before.word in words.VERBS
    if follows_determiner or _singular(word) in words.HEADS:
        return True
    if word.endswith("ing") and before.word in ("for", "by", "of", "after", ",") and after.word not in words.GRAMMAR:
        return _singular(after.word) in words.HEADS
    takes_object = after.word in _OBJECT_STARTS or (after.is_name and word.endswith(("s", "ing")))
    modifies = after.word[:1].isalpha() and after.word not in words.GRAMMAR
    if before.is_name and word.endswith("ing"):
        return modifies and not takes_object and not after.word.endswith("s")
    is_third_person = (
        _singular(word) != word and after.word not in words.VERBS and not after.word.endswith(("ed", "ing"))
    )
    return not takes_object and not (modifies and is_third_person)  # a plural seldom modifies a noun


def _phrase(run: list[_Token], known: Mapping[str, Kind], is_bare: bool) -> Phrase:
    for token in run:
        record = _RECORD.fullmatch(token.text)
        if record and not (token.text.isdigit() and len(run) > 2):  # "1 May 2021 0400" is a time
            return Phrase(f"ADR {int(record[1])}", Kind.DECISION, token.text[0] != "0", record=int(record[1]))
    while len(run) > 1 and run[0].word in words.EMPTY_MODIFIERS and not run[0].is_name:
        run = run[1:]
    if len(files := [token for token in run if _FILE.fullmatch(token.text.strip("`"))]) == 1:
        run = files if files[0].word not in words.TOOLS else run
    is_title = not any(token.text[0].islower() for token in run)
    name = " ".join(
        token.text.strip("`").removesuffix("()") if token.is_name or is_title else token.word for token in run
    )
    head = _singular(re.split(r"[-_ ](?!pattern)", name)[-1].lower())
    kind = _kind(name, head, run, known)
    has_name = any(token.is_name for token in run)
    is_compound = len(run) > 1 or "-" in name
    is_specific = len(run) <= LONGEST_NAME and len(name) <= 100 and len(name_key(name)) > 1
    has_name |= kind is not None and name_key(name) in known
    is_telling = is_compound or kind is Kind.SYSTEM or (is_bare and not kind and not _COMMON_NOUN.search(name))
    is_vague = (head in words.VAGUE and len(run) == 1) or name.removesuffix("s") in _ANY_SYSTEM
    is_specific &= has_name or (is_telling and not is_vague)
    if kind and head in words.HEADS:
        is_name = is_compound and (has_name or len(run) > 2 or kind is not Kind.CONCEPT)
    else:
        is_name = all(token.is_name for token in run) and (bool(kind) or all(token.label in _NAMING for token in run))
    return Phrase(name, kind, is_specific and is_name, is_specific, has_name or bool(kind))


def _kind(name: str, head: str, run: list[_Token], known: Mapping[str, Kind]) -> Kind | None:
    if name.casefold() in words.TOOLS:
        return Kind.TOOL
    if _FILE.fullmatch(name):
        return Kind.FILE
    if (kind := known.get(name_key(name))) and not (kind is Kind.PERSON and name.isalpha() and name.islower()):
        return kind
    if run[0].text[0] == "@" and len(run) == 1:
        return Kind.PERSON
    if _TICKET.fullmatch(name):
        return Kind.TASK
    if head in words.HEADS:
        return words.HEADS[head]
    return Kind.PERSON if all(token.label == "PER" and token.text[0].isupper() for token in run) else None
