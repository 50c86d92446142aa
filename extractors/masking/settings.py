"""Finds the value that a secret's name is given by an assignment, a call, an option, a record or a sentence.

Each rule takes a mention and returns the spans to mask, or None if the text there has another form.
"""

import re
from collections.abc import Iterator

from extractors.masking import names
from extractors.masking.commands import ARGUMENT, NEXT_ARGUMENT
from extractors.masking.mentions import LOOK_AROUND, Mention, unclosed
from extractors.masking.records import is_label, value_field
from extractors.masking.values import (
    MAX_HARMLESS,
    Span,
    Style,
    is_secret,
    looks_generated,
    read_concatenation,
    secrets_among,
)

Found = list[Span] | None


def spans(mentions: list[Mention]) -> Iterator[Span]:
    masked_to = 0
    for mention in mentions:
        if mention.start < masked_to or _DOCUMENTS_TYPE.search(mention.before[-12:]):
            continue
        for rule in (_placeholder, _assignment, _call, _default, _record, _option, _element, _sentence):
            if (found := rule(mention)) is not None:
                # What is masked is not read again. A record may hold other names before its value.
                masked_to = found[-1][1] if found and rule is not _record else masked_to
                yield from found
                break


# Assignments

_DOCUMENTS_TYPE = re.compile(r":(?:var)?type \Z")  # Sphinx's `:type token: Token`
_CLOSE = r"(?:\\?[\"'`]|\*\*)?\]?"
_TYPE = r"\??:[ \t]*+[\w.&'|<>\[\] ]{1,60}?|[ \t]+string|\[\w{0,40}\]"
_OPERATOR = r"(?P<operator>[ \t]*+(?:=>|[:?+|]{0,2}=(?![=~])|:(?!:)(?:\*\*)?))"
ASSIGNMENT = re.compile(rf"{_CLOSE}{_OPERATOR}[ \t]*+(?:&\w+ +|!!\w+ +)?")  # with YAML's anchor or tag
TYPED_ASSIGNMENT = re.compile(rf"(?:{_TYPE})(?P<operator>[ \t]*+=)[ \t]*+")
_NEXT_LINE = re.compile(r"(?:\\?\n[ \t]+)?")
_WRAPPER = re.compile(r"(?:(?:new )?String(?:::from)?|\[\]byte|Some|(?:List|Set)\.of)?\(")
_SCHEME = re.compile(r"(?i:bearer|basic|token) +([^\s\"'`]++)")
_AFTER_STRING = re.compile(r"[\"'`]++(?: *[)+,;]|\n)")

_IN_WORD = r"[^\s,}]|[,}](?=[^\s,}])"  # a comma or brace at its end belongs to a mapping on one line
_OPENS_BLOCK = re.compile(r"[|>][-+\d]*(?:\s|$)|[\[{#]")
_WORD = re.compile(rf"(?>{_IN_WORD})++")
_WORDS_IN_BRACKETS = re.compile(rf"(?>{_IN_WORD}|[ \t]++(?=[^\s#}}]))++")
_REST_OF_LINE = re.compile(r"(?>\S|[ \t]++(?=[^\s#]))++")
_SHELL_WORD = re.compile(r"(?![\[{][\s\"'`\[\]{}])(?>\\\n|[^\s\"'`;&,]|[;&,](?![\w ]{0,40}=|[\s&\"'`]|$))++")
_REST_OF_ITEM = re.compile(r"[^\n]*[^\s\"']")
_REST_OF_FIELD = re.compile(r"[^\s;\"'`=]++(?> [^\s;\"'`=]++)++(?=;)")
_NUMBER = re.compile(r"\d{4,}+(?=[,;)]*+[ \t]*+$|[,;)]++\s|\)| +(?:#|//))", re.MULTILINE)
_NO_MORE_WORDS = re.compile(r"[ \t]*+(?:\([^()\n]{0,80}\)\.?[ \t]*+)?(?:$|[,}#|]|//|[-\u2013\u2014] )", re.MULTILINE)
# After `=`, any call is code. After `:`, a password such as `Summer(2024)` looks like one, so only a method call, a
# generic type or a Sphinx role counts.
_CALL = re.compile(r"[\w.]*+[(\[](?!\d{2})")
_PLAINLY_CODE = re.compile(
    r"\w+(?:(?:\.|::)\w+)+[(\[]|[a-zA-Z_]+(?:\(\)|[(\[][\"']|<.*>)|(?i:optional|union|list|dict|annotated)\[|:\w+:`"
)
_CONTINUATION = re.compile(r"[ \t]*+\n([ \t]++)(?![#-]|[^\s:=]*+[ \t]*+[:=](?:\s|$))([^\n]+)")
_IN_COMMENT = re.compile(r"#|//|^[ \t]*\*")
_IN_CONNECTION_STRING = re.compile(r"[;?&\"'](?:--)?\Z")


