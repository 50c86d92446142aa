"""Tells SQL from prose that starts with the same words, such as "Select a file from the list"."""

import re
from enum import IntEnum

HOLE = "__hole__"  # stands for a part of a string that is not known


class Shape(IntEnum):
    PROSE = 0
    FRAGMENT = 1  # could be a clause, such as `from users`
    STATEMENT = 2  # is a valid statement, but also plain words, such as `delete from cart`
    SQL = 3


_FLAGS = re.IGNORECASE | re.DOTALL
_CLAUSES = """where|join|inner|left|right|full|cross|natural|order\\s+by|group\\s+by|having|limit|offset|union|except
    |intersect|for\\s+(?:update|share)|returning|using|window|fetch|final|prewhere|with\\s*\\(|(?:use|force)\\s+index"""
_NAME = r"(?!(?:the|an?|this|that|your|my|our|its|these|those|here)\s+(?!where\b|set\b|join\b|values\b)\w)"
_NAME += r"""[\w$%{}#."`\[\]]++"""
_ALIAS = r"(?:\s+as)?(?:\s+[\w\"]++)??"
_THEN = rf"\s*+(?:$|[;),]|--|/\*|{HOLE}|[%{{]|\b(?:{''.join(_CLAUSES.split())})(?!\w))"
_SOURCE = rf"(?:only\s+)?(?:\(|{_NAME}(?:\(|{_ALIAS}{_THEN}))"
_LEAD = re.compile(rf"(?:\s++|[(;]|--[^\n]*+|/\*.*?\*/|{HOLE}|begin\b|explain(?:\s+analyze)?\b)*+", _FLAGS)
_STATEMENT = re.compile(
    rf"""select\b(?!\s+from\b)(?P<columns>.+?)\bfrom\s+{_SOURCE}
    |with\s+(?:recursive\s+)?{_NAME}\s*(?:\([^()]*\)\s*)?as\s*(?:(?:not\s+)?materialized\s*)?\(
    |(?:insert(?:\s+or\s+\w+|\s+ignore)?|replace|merge)\s+into\s+{_NAME}(?:\s+as)?(?:\s+\w+)??\s*
        (?:$|\(|{HOLE}|\b(?:values|select|set|default|with|using)\b)
    |update\s+(?:only\s+|ignore\s+|or\s+\w+\s+)?{_NAME}{_ALIAS}\s+(?:set\s*(?:$|[(%{{]|{HOLE}|\S+\s*=)|(?:\w+\s+)?join\b)
    |delete\s+(?:\w+\s+)?from\s+{_SOURCE}
    |truncate\s+(?:table\s+)?{_NAME}\s*(?:$|[;,]|\b(?:cascade|restart)\b)""",
    _FLAGS | re.VERBOSE,
)
_CLAUSE = re.compile(
    rf"""(?:(?:inner|left|right|full|cross|outer)\s+)*join\s+(?:fetch\s+)?{_NAME}{_ALIAS}\s+(?P<on>on\s+\(*\S+\s*=|using\s*\()
    |from\s+{_SOURCE}
    |[^\n]{{0,200}}?\(\s*select\b.+?\bfrom\s+{_SOURCE}""",
    _FLAGS | re.VERBOSE,
)
_SYNTAX = re.compile(r"[*=?]|\$\d|\w_\w|[a-z]\.[a-z]|\w\(|\bvalues\s*\(|\b(?:order|group)\s+by\b|\blimit\s+\d", _FLAGS)
_CAPITALS = re.compile(r"\b(?:FROM|JOIN|INTO|SET|TRUNCATE)\b")
_FILTERED = re.compile(r"\b(?:WHERE|JOIN|SELECT)\b")
_WORDS = re.compile(r"\s*(?!distinct\b|case\b|top\b|all\b|not\b|new\b)[a-z]+\s+(?!as\b)[a-z]+\s+[a-z]+\s", _FLAGS)
_SCANNED = 20_000  # characters in which a statement must show its shape


def shape_of(text: str) -> Shape:
    lead = _LEAD.match(text)
    text = text[lead.end() if lead else 0 :][:_SCANNED]
    is_shouted = bool(_CAPITALS.search(text))
    has_syntax = bool(_SYNTAX.search(text.replace(HOLE, " ")))
    if found := _STATEMENT.match(text):
        if not is_shouted and _WORDS.match(found["columns"] or ""):
            return Shape.PROSE
        is_sentence = text[0].isupper() and text[1].islower()
        is_sure = is_shouted or (has_syntax and (not is_sentence or "=" in text or "*" in text))
        return Shape.SQL if is_sure else Shape.STATEMENT
    if found := _CLAUSE.match(text):
        is_sure = bool(found["on"] or (is_shouted and _FILTERED.search(text)))
        return Shape.SQL if is_sure else Shape.FRAGMENT
    return Shape.PROSE
