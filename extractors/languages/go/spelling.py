"""Rewrites valid Go that the grammar cannot parse. The result has the same length, so positions stay."""

import re

# The grammar accepts `new(T)` but not `new(value)`, so the parser is given `New(value)`. The walker reads its text from
# the original source, and still sees `new`.
_TYPE = r"\**(?:\[|\(|<-|(?:map|chan|struct|interface|func)\b|[^\W\d]\w*(?:\.\w+)?(?:\[[^()\n]*\])?\s*\))"
_NEW_OF_VALUE = re.compile(rf"\bnew(?=\(\s*+(?!{_TYPE}))")


def respell(text: str) -> str:
    return _NEW_OF_VALUE.sub("New", text)
