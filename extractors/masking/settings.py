"""Finds the values that are given to a name such as `password`, `API_KEY` or `clientSecret`."""

import re
from collections.abc import Iterator

_HINT = re.compile(r"pass|pwd|secret|token|key|credential|auth|salt|identified by|curl|mysql")
_WORDS = (
    r"(?i:pass(?:word|wd|phrase|code)s?|pwd|secrets?|token|credentials?|authorization|requirepass)",
    r"(?i:(?:api|access|private|signing|encryption|master|license|account|client|app|auth|session|ssh)[ _.-]?key)",
    r"(?<![A-Za-z])(?i:salt|auth|pass(?=[\"']?[:=]\s*\S))",
    r"(?<=\w[_.-])(?i:pass)|(?<=[a-z])Pass|(?<=[A-Z]_)KEY",
)
# The word must end where a word of the name does: `tokenizer` and `AUTHOR` are no secrets.
_NAME = re.compile(rf"(?:{'|'.join(_WORDS)})(?![a-z])(?:(?<![A-Z])|(?![A-Z]))(?P<rest>[\w-]{{0,40}}+)")
# As in `secretName` or `TOKEN_URL`: something about the secret, and not the secret.
_ABOUT = re.compile(
    r"(?:name|url|uri|endpoint|file|path|dir|ref|type|kind|len|length|size|count|limit|ttl|timeout|lifetime|expiry"
    r"|expires(?:_?(?:in|at))?|header|field|label|prefix|pattern|regex|policy|provider|method|mode|model|class"
    r"|backends?|enabled|required|host|port|user|server|version|algorithm|message|error)$",
    re.IGNORECASE,
)

# Each pattern from here to `_COMMANDS` starts at the end of such a name.
_CLOSE = r"(?:\\?[\"'`]|\*\*)?\]?"
_TYPE = r"(?:\??:[ \t]*[\w.&'|<>\[\] ]{1,60}?|[ \t]+string)"
_ASSIGN = r"(?:=>|[:?+|]{0,2}=(?![=~])|:(?!:)(?:\*\*)?)"
_WRAPPER = r"(?:\(\s{0,80}|(?:Secret\w*(?:\.\w+)?|String::from|\[\]byte)\()"
_STRING = (
    r"(?:[a-zA-Z@$]{1,2}#?)?(?:(?P<triple>\"\"\"|''')(?P<long>(?>(?!(?P=triple))[\s\S]){0,10000}+)"
    r"|(?P<quote>\\?[\"'`\u201c])(?P<short>(?>(?!(?P=quote)|\u201d)(?:\\.|[^\n]))*+))"
)
_STRINGS = [
    re.compile(way + _STRING)
    for way in (
        rf"{_CLOSE}{_TYPE}?[ \t]*{_ASSIGN}\s{{0,80}}{_WRAPPER}?",
        r"(?:(?:[\"'][)\]])?[ \t]*(?:\|\||\?\?)|[\"'][)\]][ \t]*(?:or|\{))[ \t]*",  # a default
        r"[\"']\s{0,80},?\s{0,80}[\"']?(?i:value)[\"']?[ \t]*[=:][ \t]*",  # a list of names and values
        r"\"[ \t]*\{[^{}]{0,500}?\bdefault[ \t]*=[ \t]*",  # a Terraform variable
        r"(?: is)? (?<=[Ddes] )(?=[\"'`\u201c])",  # SQL's `PASSWORD 'x'`, or a sentence
    )
]
_SECOND_ARGUMENT = re.compile(r"[\"'],\s{0,80}(?:default\w*[ \t]*[=:][ \t]*)?" + _STRING)
_NUMBER = re.compile(rf"{_CLOSE}{_TYPE}?[ \t]*{_ASSIGN}[ \t]*(\d{{4,}})\b")
_PLACEHOLDER_DEFAULT = re.compile(r":[-=]?(?P<bare>[^\s\"'{}]++)\}")  # as in `${PASSWORD:-x}`
_WORDS_WITHOUT_QUOTES = [
    _PLACEHOLDER_DEFAULT,
    re.compile(r"=(?![=>])(?P<bare>[^\s\"'`;&]++)"),
    re.compile(r">(?P<bare>[^<>\n]{1,500}+)</"),
    re.compile(r" is:? (?=\S{0,80}\d)(?P<bare>[^\s,;]++)"),
]
_BEFORE_VALUE = rf"{_CLOSE}(?:[ \t]*{_ASSIGN}|\s{{1,80}}value:)[ \t]*(?:&\w+ +)?"
_IN_WORD = r"[^\s,}]|[,}](?=[^\s,}])"  # a comma or brace at its end belongs to a mapping on one line
_LONE_WORD = re.compile(rf"{_BEFORE_VALUE}(?P<bare>[^\s\"'`|>\[{{(](?>{_IN_WORD})*+)(?=[ \t]*(?:\n|\Z|[,}}#]))")
_REST_OF_LINE = re.compile(rf"{_BEFORE_VALUE}(?P<bare>[^\s\"'`|>\[{{#](?>{_IN_WORD}|[ \t]++(?=[^\s#}}]))*+)")

# These have a name of their own, and may stand inside a string of a program.
_COMMANDS = [
    re.compile(pattern)
    for pattern in (
        r"(?:--|ENV )[\w-]{0,40}?(?i:password|token|secret|api[_-]key|requirepass)[\"',]* +[\"']?(?!-)([^\s\"']++)",
        r"(?:PASSWORD|SECRET|TOKEN|_KEY)=(?!=)([^\s\"'`;&]++)",
        r"[;\"'](?i:password|pwd|accountkey|sharedaccesskey)=([^\s;\"']++)",
        r"(?i:authorization)[\"']?[ \t]*[:=,][ \t]*[\"']?(?i:bearer|basic|token) +([^\s\"'`]++)",
        r"(?i:identified by) '([^'\n]*+)",
        r"curl [^\n]{0,200}?(?<= )(?:-u|--user) *[\"']?[^\s:]{0,100}+:([^\s\"']++)",
        r"mysql\w{0,10} [^\n]{0,200}?(?<= )-p[\"']?([^\s\"']++)",
    )
]

_REFERENCE = re.compile(r"\$[A-Z_][A-Z0-9_]*|\$[({][\w.]+[)}]?|\$?\{\{.*|<.*>|\{\w*\}|%s|[*.\u2026]*")
_NO_SECRET = re.compile(
    r"(?i:true|false|yes|no|null|none|nil|str|string|bytes|int|bool|required|optional)[.,;)]*|\d{1,3}"
    r"|[\w.]+[(\[].*|(?:self|this|os|process|settings|config|var)\..*|!(?:Ref|Sub|GetAtt) .*"
)
_OPENS_CALL = re.compile(r"\(\s*[\"'][\w.:-]*\Z")
_IN_COMMENT = re.compile(r"(?:#|//|\n[ \t]*\*)[^\n]*\Z")
_LOOK_BACK = 120


def may_have_secret(text: str) -> bool:
    return bool(_HINT.search(text.lower()))


def secret_names(text: str) -> Iterator[re.Match[str]]:
    """Each match runs from the telling word to the name's end."""
    return (name for name in _NAME.finditer(text) if not _ABOUT.search(name["rest"]))


def spans(text: str, *, is_code: bool, is_config: bool) -> Iterator[tuple[int, int]]:
    """A reference to a secret that is kept elsewhere, such as `${DB_PASSWORD}`, stays."""
    unquoted = [*_WORDS_WITHOUT_QUOTES, _REST_OF_LINE if is_config else _LONE_WORD]
    masked_to = 0
    for name in secret_names(text):
        if name.start() < masked_to:
            continue
        before = text[max(name.start() - _LOOK_BACK, 0) : name.start()]
        strings = [*_STRINGS, _SECOND_ARGUMENT] if _OPENS_CALL.search(before) else _STRINGS
        words = [_PLACEHOLDER_DEFAULT] if is_code and not _IN_COMMENT.search(before) else unquoted
        if span := _value(text, name.end(), strings, words):
            masked_to = span[1]
            yield span
    for command in _COMMANDS:
        yield from (found.span(1) for found in command.finditer(text) if not _is_harmless(found[1]))


def _value(text: str, at: int, strings: list[re.Pattern[str]], words: list[re.Pattern[str]]) -> tuple[int, int] | None:
    for pattern in strings:
        if found := pattern.match(text, at):
            group = "long" if found["triple"] else "short"
            return None if _REFERENCE.fullmatch(found[group]) else found.span(group)
    for pattern in words:
        if found := pattern.match(text, at):
            return None if _is_harmless(found["bare"]) else found.span("bare")
    return number.span(1) if (number := _NUMBER.match(text, at)) else None


def _is_harmless(word: str) -> bool:
    return bool(_REFERENCE.fullmatch(word) or _NO_SECRET.fullmatch(word))
