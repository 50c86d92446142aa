"""Reads the types in JSDoc's `@param`, `@returns` and `@type` tags."""

import re

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.typescript.annotations import PRIMITIVES
from extractors.languages.typescript.walker import TypeScriptWalker

_TAG = re.compile(r"@(param|returns?|type)\s+\{([^{}\n]{1,200})\}[ \t]*\[?([\w$.]*)")
_NAMED = re.compile(r"(?:import\(['\"]([^'\"]+)['\"]\)\.)?([\w$.]+?)(?:\.?<(.*)>)?")
_VAGUE = frozenset({"Object", "object", "Function", "function", "any", "unknown", "Mixed"})
_STUBBED = frozenset({"Array", "Map", "Set", "Promise", "Record", "Iterable", "String"})
RESULT = "@"  # the key of `@returns` and `@type`


def documented_types(walker: TypeScriptWalker, doc: str) -> dict[str, int]:
    """The documented types by parameter name. TypeScript ignores these tags, so they count only in JavaScript."""
    tags = _TAG.findall(doc) if walker.is_javascript and "@" in doc else []
    return {name if tag == "param" else RESULT: _parse_type(walker, text) for tag, text, name in tags}


def _parse_type(walker: TypeScriptWalker, text: str) -> int:
    text = text.strip(" ?!=")
    if len(alternatives := _split(text, "|")) > 1:
        return walker.union(_parse_type(walker, one) for one in alternatives)
    if text.endswith("[]"):
        return walker.add(ex.Sequence("Array", (_parse_type(walker, text[:-2]),)))
    if text in PRIMITIVES or text == "null":
        return walker.literal(PRIMITIVES.get(text, text))
    match = _NAMED.fullmatch(text)
    if match is None or text in _VAGUE or text.startswith("."):
        return UNKNOWN
    specifier, name, arguments = match.groups()
    if not specifier and name not in _STUBBED and name.partition(".")[0].encode() not in walker.words_in_code:
        return UNKNOWN
    named = walker.member(walker.add(ex.Module(specifier)), name, Space.TYPE) if specifier else walker.dotted(name)
    return walker.instance(named, [_parse_type(walker, one) for one in _split(arguments, ",")] if arguments else ())


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<(") - (character in ">)")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts
