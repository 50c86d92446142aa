"""Misparsed source in; the same out, with valid syntax that the grammar lacks respelt in as many bytes."""

import re

# The grammar lets `new` take only a type. Under another name it takes a value, and the walker still reads `new`.
_TYPE = r"\**(?:\[|\(|<-|(?:map|chan|struct|interface|func)\b|[^\W\d]\w*(?:\.\w+)?(?:\[[^()\n]*\])?\s*\))"
_NEW_OF_VALUE = re.compile(rf"\bnew(?=\(\s*+(?!{_TYPE}))")


def respell(text: str) -> str:
    return _NEW_OF_VALUE.sub("New", text)