def _assignment(mention: Mention) -> Found:
    """The rule for `password = "x"`, `password: str = "x"`, `PASSWORD=x` or `password: x`."""
    typed = mention.followed_by(TYPED_ASSIGNMENT)
    if typed and (found := _literal(mention, typed.end())) is not None:
        return found
    assignment = mention.followed_by(ASSIGNMENT)
    return assignment and _value(mention, assignment)


def _value(mention: Mention, assignment: re.Match[str]) -> Found:
    text, at = mention.text, assignment.end()
    if _closes_string(mention, at):
        return []
    if (scheme := _SCHEME.match(text, at)) and ("auth" in mention.name.lower() or looks_generated(scheme[1])):
        return _if_secret(mention, scheme.span(1))
    if (found := _literal(mention, at)) is not None:
        return found
    is_tight = assignment["operator"] == "=" and assignment[0].endswith("=")
    if mention.style is Style.CODE and not _is_text_in_code(mention, is_tight=is_tight):
        return None
    if assignment[0] == ":" and mention.before.endswith("/"):
        return None  # a tag, as in `shop/auth:1.2`
    return _shell_word(mention, at) if is_tight else _unquoted(mention, assignment)


def _closes_string(mention: Mention, at: int) -> bool:
    """Whether a quote at this offset ends a string that the name is in, as in `input("Password: ")`."""
    if len(mention.before) >= LOOK_AROUND or not _AFTER_STRING.match(mention.text, at):
        return False
    return (mention.before + mention.text[mention.end : at]).count(mention.text[at]) % 2 == 1


def _literal(mention: Mention, at: int) -> Found:
    text = mention.text
    if wrapper := _WRAPPER.match(text, at):
        return _arguments(mention, wrapper.end()) or None
    next_line = _NEXT_LINE.match(text, at)
    if strings := read_concatenation(text, next_line.end() if next_line else at):
        if text.startswith(":", strings.end) and strings.spans[0][0] > at + 1:
            return None  # the first key of a block
        return _secret_strings(mention, strings.spans)
    number = _NUMBER.match(text, at)
    return number and _if_secret(mention, number.span())


def _is_text_in_code(mention: Mention, *, is_tight: bool) -> bool:
    """Whether the name is in a comment, a command or a connection string, where a value needs no quotes."""
    if is_tight and (mention.name.isupper() or _IN_CONNECTION_STRING.search(mention.before[-3:])):
        return True
    return bool(_IN_COMMENT.search(mention.before))


def _shell_word(mention: Mention, at: int) -> Found:
    text, lead = mention.text, mention.before.strip(" \t\"'")
    if not mention.name.isupper() and _CALL.match(text, at):
        return None
    if mention.style is Style.CONFIG and lead == "-" and "- " in mention.before:  # an item of Compose's `environment`
        word = _REST_OF_ITEM.match(text, at)
    else:
        word = (_REST_OF_FIELD.match(text, at) if lead.endswith(";") else None) or _SHELL_WORD.match(text, at)
    return word and _if_secret(mention, word.span())


def _unquoted(mention: Mention, assignment: re.Match[str]) -> Found:
    text, is_config = mention.text, mention.style is Style.CONFIG
    is_in_brackets = max(unclosed(mention.before, "{", "}"), unclosed(mention.before, "[", "]")) >= 0
    form = _WORD if not is_config else _WORDS_IN_BRACKETS if is_in_brackets else _REST_OF_LINE
    if _OPENS_BLOCK.match(text, assignment.end()) or not (value := form.match(text, assignment.end())):
        return None
    if len(value[0]) <= MAX_HARMLESS:
        is_call = "=" in assignment["operator"] and _CALL.match(value[0])
        if not is_config and (is_call or _PLAINLY_CODE.match(value[0])):
            return []
        if not (is_config or _NO_MORE_WORDS.match(text, value.end()) or looks_generated(value[0])):
            return None  # a sentence
    found = _if_secret(mention, value.span())
    while found and (line := _CONTINUATION.match(text, found[-1][1])):
        is_value = len(line[1]) > mention.column and (is_config or " " not in line[2].strip())
        if not (is_value or text[line.start() - 1] == "\\"):
            break
        found.append(line.span(2))
    return found


def _secret_strings(mention: Mention, strings: list[Span]) -> list[Span]:
    is_long = bool(strings) and strings[-1][1] - strings[0][0] > MAX_HARMLESS
    return strings if is_long else secrets_among(mention.text, strings, mention.secrecy, is_quoted=True)


def _if_secret(mention: Mention, span: Span) -> list[Span]:
    return secrets_among(mention.text, [span], mention.secrecy, is_quoted=False)


# Calls and defaults

_SPACE = re.compile(r"\s{0,80}")
_VARIABLE = re.compile(r"[\w.$]{1,80}")
_COMMA = re.compile(r"\s{0,80},\s{0,80}")
_PLACEHOLDER_DEFAULT = re.compile(r":[-=]?(?!\?)([^\s\"'{}]++)\}")
_FALLBACK = re.compile(r"(?:(?:[\"'][)\]])?[ \t]*(?:\|\||\?\?)|[\"'][)\]][ \t]*(?:or|\{|=))[ \t]*")
_OPENS_CALL = re.compile(r"\(\s*(?:[\"'][\w.:-]*)?\Z")
_SECOND_ARGUMENT = re.compile(r"(?:[\"']|(?<=[A-Z])),\s{0,80}(?:default\w*[ \t]*[=:][ \t]*)?")


