"""Rewrites valid Kotlin that the grammar cannot parse into code that it can. Every byte keeps its offset and line.

The walker reads names from the original text, so a changed letter is never seen.
"""

import re
from collections.abc import Callable

_PLAIN = r'"(?:[^"\\\n$]|\\.|\$\{[^{}\n]*+\}|\$)*+"'
_TEXT = re.compile(rf'//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""+|\Z)|{_PLAIN}|\'(?:\\.|[^\'\\\n])++\'|`[^`\n]*+`', re.S)
_GROUP = r"\((?:[^()]|\([^()]*+\))*+\)"
_MODIFIER = rf"(?:private|internal|protected|public|actual|@[\w.]++(?:{_GROUP})?)"
_TYPE_PARAMETERS = r"(?:<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>)?"
_SOFT_KEYWORDS = (
    "inline|final|open|data|inner|value|sealed|operator|infix|external|const|override|abstract|annotation|expect|actual"
    "|public|private|internal|protected|suspend|tailrec|lateinit|vararg|enum|dynamic|companion|constructor|init|where|by"
)
_NOT_NEWLINE = re.compile(r"[^\r\n]")


def _blank(text: str) -> str:
    return _NOT_NEWLINE.sub(" ", text)


def _hoist(gap: str, token: str) -> str:
    """Moves a token that starts a line to the end of the line before, so that the statement seems to go on."""
    return token + _blank(gap)


# Each pattern's first group is replaced.
_RULES: list[tuple[str, Callable[[str], str]]] = [
    # A primary constructor on a line of its own loses its keywords.
    (
        rf"\bclass\s++\w++{_TYPE_PARAMETERS}((?=[^(]*?\n)\s++(?:{_MODIFIER}\s++)*+constructor\s*+\()",
        lambda text: _hoist(text[:-1], "("),
    ),
    (
        r"(\n\s*+as\??)(?=\s)",
        lambda text: (
            _hoist(text[: text.index("a")], "") + text[text.index("a") :].replace("as?", "?: ").replace("as", "?:")
        ),
    ),
    (r"\.\.(<)", _blank),
    (r"(,)\s*+(?=->|>)", _blank),
    (r"\b0[bB](0)(?=[01_])", lambda _: "1"),
    (r"(\$++)(?=\")", _blank),
    (r"[\w>](<[*\w, ?]++>)(?=::)", _blank),
    (rf"(?m)^[ \t]*+(context{_GROUP})(?=\s++(?:@|\w))", _blank),
    (r"(?m)^[ \t]*+!?is [\w.<>*, ?]+? (if)\b(?=[^\n]*->)", lambda _: ", "),
    (r"\n[ \t]*+(!?in)(?= [^\n]*->)", lambda text: " " * len(text)),
    (rf"(?<![\w.@])({_SOFT_KEYWORDS})(?=\s*+(?:[-+]?=|\??\.|[,)]|&&|\|\|))", lambda text: text[:-1] + "_"),
    (r"[\w)>?]( )(?=\})", lambda _: ";"),
]
_COMPILED = [(re.compile(pattern), replace) for pattern, replace in _RULES]


def _masked(found: re.Match[str]) -> str:
    """A comment becomes spaces, and a string keeps only its quotes, so that no rule looks inside either."""
    text = found[0]
    return _blank(text) if text[0] == "/" else text[0] + _NOT_NEWLINE.sub("x", text[1:-1]) + text[-1]


def respell(text: str) -> str:
    code, letters = _TEXT.sub(_masked, text), list(text)
    for pattern, replace in _COMPILED:
        for found in pattern.finditer(code):
            start, end = found.span(1)
            if text[start:end].isascii():
                letters[start:end] = replace(code[start:end])
    return "".join(letters)
