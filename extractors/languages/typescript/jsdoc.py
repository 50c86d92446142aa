"""A JSDoc comment in; the types of its `@param`, `@returns` and `@type` tags out, as expressions."""

import re
from functools import cached_property

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.typescript.annotations import PRIMITIVES
from extractors.languages.typescript.expressions import ExpressionWriter

_TAG = re.compile(r"@(param|returns?|type)\s+\{([^{}\n]{1,200})\}[ \t]*\[?([\w$.]*)")
_NAMED = re.compile(r"(?:import\(['\"]([^'\"]+)['\"]\)\.)?([\w$.]+?)(?:\.?<(.*)>)?")
_VAGUE = frozenset({"Object", "object", "Function", "function", "any", "unknown", "Mixed"})
_STUBBED = frozenset({"Array", "Map", "Set", "Promise", "Record", "Iterable", "String"})
_COMMENT_OR_WORD = re.compile(rb"^[ \t]*/?\*.*|([\w$]+)", re.MULTILINE)
RESULT = "@"  # the key of `@returns` and `@type`


class JsDocWriter(ExpressionWriter):
    def documented_types(self, doc: str) -> dict[str, int]:
        """By parameter name. TypeScript ignores these tags, so they count only in JavaScript."""
        tags = _TAG.findall(doc) if self.untyped and "@" in doc else []
        return {name if tag == "param" else RESULT: self._written(text) for tag, text, name in tags}

    @cached_property
    def _words(self) -> set[bytes]:
        """Those outside doc comments. A type that only comments name is not in scope, so it says nothing."""
        return set(_COMMENT_OR_WORD.findall(self.source))

    def _written(self, text: str) -> int:
        text = text.strip(" ?!=")
        if len(alternatives := _split(text, "|")) > 1:
            return self.union(map(self._written, alternatives))
        if text.endswith("[]"):
            return self.add(ex.Sequence("Array", (self._written(text[:-2]),)))
        if text in PRIMITIVES or text == "null":
            return self.literal(PRIMITIVES.get(text, text))
        match = _NAMED.fullmatch(text)
        if match is None or text in _VAGUE or text.startswith("."):
            return UNKNOWN
        specifier, name, arguments = match.groups()
        if not specifier and name not in _STUBBED and name.partition(".")[0].encode() not in self._words:
            return UNKNOWN
        named = self.member(self.add(ex.Module(specifier)), name, Space.TYPE) if specifier else self.dotted(name)
        return self.instance(named, map(self._written, _split(arguments, ",") if arguments else ()))


def _split(text: str, separator: str) -> list[str]:
    """At the separators outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<(") - (character in ">)")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts
