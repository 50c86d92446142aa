"""Rewrites valid Kotlin that the grammar cannot parse into code that it can. Every byte keeps its offset and line.

The walker reads words from the original text, so it never sees a changed letter.
"""

import re
from collections.abc import Callable

_PLAIN = r'"(?>[^"\\\n$]|\\.|\$\{[^{}\n]*+\}|\$)*+"'
_TEXT = re.compile(rf'//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""+|\Z)|{_PLAIN}|\'(?>\\.|[^\'\\\n])++\'|`[^`\n]*+`', re.S)
_GROUP = r"\((?>[^()]|\([^()]{0,500}+\)){0,500}+\)"
_MODIFIER = rf"(?:private|internal|protected|public|actual|@[\w.]++(?:{_GROUP})?)"
_TYPE_PARAMETERS = r"(?:<(?>[^<>]|<(?>[^<>]|<[^<>]{0,99}+>){0,99}+>){0,200}+>)?"
_SOFT_KEYWORDS = (
    "inline|final|open|data|inner|value|sealed|operator|infix|external|const|override|abstract|annotation|expect|actual"
    "|public|private|internal|protected|tailrec|lateinit|vararg|enum|dynamic|companion"
)
_NOT_AN_OPERATOR = r"\n[ \t]*+(!i[sn](?=\w)|(?:in|is|as)(?=[\d_]))"  # as in `!isEmpty` and `in2`
# A line that starts so is a new statement, but the grammar joins it to the one before.
_NEW_STATEMENT = r"(?:[)}\]\"]|[.=] ?(?!if\b|when\b)\w++)[ \t\r]*+(?://[^\n]*+)?\n\s*?( )(?=\(|-\d[^\n]{0,200}->)"
_BEFORE_BRACE = rf"\b(by)\s++[\w.]++(?:{_GROUP})?\s*+\{{"
_LATE_CONSTRUCTOR = rf"\bclass\s++\w++{_TYPE_PARAMETERS}([ \t\r]*+\n\s*+(?>{_MODIFIER}\s++)*+constructor\s*+\()"
_MISREAD = re.compile(rf"{_NOT_AN_OPERATOR}|{_NEW_STATEMENT}|>::|{_LATE_CONSTRUCTOR}|(?!by lazy){_BEFORE_BRACE}")
_DOLLARS = re.compile(r'(?<![$"\w])\$\$++"[^"\n]++"')
_DECLARATION = re.compile(r"[()]|\b(?:val|var|class|object)\b")
_NOT_NEWLINE = re.compile(r"[^\r\n]")
_MAX_HEADER = 3000


def _blank(text: str) -> str:
    return _NOT_NEWLINE.sub(" ", text)


def _hoist_parenthesis(text: str) -> str:
    return "(" + _blank(text[:-1])


def _hoist_word(text: str) -> str:
    """Moves an indented word to the end of the line before, so that the statement is seen to go on."""
    word = text.lstrip()
    return f" {word}{text[: -len(word) - 1]}"


def _rename(word: str) -> str:
    return word[:-1] + "_"


# Each pattern's first group is replaced.
_RULES: list[tuple[str, Callable[[str], str]]] = [
    # Parts of a declaration or expression that start a line. A primary constructor loses its keywords.
    (_LATE_CONSTRUCTOR, _hoist_parenthesis),
    (r"(?<=\S)([ \t\r]*+\n\s*+(?<= )(?:as\??|where|by))(?=\s++[\w(])", _hoist_word),
    (r"\n[ \t]*+(!?in)(?= [^\n]{0,200}->)", _blank),
    (_NOT_AN_OPERATOR, _rename),
    (_NEW_STATEMENT, lambda _: ";"),
    # Syntax that the grammar lacks
    (r"\.\.(<)", _blank),
    (r"(,)\s*+(?=->|>|\)\s*+->)", _blank),
    (r"\b(0[bB])(?=[01])", lambda _: "11"),
    (r'(?<!\$)(\$++)(?=""")', _blank),
    (r"\w(<[*\w, ?]++>)(?=::)", _blank),
    (rf"(?m)^[ \t]*+(context{_GROUP})(?=\s++[@\w])", _blank),
    (r"(?m)^[ \t]*+!?is [\w.<>*, ?]{1,200}? (if)\b", lambda _: ", "),
    (r"\b(actual)(?= va[lr]\b)", lambda _: "inline"),
    (rf"(?<![\w.@])({_SOFT_KEYWORDS})\b(?=\s*+(?:[^\w@]|(?:as|is|in)\b))", _rename),  # used as a name
    (r"(?<![\w.@])(suspend|constructor|init|where|by)(?=\s*+(?:=|\??\.|[,)]))", _rename),
    (r"\b(suspend)(?= \{)", _rename),
    (r"\bby (this)(?=\s*+\{)", _rename),
    (r"(?:[\w)?}]|(?<!-)>)( )(?=\})", lambda _: ";"),  # a member on the line of its class's closing brace
]
_COMPILED = [(re.compile(pattern), replace) for pattern, replace in _RULES]


def _masked(found: re.Match[str]) -> str:
    """A comment becomes spaces, and a string keeps only its quotes, so that no rule looks inside either."""
    text = found[0]
    return _blank(text) if text[0] == "/" else text[0] + _NOT_NEWLINE.sub("x", text[1:-1]) + text[-1]


def _is_in_class_header(code: str, offset: int) -> bool:
    depth = 0
    for token in reversed(_DECLARATION.findall(code, max(0, offset - _MAX_HEADER), offset)):
        if token in "()":
            depth += 1 if token == ")" else -1
        elif depth <= 0:
            return token in ("class", "object")
    return False


def misread(text: str) -> bool:
    return _MISREAD.search(text) is not None


def respell(text: str) -> str:
    code, letters = _TEXT.sub(_masked, text), list(text)
    for pattern, replace in _COMPILED:
        for found in pattern.finditer(code):
            start, end = found.span(1)
            if text[start:end].isascii():
                letters[start:end] = replace(code[start:end])
    for found in _DOLLARS.finditer(text):  # in such a string, one dollar sign is plain text
        letters[found.start() : found.end()] = found[0].replace("$", " ")
    # In `class A : B by b { ... }`, the grammar takes the body for a lambda. So the delegate is listed as a base.
    for found in re.finditer(_BEFORE_BRACE, code):
        if _is_in_class_header(code, found.start()) and letters[found.start()] == "b":
            letters[found.start(1) : found.end(1)] = ", "
    return "".join(letters)