def _call(mention: Mention) -> Found:
    """The rule for `setPassword("x")`."""
    if not mention.text.startswith("(", mention.end) or not names.takes_secret(mention.name):
        return None
    return _arguments(mention, mention.end + 1)


def _arguments(mention: Mention, at: int) -> list[Span]:
    """The secret strings among the leading arguments of a call or tuple. The user in `("ann", "x")` is kept."""
    text, arguments = mention.text, []
    gap = _SPACE.match(text, at)
    while gap:
        if strings := read_concatenation(text, gap.end()):
            arguments.append(strings.spans)
            gap = _COMMA.match(text, strings.end)
        elif variable := _VARIABLE.match(text, gap.end()):
            arguments.append([])
            gap = _COMMA.match(text, variable.end())
        else:
            break
    has_empty_password = any(start == end for found in arguments[1:2] for start, end in found)
    if len(arguments) > 1 and names.is_login(mention.name) and not has_empty_password:
        del arguments[0]
    return _secret_strings(mention, [span for found in arguments for span in found])


def _placeholder(mention: Mention) -> Found:
    """The rule for `${PASSWORD:-x}`."""
    default = mention.followed_by(_PLACEHOLDER_DEFAULT) if mention.before.endswith("${") else None
    return default and _if_secret(mention, default.span(1))


def _default(mention: Mention) -> Found:
    """The rule for `env.PASSWORD || "x"` or `getenv("PASSWORD", "x")`."""
    gap = mention.followed_by(_FALLBACK)
    if not gap and (gap := mention.followed_by(_SECOND_ARGUMENT)):
        lead = mention.text[max(mention.start - 100, 0) : mention.start]
        gap = gap if _OPENS_CALL.search(lead) else None
    return gap and _literal(mention, gap.end())


# Records, options, elements and sentences

_TAKES_ARGUMENT = re.compile(r"(?:(?<![\w-])--?|\b(?:ENV|setenv|setx) +)\Z")
_OPTION_VALUE = re.compile(NEXT_ARGUMENT + ARGUMENT)
_GRAMMAR = names.word_set("a an and are argument as can flag for if in instead is of option or the to when will with")
_ELEMENT = re.compile(
    r"(?:[\"']?>|</(?:name|key)>\s{0,80}<(?:value|string)>)(?:<!\[CDATA\[)?([^<>]{1,5000}+)(?:\]\]>)?</"
)
_QUOTE_FOLLOWS = re.compile(r"(?: is:?)? (?<=[A-Zdesy:] )(?=[\"'`\u201c])")
_IS_WORD = re.compile(r" is:? (?=\S{0,80}\d)([^\s,;]++)")
_MEASURE = re.compile(
    r"\d[\d,.+\u2013-]*[ -]?(?:(?:to|or|and) |(?:char|letter|digit|byte|bit|second|minute|hour|day)\w*\b)"
    r"|(?i:base|sha|utf|aes|rsa|md)-?\d"
)


def _record(mention: Mention) -> Found:
    """The rule for `{name: PASSWORD, value: x}`, in any order, on one line or on several."""
    field = value_field(mention)
    return field and _assignment(field)


def _option(mention: Mention) -> Found:
    """The rule for `--password x` or `ENV PASSWORD x`."""
    is_option = _TAKES_ARGUMENT.search(mention.before[-10:]) or mention.name in ("requirepass", "masterauth")
    value = mention.followed_by(_OPTION_VALUE) if is_option else None
    if not value or not (names.ends_in_secret(mention.name) or mention.name.isupper()):
        return None
    return [] if value["argument"] in _GRAMMAR else _if_secret(mention, value.span("argument"))


def _element(mention: Mention) -> Found:
    """The rule for `<password>x</password>` or `<entry name="password">x</entry>`."""
    element = mention.followed_by(_ELEMENT)
    if not element:
        return None
    is_attribute = element[0][0] in "\"'"
    if is_attribute and (" " in element[1].strip() or not is_label(mention)):
        return None  # a link's text, or the sentence after C#'s `<param name="token">`
    return _if_secret(mention, element.span(1))


def _sentence(mention: Mention) -> Found:
    """The rule for SQL's `PASSWORD 'x'`, or "the password is hunter2"."""
    text = mention.text
    if mention.name.lower() != "pass" and (quote := mention.followed_by(_QUOTE_FOLLOWS)):
        return [] if _closes_string(mention, quote.end()) else _literal(mention, quote.end())
    word = mention.followed_by(_IS_WORD)
    if not word or _MEASURE.match(text, word.start(1)) or not is_secret(word[1], mention.secrecy, is_quoted=False):
        return None
    return [word.span(1)]
